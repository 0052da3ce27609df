#include "core/edit/node_edits.h"
#include "core/ir/attribute_text.h"
#include "core/repair/candidates/candidate.h"
#include "core/repair/candidates/permutations.h"

#include <ranges>

namespace fixpoint {
namespace {

bool shapesWindow(std::string_view name)
{
    constexpr std::array names{"strides",   "dilations", "pads",          "kernel_shape",
                               "ceil_mode", "auto_pad",  "output_padding"};
    return std::ranges::contains(names, name);
}

bool namesElementType(std::string_view name)
{
    return name == "to" || name == "dtype" || name == "stash_type" || name == "saturate";
}

class AttributeFinder {
public:
    AttributeFinder(const Clues& clues, SiteId site)
        : clues_(clues),
          site_(site),
          node_(clues.types.nodeAt(site)),
          signature_(*clues.types.at(site).op->signature),
          input_(clues.types.type(clues.types.input(site, 0))),
          rank_(static_cast<std::int64_t>(input_.rank().value_or(0)))
    {
    }

    Candidates find() &&
    {
        for (const AttributeSpec& spec : signature_.attributes) {
            if (namesElementType(spec.name))
                continue;
            const Attribute* current = signature_.attributeOrDefault(node_.attributes, spec.name);
            if (const auto* number = current ? current->get<std::int64_t>() : nullptr)
                varyNumber(spec.name, *number);
            else if (const auto* list = current ? current->get<Integers>() : nullptr)
                varyList(spec.name, *list);
            else if (spec.name == "perm")
                varyList(spec.name, axesInOrder(input_.rank().value_or(0)) | std::views::reverse |
                                        std::ranges::to<Integers>());
            else if (spec.name == "axes")
                varyList(spec.name, {rank_});
            else if (spec.type == AttributeType::Ints && shapesWindow(spec.name) && rank_ > 2)
                varyWindow(spec.name,
                           static_cast<std::size_t>(rank_ - 2) * (spec.name == "pads" ? 2 : 1));
            followHabits(spec);
        }
        return std::move(found_);
    }

private:
    void offer(const std::string& name, AttributeValue value, double extraCost,
               Nature nature = Nature::Slip)
    {
        const Attribute attribute = Attribute::of(name, std::move(value));
        const Attribute* old = signature_.attributeOrDefault(node_.attributes, name);
        const auto isSame = [&](const Candidate& other) {
            const Attribute& theirs = other.edits[0].as<SetAttribute>()->attribute;
            return theirs.name == name && sameValue(theirs, attribute);
        };
        if ((old && sameValue(*old, attribute)) || std::ranges::any_of(found_, isSame))
            return;
        found_.push_back(
            {{SetAttribute{clues_.types.nodeIdAt(site_), attribute}},
             costs::slip + extraCost + (node_.attribute(name) ? 0 : costs::forUnsetAttribute),
             shapesWindow(name) ? Nature::Window : nature,
             site_});
    }

    void followHabits(const AttributeSpec& spec)
    {
        const bool canShape = spec.type == AttributeType::Int || spec.type == AttributeType::Ints ||
                              spec.type == AttributeType::String;
        if (!canShape || spec.name == "axis")
            return;
        for (const Habits::Example& example : clues_.habits.of(node_.opType)) {
            const Attribute* theirs =
                signature_.attributeOrDefault(example.node().attributes, spec.name);
            if (theirs && theirs->reference.empty())
                offer(spec.name, theirs->value, costs::forHabitualAttribute, Nature::Free);
        }
    }

    /// Large sizes that differ by one were meant to be equal, so moving an axis would only hide it.
    bool isRoundingGap() const
    {
        constexpr std::int64_t leastLarge = 6;
        const auto& condition = clues_.problem.condition;
        const Dim gap = condition ? condition->left - condition->right : Dim();
        return site_ == clues_.failing() && (gap == 1 || gap == -1) &&
               condition->left.number() > leastLarge;
    }

