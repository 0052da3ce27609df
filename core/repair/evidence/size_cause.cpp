#include "core/repair/evidence/size_cause.h"

#include "core/edit/interface_edits.h"
#include "core/explain/sources.h"
#include "core/infer/analysis.h"
#include "core/ir/type_text.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <ranges>

// The numbers of the inputs' sizes become names. Inference then gives what each node requires of
// them, and those conditions are solved for the size that the model was made for.

namespace fixpoint {
namespace {

/// Smaller axes are batches and colours.
constexpr std::int64_t leastFreedSize = 5;
constexpr std::int64_t largestSize = 4096;
constexpr std::int64_t roundStep = 8;
constexpr std::size_t mostChangedSizes = 3;

struct FreedAxis {
    std::size_t input = 0;
    std::size_t axis = 0;
};

Dim at(const Bindings& sizes, Dim dim)
{
    return substitute(dim, [&](const Symbol& symbol) -> std::optional<Dim> {
        const auto found = sizes.find(symbol.name);
        return found == sizes.end() ? std::nullopt
                                    : std::optional(Dim(found->second / symbol.divisor));
    });
}

bool failsAt(const Bindings& sizes, const Condition& condition)
{
    return refutes({condition.relation, at(sizes, condition.left), at(sizes, condition.right)});
}

class SizeSolver {
public:
    SizeSolver(const TypedGraph& types, const std::stop_token& stop)
        : model_(types.model()),
          current_(types.options().bindings),
          open_(Inferencer().types(withFreedAxes(), {.operators = types.options().operators}, stop))
    {
        if (open_.hasErrors())
            return;
        for (const SiteId site : open_.order()) {
            const NodeResult* result = open_.at(site).result;
            if (!result || open_.scope(open_.scopeOf(site)).reach >= Reach::Sometimes)
                continue;
            for (const OpenCondition& open : result->outcome.requirements)
                add(open.condition, site);
        }
        for (const Declaration& output : *model_.main().outputs) {
            const Shape inferred = open_.type(output.value).shape.value_or(Shape{});
            for (const auto [declared, dim] :
                 std::views::zip(output.type.shape.value_or(Shape{}), inferred)) {
                if (declared.number() > 0 && dim.formula())
                    declared_.push_back(equal(declared, dim));
            }
        }
    }

    std::optional<SizeCause> solve(const Model* earlier) const
    {
        if (suspects_.empty() || suspects_.size() > mostChangedSizes)
            return std::nullopt;
        const std::vector<ValueId> baked = bakedConstants();
        std::optional<Bindings> sizes = earlier ? sizesOf(*earlier) : std::nullopt;
        if (!sizes && !baked.empty())
            sizes = roundestSolution();
        if (!sizes)
            sizes = nextTriedSize();
        return sizes ? std::optional(causeFor(*sizes, baked)) : std::nullopt;
    }

private:
    Model withFreedAxes()
    {
        Model model = model_;
        const ModelIndex index(model_);
        for (std::size_t input = 0; input < model_.main().inputs->size(); ++input) {
            Declaration& declaration = model.graphs.edit(Model::mainGraph).inputs.edit()[input];
            Type type = declaration.type;
            for (std::size_t axis = 0;
                 !index.initializerOf(declaration.value) && axis < type.rank(); ++axis) {
                Dim& dim = (*type.shape)[axis];
                if (dim.number() < leastFreedSize)
                    continue;
                const std::string name = fmt::format("freed_{}_{}", input, axis);
                freed_[name] = {input, axis};
                current_[name] = dim.number().value_or(0);
                dim = Dim::named(name);
            }
            declaration.setType(std::move(type));
        }
        return model;
    }

    void add(const Condition& condition, SiteId site)
    {
        const auto [verdict, isNew] =
            verdicts_.try_emplace(mixHash(mixHash(condition.left.hash(), condition.right.hash()),
                                          std::to_underlying(condition.relation)));
        if (isNew) {
            verdict->second = failsAt(current_, condition);
            conditions_.insert(verdict->second ? conditions_.begin() : conditions_.end(),
                               condition);
        }
        if (!verdict->second)
            return;
        brokenSites_.push_back(site);
        for (const Symbol* symbol : symbolsOf(condition)) {
            if (current_.contains(symbol->name))
                suspects_.insert(symbol->name);
        }
    }

    bool accepts(const Bindings& sizes) const
    {
        return std::ranges::none_of(conditions_,
                                    [&](const Condition& each) { return failsAt(sizes, each); });
    }

    std::optional<Bindings> sizesOf(const Model& earlier) const
    {
        Bindings sizes = current_;
        for (const auto& [name, place] : freed_) {
            const auto& inputs = *earlier.main().inputs;
            const Shape shape = place.input < inputs.size()
                                    ? inputs[place.input].type.shape.value_or(Shape{})
                                    : Shape{};
            if (place.axis < shape.size())
                sizes[name] = shape[place.axis].number().value_or(sizes[name]);
        }
        return accepts(sizes) ? std::optional(sizes) : std::nullopt;
    }

