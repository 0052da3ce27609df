#include "core/explain/new_sizes.h"

#include "core/explain/sources.h"
#include "core/explain/why.h"
#include "core/infer/types/callee.h"
#include "core/infer/types/rerun.h"
#include "core/ir/attribute_text.h"
#include "core/support/text.h"

namespace fixpoint {
namespace {

struct HashOfDim {
    std::size_t operator()(Dim dim) const { return dim.hash(); }
};

bool startsAt(const TypedGraph& types, SiteId site, Dim dim)
{
    const NodeResult* result = types.at(site).result;
    return result && dim.symbol() &&
           std::ranges::contains(result->outcome.introduced, dim.symbol());
}

/// A clause to follow the size: "is 384//12".
std::string birthOf(const Analysis& analysis, const Labeller& labeller, const NewSizes& born,
                    std::size_t axis)
{
    constexpr std::size_t firstSpatialAxis = 2;
    const Dim dim = (*analysis.type(born.slot).shape)[axis];
    if (startsAt(analysis, born.site, dim))
        return "depends on the data, so only a run can tell it";

    const Node& node = analysis.nodeAt(born.site);
    const std::vector<const Type*> inputs = inputTypesAt(analysis, born.site);
    const Attribute* strides = node.attribute("strides");
    if (strides && axis >= firstSpatialAxis && node.input(0) && axis < inputs[0]->rank())
        return fmt::format("comes from {}, by a window with the strides {}",
                           labeller.textOf((*inputs[0]->shape)[axis]), shortValueText(*strides));

    const std::vector<Link> links = whySize(analysis, born.slot, axis).links;
    if (!links.empty() && analysis.constantBehind(links.front().slot)) {
        const Type& constant = analysis.type(links.front().slot);
        if (constant.shape && std::ranges::contains(*constant.shape, dim) &&
            !(constant.contents && isInteger(constant.dtype)))
            return "is an axis of the weight " +
                   labeller.labelOf(constant.withoutContents()).text();
        return "is written in " + describeOrigin(analysis, links.front().slot);
    }
    // A derivation reads "14 is 2*7". One that holds its own result explains nothing.
    const std::string derivation = derivationOf(analysis, born.slot, axis);
    if (const std::string own = toString(dim); derivation.starts_with(own + " is ")) {
        const std::string formula = derivation.substr(own.size() + 1);
        if (dim.isNumber() || !formula.contains(own))
            return labeller.withAliases(formula);
    }
    if (!links.empty() && links.front().site && links.front().site != born.site)
        return "is worked out by " + describeOrigin(analysis, links.front().slot);
    return "follows from " +
           (node.input(0) ? labeller.labelOf(*inputs[0]).text() : "the attributes");
}

} // namespace

std::vector<NewSizes> newSizesIn(const Analysis& analysis)
{
    std::unordered_set<Dim, HashOfDim> known{Dim::unknown(), 0, 1};
    for (const Declaration& input : *analysis.model().main().inputs) {
        if (!analysis.index().definition(input.value).isInitializer())
            known.insert_range(analysis.type(input.value).shape.value_or(Shape{}));
    }
    // Equal types have one address, which spares most values the look at their axes.
    std::unordered_set<const Type*> seen;
    std::vector<NewSizes> found;
    for (const Event& event : analysis.trace().events()) {
        if (event.what != Event::What::Typed || !event.site || isOnHost(event.after) ||
            analysis.constantBehind(event.slot))
            continue;
        const Type& type = analysis.type(event.slot);
        if (!type.shape || type.contents || analysis.at(event.site).health != Health::Sound ||
            !seen.insert(&type).second)
            continue;
        NewSizes born{event.site, event.slot};
        for (std::size_t axis = 0; axis < type.shape->size(); ++axis) {
            if (!known.insert((*type.shape)[axis]).second)
                continue;
            born.axes.push_back(axis);
            born.comeFromData =
                born.comeFromData || startsAt(analysis, event.site, (*type.shape)[axis]);
        }
        if (!born.axes.empty())
            found.push_back(std::move(born));
    }
    return found;
}

std::string describe(const Analysis& analysis, const Labeller& labeller, const NewSizes& born)
{
    const Type& type = analysis.type(born.slot);
    std::vector<std::string> clauses;
    for (const std::size_t axis : born.axes)
        clauses.push_back(labeller.textOf((*type.shape)[axis]) + " " +
                          birthOf(analysis, labeller, born, axis));
    return fmt::format("{} gives {}: {}.",
                       describeNode(analysis.model(), analysis.nodeIdAt(born.site)),
                       labeller.labelOf(type).text(), fmt::join(clauses, "; "));
}

bool losesSize(const TypedGraph& types, SlotId slot)
{
    const auto isComplete = [&](SlotId each) { return types.type(each).isComplete(); };
    return !types.type(slot).isContainer() && !isComplete(slot) &&
           types.at(types.producer(slot)).health == Health::Sound &&
           std::ranges::all_of(sourcesOf(types, slot), isComplete);
}

} // namespace fixpoint
