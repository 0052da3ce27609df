#include "core/infer/kind_solver.h"

#include "core/infer/kind_flow.h"

#include <queue>

#include <algorithm>
#include <numeric>

namespace fixpoint {
namespace {

/// A node, or one value standing for another across the edge of a function or a branch.
struct Task {
    enum class Role : std::uint8_t {
        Source, ///< an input or initializer
        Node,
        Alias, ///< the output is the input
        Merge, ///< the output is on the host where all inputs are
    };

    Role role = Role::Node;
    SiteId site;
    const KindRules* rules = nullptr;
    /// Runs in `links_`: the inputs, then the outputs.
    std::uint32_t firstInput = 0;
    std::uint32_t firstOutput = 0;
    std::uint32_t end = 0;
};

/// Ends for any graph: a preference is only new after a kind changed, and each changes once.
class KindSolver {
public:
    explicit KindSolver(const TypedGraph& graph)
        : graph_(graph),
          solution_{.kinds = std::vector<Kind>(graph.slotCount()),
                    .constants = std::vector<SlotId>(graph.slotCount()),
                    .trace = Trace(graph.slotCount())},
          grantedBy_(graph.slotCount(), Event::noDetail),
          definedBy_(graph.slotCount())
    {
        tasks_.reserve(graph.slotCount());
        addScope(mainScope);
        indexReaders();
        asked_.resize(links_.size());
        queued_.resize(tasks_.size());
    }

    KindSolution solve() &&
    {
        for (bool changed = true; changed; ++iteration_) {
            const std::size_t preferencesBefore = solution_.preferences.size();
            begin(Phase::Build);
            begin(Phase::Sync);
            if (iteration_ == 1)
                begin(Phase::Validate);
            begin(Phase::Infer);
            const std::vector<std::uint32_t> visited = inferRound();
            begin(Phase::Collect);
            for (const std::uint32_t task : visited)
                collect(tasks_[task]);
            begin(Phase::Converge);
            changed = iteration_ == 1 || solution_.trace.iterations().back().changes > 0 ||
                      solution_.preferences.size() > preferencesBefore;
        }
        settleFates();
        findReadBacks();
        return std::move(solution_);
    }

private:
    void addTask(Task::Role role, SiteId site, std::span<const SlotId> inputs,
                 std::span<const SlotId> outputs, const KindRules* rules = nullptr)
    {
        const auto first = static_cast<std::uint32_t>(links_.size());
        const auto middle = static_cast<std::uint32_t>(first + inputs.size());
        for (const SlotId input : inputs)
            links_.push_back(input);
        for (const SlotId output : outputs) {
            if (!output)
                continue;
            links_.push_back(output);
            definedBy_[output.index] = static_cast<std::uint32_t>(tasks_.size());
        }
        tasks_.push_back({role, site, rules, first, middle, std::uint32_t(links_.size())});
    }

    void addScope(ScopeId id)
    {
        const Scope& scope = graph_.scope(id);
        const ModelIndex& index = graph_.index();
        const SiteId caller = scope.parent ? graph_.site(scope.parent, scope.caller) : SiteId{};
        for (const ValueId value : index.graph(scope.graph).values) {
            const Definition& definition = index.definition(value);
            if (definition.producer || !index.contains(value))
                continue;
            const SlotId slot = graph_.slot(id, value);
            const SlotId actual = scope.isCall && definition.isInput()
                                      ? graph_.input(caller, definition.input)
                                      : SlotId{};
            if (actual)
                addTask(Task::Role::Alias, {}, {&actual, 1}, {&slot, 1});
            else
                addTask(Task::Role::Source, {}, {}, {&slot, 1});
            if (index.isStoredConstant(value))
                solution_.constants[slot.index] = slot;
            else if (definition.isInput() && startsOnHost(scope, caller, definition.input))
                nativeInputs_.insert(slot);
        }
        for (const NodeId node : index.graph(scope.graph).order)
            addNode(id, node);
    }

    bool startsOnHost(const Scope& scope, SiteId caller, std::uint32_t input) const
    {
        return !scope.parent || (input < 2 && graph_.nodeAt(caller).is("Loop"));
    }

    void addNode(ScopeId scope, NodeId id)
    {
        const Node& node = graph_.model().nodes[id];
        const SiteId site = graph_.site(scope, id);
        const std::vector<ScopeId> inner = graph_.scope(scope).children.empty()
                                               ? std::vector<ScopeId>()
                                               : graph_.scopesInside(site);
        for (const ScopeId child : inner)
            addScope(child);

        inputs_.clear();
        outputs_.clear();
        for (const ValueId input : node.inputs)
            inputs_.push_back(input ? graph_.slot(scope, input) : SlotId{});
        for (const ValueId output : node.outputs) {
            const bool defines = output && graph_.index().definition(output).producer == id;
            outputs_.push_back(defines ? graph_.slot(scope, output) : SlotId{});
        }
        const Operator* op = graph_.at(site).op;
        const bool isCall = !inner.empty() && graph_.scope(inner[0]).isCall;
        if (isCall || (inner.size() == 2 && op->kinds.placement == Placement::BothBranches)) {
            addTask(Task::Role::Node, site, inputs_, {}, op ? &op->kinds : nullptr);
            addResults(isCall ? Task::Role::Alias : Task::Role::Merge, site, inner);
            return;
        }
        const bool isIdentity = inputs_.size() == 1 && inputs_[0] && node.is("Identity");
        addTask(isIdentity ? Task::Role::Alias : Task::Role::Node, site, inputs_, outputs_,
                op ? &op->kinds : nullptr);
        if (inputs_.empty() && !outputs_.empty() && outputs_[0] && node.is("Constant"))
            solution_.constants[outputs_[0].index] = outputs_[0];
    }

