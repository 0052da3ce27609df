#include "core/repair/suspects.h"

#include "core/explain/why.h"
#include "core/ir/model_changes.h"
#include "core/repair/scores.h"

namespace fixpoint {
namespace {

constexpr std::size_t mostSuspects = 5;

std::vector<Link> originsOfConflict(const TypedGraph& types, const Problem& problem,
                                    const Cone& cone)
{
    std::vector<Link> links;
    for (const SlotId slot : cone.values) {
        if (cone.towardsFailure.at(slot))
            break;
        const Type& type = types.type(slot);
        if (problem.kind == ProblemKind::ElementType)
            links.append_range(whyElementType(types, slot).links);
        for (std::size_t axis = 0; problem.condition && axis < type.rank(); ++axis) {
            const Dim dim = (*type.shape)[axis];
            if (dim == problem.condition->left || dim == problem.condition->right)
                links.append_range(whySize(types, slot, axis).links);
        }
    }
    std::ranges::stable_sort(links, {}, &Link::depth);
    return links;
}

} // namespace

void Suspects::add(NodeId node, ValueId value)
{
    const Model& model = types_.model();
    if ((!node && !value) || suspects_.size() == mostSuspects)
        return;
    Suspect suspect{node ? model.nameOf(node) : model.values[value].name, node, value};
    if (suspect.name.empty() || std::ranges::contains(suspects_, suspect.name, &Suspect::name))
        return;
    const auto slot = std::ranges::find_if(cone_.values, [&](SlotId each) {
        return node ? types_.index().definition(types_.valueAt(each)).producer == node
                    : types_.valueAt(each) == value;
    });
    if (slot != cone_.values.end())
        suspect.path = cone_.pathFrom(*slot);
    suspects_.push_back(std::move(suspect));
}

void Suspects::addEditedSince(const Model& earlier)
{
    const std::vector<NodeId> edited = editedNodes(earlier, types_.model());
    const ModelIndex before(earlier, types_.index());
    const auto declaredType = [](const ModelIndex& index, ValueId value) {
        const Definition& source = index.definition(value);
        return source.isInput()
                   ? (*index.model().graphs[index.model().values[value].graph].inputs)[source.input]
                         .type
                   : Type{};
    };
    if (std::ranges::contains(edited, problem_.node))
        add(problem_.node, {});
    for (const SlotId slot : cone_.values) {
        const ValueId value = types_.valueAt(slot);
        const NodeId producer = types_.index().definition(value).producer;
        if (producer && std::ranges::contains(edited, producer))
            add(producer, {});
        else if (!producer && before.contains(value) &&
                 (before.initializerOf(value) != types_.index().initializerOf(value) ||
                  declaredType(before, value) != declaredType(types_.index(), value)))
            add({}, value);
    }
}

void Suspects::addConstants(std::span<const ValueId> constants)
{
    for (const ValueId constant : constants)
        add({}, constant);
}

std::vector<Suspect> Suspects::finish(std::span<const Examined> changes) &&
{
    const auto addChanges = [&](bool onlyCredible) {
        for (const Examined& change : changes) {
            const Candidate& candidate = change.candidate;
            const bool isNearBest = change.score <= changes[0].score + scores::suspectLead &&
                                    areOnPar(change, changes[0]);
            const bool isCredible =
                change.isBacked() || (candidate.nature < Nature::Port && isNearBest);
            if (candidate.site && (isCredible || !onlyCredible) && !change.discardsData())
                add(candidate.value ? NodeId{} : types_.nodeIdAt(candidate.site), candidate.value);
        }
    };
    addChanges(true);
    const std::vector<Link> origins = originsOfConflict(types_, problem_, cone_);
    // No fix can resize a weight, yet one that does not fit says more than a far-fetched change.
    for (const Link& link : origins) {
        if (link.depth == 0 && types_.index().isStoredConstant(types_.valueAt(link.slot)))
            add({}, types_.valueAt(link.slot));
    }
    addChanges(false);
    for (const Link& link : origins) {
        const ValueId value = types_.valueAt(link.slot);
        const bool isNode = link.site && !types_.index().isStoredConstant(value);
        add(isNode ? types_.nodeIdAt(link.site) : NodeId{}, isNode ? ValueId{} : value);
    }
    add(problem_.node, problem_.value);
    return std::move(suspects_);
}

} // namespace fixpoint
