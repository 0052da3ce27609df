#include "core/infer/kinds/kind_solver.h"

#include "core/infer/kinds/kind_flow.h"

#include <queue>

#include <algorithm>
#include <numeric>

namespace fixpoint {
namespace {

using Task = KindTasks::Task;

/// Ends for any graph: a preference is only new after a kind changed, and each changes once.
class KindSolver {
public:
    explicit KindSolver(const TypedGraph& graph)
        : graph_(graph),
          tasks_(graph),
          solution_{.kinds = std::vector<Kind>(graph.slotCount()),
                    .constants = std::vector<SlotId>(graph.slotCount()),
                    .trace = Trace(graph.slotCount())},
          asked_(tasks_.linkCount()),
          grantedBy_(graph.slotCount(), Event::noDetail),
          queued_(tasks_.all().size())
    {
        for (const SlotId constant : tasks_.constants())
            solution_.constants[constant.index] = constant;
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
            visited.resize(tasks_.all().size());
            std::ranges::iota(visited, 0U);
            for (const Task& task : tasks_.all())
                type(task);
        }
        while (!queue_.empty()) {
            visited.push_back(queue_.top());
            queue_.pop();
            queued_[visited.back()] = false;
            move(tasks_[visited.back()]);
        }
        return visited;
    }

    std::span<const Operand> operandsOf(const Task& task)
    {
        const std::span<const SlotId> inputs = tasks_.inputsOf(task);
        if (operands_.size() < inputs.size())
            operands_.resize(inputs.size());
        std::ranges::transform(inputs, operands_.begin(), [&](SlotId input) {
            return input ? Operand{&graph_.type(input), solution_.kinds[input.index],
                                   bool(solution_.constants[input.index])}
                         : Operand{};
        });
        return {operands_.data(), inputs.size()};
    }

    bool belongsOnHost(const Task& task, SlotId output)
    {
        if (grantedBy_[output.index] != Event::noDetail)
            return true;
        if (task.role == Task::Role::Source)
            return graph_.type(output).rank() == 0 && tasks_.startsOnHost(output);
        if (task.role != Task::Role::Node)
            return std::ranges::all_of(operandsOf(task), isOnHost, &Operand::kind);
        return task.rules && task.rules->placement != Placement::Never &&
               placesOnHost(task.rules->placement, operandsOf(task), graph_.type(output));
    }

    Kind kindOf(const Task& task, SlotId output)
    {
        const Type& type = graph_.type(output);
        return type.rank() <= 1 && belongsOnHost(task, output) ? hostKind(type) : deviceKind(type);
    }

    /// In the first round.
    void type(const Task& task)
    {
        if (task.site && graph_.scopes().size() > 1)
            recordLoopRounds(task.site);
        for (const SlotId output : tasks_.outputsOf(task)) {
            const Kind kind = solution_.kinds[output.index] = kindOf(task, output);
            if (task.role == Task::Role::Alias)
                solution_.constants[output.index] =
                    solution_.constants[tasks_.inputsOf(task)[0].index];
            record({.what = Event::What::Typed, .after = kind, .site = task.site, .slot = output});
        }
    }

    /// In a later round.
    void move(const Task& task)
    {
        for (const SlotId output : tasks_.outputsOf(task)) {
            const Kind after = kindOf(task, output);
            Kind& kind = solution_.kinds[output.index];
            if (!isOnHost(after) || isOnHost(kind))
                continue;
            record({.what = Event::What::Moved,
                    .before = std::exchange(kind, after),
                    .after = after,
                    .site = task.site,
                    .slot = output,
                    .detail = grantedBy_[output.index]});
            for (const std::uint32_t reader : tasks_.readersOf(output))
                enqueue(reader);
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
        const std::span<const Operand> operands = operandsOf(task);
        const bool anyIsShape = std::ranges::contains(operands, Kind::Shape, &Operand::kind);
        for (std::uint32_t input = 0; input < operands.size(); ++input) {
            const Kind kind = requestedKind(task.rules->asking, operands, input, anyIsShape);
            if (kind == Kind::None || asked_[task.firstInput + input])
                continue;
            asked_[task.firstInput + input] = true;
            const SlotId slot = tasks_.inputsOf(task)[input];
            const bool lifted = isLifted(task.rules->lifting, operands, input);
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
                enqueue(tasks_.definerOf(constant));
            }
        }
    }

    bool isGraphInput(SlotId slot) const
    {
        const Task* task = &tasks_[tasks_.definerOf(slot)];
        while (task->role == Task::Role::Alias && !task->site) {
            slot = tasks_.inputsOf(*task)[0];
            task = &tasks_[tasks_.definerOf(slot)];
        }
        return !task->site && !solution_.constants[slot.index];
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
        for (const Task& task : tasks_.all()) {
            if (!task.rules)
                continue;
            const auto& [lifting, asking, placement] = *task.rules;
            const bool feedsHost = placement != Placement::Always &&
                                   std::ranges::any_of(tasks_.outputsOf(task), [&](SlotId output) {
                                       return isOnHost(solution_.kinds[output.index]);
                                   });
            const std::size_t controls = asking == Asking::NativeLoopControl ? 2
                                         : asking == Asking::NativeCondition ? 1
                                                                             : 0;
            for (std::size_t input = 0; const SlotId slot : tasks_.inputsOf(task)) {
                if (lifting.role == Lifting::Role::Parameter && lifting.covers(input))
                    note(slot, task.site, Parameter);
                else if (input < controls || feedsHost)
                    note(slot, task.site, feedsHost ? HostOutput : Control);
                ++input;
            }
            if (asking == Asking::NativeLoopControl) {
                for (const ScopeId body : graph_.scopesInside(task.site))
                    note(resultOf(graph_, body, 0), task.site, Control);
            }
        }
    }

    const TypedGraph& graph_;
    KindTasks tasks_;
    KindSolution solution_;
    std::uint32_t iteration_ = 1;
    Phase phase_ = Phase::Build;

    /// By link: whether the node has asked for that input.
    std::vector<bool> asked_;
    /// By slot: the first preference that reached a constant.
    std::vector<std::uint32_t> grantedBy_;

    std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> queue_;
    std::vector<bool> queued_;
    std::vector<Operand> operands_;
};

} // namespace

KindSolution solveKinds(const TypedGraph& graph)
{
    return KindSolver(graph).solve();
}

} // namespace fixpoint