    void addResults(Task::Role role, SiteId site, std::span<const ScopeId> inner)
    {
        for (std::size_t position = 0; position < outputs_.size(); ++position) {
            std::vector<SlotId> results;
            for (const ScopeId child : inner) {
                if (const SlotId result = resultOf(child, position))
                    results.push_back(result);
            }
            addTask(results.size() == inner.size() ? role : Task::Role::Node, site, results,
                    {&outputs_[position], 1});
        }
    }

    SlotId resultOf(ScopeId scope, std::size_t position) const
    {
        const auto& outputs = *graph_.model().graphs[graph_.scope(scope).graph].outputs;
        return position < outputs.size() ? graph_.slot(scope, outputs[position].value) : SlotId{};
    }

    std::span<const SlotId> inputsOf(const Task& task) const
    {
        return {links_.begin() + task.firstInput, links_.begin() + task.firstOutput};
    }

    std::span<const SlotId> outputsOf(const Task& task) const
    {
        return {links_.begin() + task.firstOutput, links_.begin() + task.end};
    }

    void indexReaders()
    {
        firstReader_.resize(graph_.slotCount() + 2);
        for (const Task& task : tasks_) {
            for (const SlotId input : inputsOf(task)) {
                if (input)
                    ++firstReader_[input.index + 2];
            }
        }
        std::partial_sum(firstReader_.begin(), firstReader_.end(), firstReader_.begin());
        readers_.resize(firstReader_.back());
        for (std::uint32_t task = 0; task < tasks_.size(); ++task) {
            for (const SlotId input : inputsOf(tasks_[task])) {
                if (input)
                    readers_[firstReader_[input.index + 1]++] = task;
            }
        }
    }

    void begin(Phase phase)
    {
        phase_ = phase;
        record({.what = Event::What::PhaseBegins});
    }

    void record(Event event)
    {
        event.phase = phase_;
        event.iteration = iteration_;
        solution_.trace.record(event);
    }

    void enqueue(std::uint32_t task)
    {
        if (!queued_[task])
            queue_.push(task);
        queued_[task] = true;
    }

    /// The first round visits all tasks; a later one only those that a change reaches.
    std::vector<std::uint32_t> inferRound()
    {
        std::vector<std::uint32_t> visited;
        if (iteration_ == 1) {
            visited.resize(tasks_.size());
            std::ranges::iota(visited, 0U);
            for (const Task& task : tasks_)
                infer(task);
        }
        while (!queue_.empty()) {
            visited.push_back(queue_.top());
            queue_.pop();
            queued_[visited.back()] = false;
            infer(tasks_[visited.back()]);
        }
        return visited;
    }

    void gatherOperands(const Task& task)
    {
        operands_.clear();
        for (const SlotId input : inputsOf(task)) {
            operands_.push_back(input ? Operand{&graph_.type(input), solution_.kinds[input.index],
                                                bool(solution_.constants[input.index])}
                                      : Operand{});
        }
    }

    bool belongsOnHost(const Task& task, SlotId output) const
    {
        if (grantedBy_[output.index] != Event::noDetail)
            return true;
        if (task.role == Task::Role::Source)
            return graph_.type(output).rank() == 0 && nativeInputs_.contains(output);
        if (task.role != Task::Role::Node)
            return std::ranges::all_of(operands_, isOnHost, &Operand::kind);
        return task.rules && placesOnHost(task.rules->placement, operands_, graph_.type(output));
    }

    void infer(const Task& task)
    {
        gatherOperands(task);
        if (iteration_ == 1 && task.site)
            recordLoopRounds(task.site);
        for (const SlotId output : outputsOf(task)) {
            const Type& type = graph_.type(output);
            const Kind after = belongsOnHost(task, output) ? hostKind(type) : deviceKind(type);
            Kind& kind = solution_.kinds[output.index];
            if (iteration_ == 1) {
                if (task.role == Task::Role::Alias)
                    solution_.constants[output.index] =
                        solution_.constants[inputsOf(task)[0].index];
                record({.what = Event::What::Typed,
                        .after = after,
                        .site = task.site,
                        .slot = output});
            } else if (isOnHost(after) && !isOnHost(kind)) {
                record({.what = Event::What::Moved,
                        .before = kind,
                        .after = after,
                        .site = task.site,
                        .slot = output,
                        .detail = grantedBy_[output.index]});
                for (auto reader = firstReader_[output.index];
                     reader < firstReader_[output.index + 1]; ++reader)
                    enqueue(readers_[reader]);
            } else {
                continue;
            }
            kind = after;
        }
    }