    void varyNumber(const std::string& name, std::int64_t number)
    {
        if (name == "axis") {
            constexpr double widestGap = 4;
            // The same axis reads better with the sign that the model gave it.
            for (std::int64_t axis = 0; axis < rank_; ++axis) {
                const std::int64_t written = number < 0 ? axis - rank_ : axis;
                const double gap =
                    std::abs(static_cast<double>(written) - static_cast<double>(number));
                const double cost = costs::perAxisMoved * std::min(gap, widestGap);
                if (isRoundingGap())
                    offer(name, written, cost + costs::forHidingRounding, Nature::Free);
                else
                    offer(name, written, cost);
            }
        } else if (name == "group" && node_.input(1)) {
            const Type& weight = clues_.types.type(clues_.types.input(site_, 1));
            const Dim groups =
                rank_ > 1 && weight.rank() > 1 ? (*input_.shape)[1] / (*weight.shape)[1] : Dim();
            if (const auto count = groups.number())
                offer(name, *count, costs::forOtherGroups, Nature::Free);
        } else if (number == 0 || number == 1) {
            offer(name, 1 - number, costs::forFlippedSwitch);
        } else {
            for (const auto& [other, cost] : alternativesTo(number, clues_.problem))
                offer(name, other, cost);
        }
    }

    void varyList(const std::string& name, const Integers& list)
    {
        constexpr std::size_t longest = 8;
        if (list.empty() || list.size() > longest)
            return;
        if (name == "perm") {
            const Integers start = list.size() == input_.rank().value_or(list.size())
                                       ? list
                                       : axesInOrder(*input_.rank());
            for (const Integers& other : reorderings(start))
                offer(name, other,
                      costs::perPermEntry *
                              (static_cast<double>(differingEntries(start, other)) - 2) +
                          (std::ranges::is_sorted(other) ? costs::forIdlePerm : 0));
            return;
        }
        if (shapesWindow(name))
            varyWindow(name, list.size());
        for (std::int64_t axis = 0; name == "axes" && list.size() == 1 && axis <= rank_; ++axis)
            offer(name, Integers{list[0] < 0 ? -1 - axis : axis}, costs::forOtherAxes);
        for (std::size_t entry = 0; entry < list.size(); ++entry) {
            for (const auto& [number, cost] : alternativesTo(list[entry], clues_.problem)) {
                Integers changed = list;
                changed[entry] = number;
                offer(name, changed,
                      cost + (shapesWindow(name) ? costs::forUnevenWindow : costs::forListEntry));
            }
        }
    }

    /// A window is mostly alike along all axes.
    void varyWindow(const std::string& name, std::size_t count)
    {
        // A patch embedding moves by its own size.
        if (const Attribute* kernel = node_.attribute("kernel_shape");
            kernel && name == "strides" && kernel->reference.empty())
            offer(name, kernel->value, costs::forStrideOfKernel);
        const std::int64_t neutral = name == "strides" || name == "dilations" ? 1 : 0;
        constexpr std::int64_t mostSteps = 3;
        for (std::int64_t step = 0; step <= mostSteps; ++step) {
            const double rarity = name == "dilations" && step > 0 ? costs::forDilating : 0;
            offer(name, Integers(count, neutral + step),
                  costs::forEvenWindow + rarity +
                      costs::perWindowStep *
                          static_cast<double>(std::max<std::int64_t>(step - 1, 0)));
        }
    }

    const Clues& clues_;
    SiteId site_;
    const Node& node_;
    const Signature& signature_;
    const Type& input_;
    std::int64_t rank_;
    Candidates found_;
};

} // namespace

Candidates otherAttributes(const Clues& clues, SiteId site)
{
    if (!clues.types.at(site).op || !clues.types.nodeAt(site).input(0) ||
        clues.isAboutElementTypes())
        return {};
    return AttributeFinder(clues, site).find();
}

} // namespace fixpoint