    /// All suspect sizes scaled alike, or else one of them alone.
    std::optional<Bindings> roundestSolution() const
    {
        const auto suits = [&](const Bindings& sizes) {
            return accepts(sizes) && std::ranges::none_of(declared_, [&](const Condition& each) {
                       return failsAt(sizes, each);
                   });
        };
        for (const bool scalesAll : {true, false}) {
            for (const std::string& pivot : suspects_) {
                const std::int64_t now = std::max<std::int64_t>(current_.at(pivot), 1);
                std::vector<std::int64_t> round{now / 2, now * 2};
                for (std::int64_t size = roundStep; size <= largestSize; size += roundStep)
                    round.push_back(size);
                for (const std::int64_t size : round) {
                    Bindings sizes = current_;
                    for (const std::string& name : suspects_)
                        sizes[name] = scalesAll ? sizes[name] * size / now : sizes[name];
                    sizes[pivot] = size;
                    if (size > 1 && suits(sizes))
                        return sizes;
                }
                if (scalesAll)
                    break;
            }
        }
        return std::nullopt;
    }

    /// A fault may leave a few tiny sizes that fit, but a sound model also takes larger ones.
    std::optional<Bindings> nextTriedSize() const
    {
        if (std::ranges::any_of(suspects_,
                                [&](const std::string& name) { return freed_.contains(name); }))
            return std::nullopt;
        constexpr std::int64_t largestStride = 128;
        for (std::int64_t step = 2; step <= largestStride; step *= 2) {
            Bindings sizes = current_;
            for (const std::string& name : suspects_)
                sizes[name] = (sizes[name] + step - 1) / step * step;
            Bindings doubled = sizes;
            for (const std::string& name : suspects_)
                doubled[name] *= 2;
            if (accepts(sizes) && accepts(doubled))
                return sizes;
        }
        return std::nullopt;
    }

    /// The largest constant behind a value that depends on no input; or no id.
    ValueId constantBehind(SlotId slot) const
    {
        constexpr std::size_t mostFollowed = 40;
        std::vector<SlotId> pending{slot};
        SlotId largest;
        for (std::size_t next = 0; next < pending.size(); ++next) {
            const ValueId value = open_.valueAt(pending[next]);
            const SiteId producer = open_.producer(pending[next]);
            if (open_.index().isStoredConstant(value) || open_.index().initializerOf(value)) {
                if (!largest || open_.type(pending[next]).elementCount().number() >
                                    open_.type(largest).elementCount().number())
                    largest = pending[next];
            } else if (!producer || pending.size() > mostFollowed) {
                return {};
            } else {
                pending.append_range(sourcesOf(open_, pending[next]));
            }
        }
        return largest && open_.type(largest).elementCount() != 1 ? open_.valueAt(largest)
                                                                  : ValueId{};
    }

    std::vector<ValueId> bakedConstants() const
    {
        constexpr std::size_t mostLookedAt = 200;
        std::vector<ValueId> constants;
        for (const SiteId site : brokenSites_ | std::views::take(mostLookedAt)) {
            for (std::size_t input = 0;
                 input < std::min(open_.nodeAt(site).inputs.size(), mostLookedAt); ++input) {
                const SlotId slot = open_.input(site, input);
                if (const ValueId constant = slot ? constantBehind(slot) : ValueId{};
                    constant && !std::ranges::contains(constants, constant))
                    constants.push_back(constant);
            }
        }
        return constants;
    }

    SizeCause causeFor(const Bindings& sizes, const std::vector<ValueId>& baked) const
    {
        constexpr std::size_t mostNamed = 4;
        SizeCause cause{.bakedConstants = baked};
        std::vector<std::string> madeFor;
        std::map<std::size_t, Type> inputs;
        for (const auto& [name, size] : sizes) {
            if (size == current_.at(name))
                continue;
            if (const auto place = freed_.find(name); place != freed_.end()) {
                const auto [input, axis] = place->second;
                inputs.try_emplace(input, (*model_.main().inputs)[input].type)
                    .first->second.shape->at(axis) = size;
            } else {
                madeFor.push_back(fmt::format("{} {}", inQuotes(name), size));
            }
        }
        for (const auto& [input, type] : inputs) {
            const ValueId value = (*model_.main().inputs)[input].value;
            madeFor.push_back(fmt::format("{} as {}", inQuotes(model_.values[value].name),
                                          printable(toString(type))));
            cause.edits.emplace_back(SetType{value, type});
        }
        std::vector<std::string> names;
        for (const ValueId constant : baked | std::views::take(mostNamed))
            names.push_back(inQuotes(model_.values[constant].name));
        cause.sentence = fmt::format("The input's size is the cause: the model takes {}.",
                                     fmt::join(madeFor, ", "));
        if (!baked.empty())
            cause.sentence += fmt::format(
                " That size is baked into {}{}. Resize the data to it, or export the model anew.",
                fmt::join(names, ", "),
                baked.size() > mostNamed
                    ? " and " + counted(baked.size() - mostNamed, "other constant")
                    : "");
        return cause;
    }

    const Model& model_;
    Bindings current_;
    std::map<std::string, FreedAxis> freed_;
    TypedGraph open_;
    /// Those that fail now come first.
    std::deque<Condition> conditions_;
    std::unordered_map<std::size_t, bool> verdicts_;
    /// From the declared outputs.
    std::vector<Condition> declared_;
    std::vector<SiteId> brokenSites_;
    std::set<std::string> suspects_;
};

} // namespace

std::optional<SizeCause> sizeCauseOf(const TypedGraph& types, const Model* earlier,
                                     const std::stop_token& stop)
{
    return SizeSolver(types, stop).solve(earlier);
}

} // namespace fixpoint