    void recordLoopRounds(SiteId site)
    {
        const NodeResult* result = graph_.at(site).result;
        for (std::uint32_t round = 0; result && round < result->outcome.rounds.size(); ++round)
            record({.what = Event::What::LoopRound, .site = site, .detail = round});
    }

    void collect(const Task& task)
    {
        if (!task.rules || task.rules->asking == Asking::Nothing)
            return;
        gatherOperands(task);
        const bool anyIsShape = std::ranges::contains(operands_, Kind::Shape, &Operand::kind);
        for (std::uint32_t input = 0; input < operands_.size(); ++input) {
            const Kind kind = requestedKind(task.rules->asking, operands_, input, anyIsShape);
            if (kind == Kind::None || asked_[task.firstInput + input])
                continue;
            asked_[task.firstInput + input] = true;
            const SlotId slot = inputsOf(task)[input];
            const bool lifted = isLifted(task.rules->lifting, operands_, input);
            const auto number = static_cast<std::uint32_t>(solution_.preferences.size());
            solution_.preferences.push_back(
                {task.site, input, slot, kind, lifted ? Fate::Lifted : Fate::Granted, iteration_});
            record({.what = Event::What::Asked,
                    .after = kind,
                    .site = task.site,
                    .slot = slot,
                    .detail = number});
            const SlotId constant = solution_.constants[slot.index];
            if (constant && !lifted && grantedBy_[constant.index] == Event::noDetail) {
                grantedBy_[constant.index] = number;
                enqueue(definedBy_[constant.index]);
            }
        }
    }

    bool isGraphInput(SlotId slot) const
    {
        const Task* task = &tasks_[definedBy_[slot.index]];
        while (task->role == Task::Role::Alias && !task->site) {
            slot = inputsOf(*task)[0];
            task = &tasks_[definedBy_[slot.index]];
        }
        return task->role == Task::Role::Source && !solution_.constants[slot.index];
    }

    void settleFates()
    {
        for (Preference& preference : solution_.preferences) {
            if (preference.fate == Fate::Lifted ||
                solution_.kinds[preference.slot.index] == preference.kind)
                continue;
            if (isGraphInput(preference.slot))
                preference.fate = Fate::IgnoredGraphInput;
            else if (hostKind(graph_.type(preference.slot)) != preference.kind)
                preference.fate = Fate::IgnoredType;
            else
                preference.fate = Fate::IgnoredComputed;
        }
    }

    void findReadBacks()
    {
        using enum ReadBack::Reason;
        std::vector<bool> counted(graph_.slotCount());
        const auto note = [&](SlotId slot, SiteId site, ReadBack::Reason reason) {
            const Kind kind = slot ? solution_.kinds[slot.index] : Kind::None;
            if (kind == Kind::None || isOnHost(kind) || solution_.constants[slot.index] ||
                counted[slot.index])
                return;
            counted[slot.index] = true;
            solution_.readBacks.push_back({slot, site, reason});
        };
        for (const Task& task : tasks_) {
            if (!task.rules)
                continue;
            const auto [lifting, asking, placement] = *task.rules;
            const bool feedsHost = placement != Placement::Always &&
                                   std::ranges::any_of(outputsOf(task), [&](SlotId output) {
                                       return isOnHost(solution_.kinds[output.index]);
                                   });
            const std::size_t controls = asking == Asking::NativeLoopControl ? 2
                                         : asking == Asking::NativeCondition ? 1
                                                                             : 0;
            for (std::size_t input = 0; const SlotId slot : inputsOf(task)) {
                if (lifting.role == Lifting::Role::Parameter && lifting.covers(input))
                    note(slot, task.site, Parameter);
                else if (input < controls || feedsHost)
                    note(slot, task.site, feedsHost ? HostOutput : Control);
                ++input;
            }
            if (asking == Asking::NativeLoopControl) {
                for (const ScopeId body : graph_.scopesInside(task.site))
                    note(resultOf(body, 0), task.site, Control);
            }
        }
    }

    const TypedGraph& graph_;
    KindSolution solution_;
    std::uint32_t iteration_ = 1;
    Phase phase_ = Phase::Build;

    /// In topological order.
    std::vector<Task> tasks_;
    std::vector<SlotId> links_;
    /// By link: whether the node has asked for that input.
    std::vector<bool> asked_;
    std::vector<std::uint32_t> firstReader_;
    std::vector<std::uint32_t> readers_;
    /// By slot: the first preference that reached a constant.
    std::vector<std::uint32_t> grantedBy_;
    std::vector<std::uint32_t> definedBy_;
    std::set<SlotId> nativeInputs_;

    std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> queue_;
    std::vector<bool> queued_;
    std::vector<SlotId> inputs_;
    std::vector<SlotId> outputs_;
    std::vector<Operand> operands_;
};

} // namespace

KindSolution solveKinds(const TypedGraph& graph)
{
    return KindSolver(graph).solve();
}

} // namespace fixpoint
