#include "core/edit/draft.h"
#include "core/edit/wiring_edits.h"
#include "core/repair/candidates/candidate.h"
#include "core/repair/candidates/permutations.h"

namespace fixpoint {
namespace {

/// Puts nodes on the edge into one input.
class Inserter {
public:
    Inserter(const Clues& clues, SiteId site, std::size_t input, Candidates& found)
        : clues_(clues),
          types_(clues.types),
          site_(site),
          use_{types_.nodeIdAt(site), static_cast<std::uint32_t>(input)},
          value_(types_.nodeAt(site).input(input)),
          type_(types_.type(types_.input(site, input))),
          found_(found)
    {
    }

    void followHabits()
    {
        for (const Habits::Example& example : clues_.habits.between(
                 producingOperator(types_.index(), value_), types_.nodeAt(site_).opType)) {
            const Node& node = example.node();
            InsertNode edit{value_, node.opType, node.domain, node.attributes};
            for (std::size_t input = 1; input < node.inputs.size(); ++input) {
                if (const std::optional<Tensor> constant = example.smallConstant(input))
                    edit.constants.push_back(*constant);
            }
            const bool onlyArranges =
                traitsOf(example.types->at(example.site).op).reshapes || node.attribute("perm");
            if (node.outputs.size() != 1 || hasReferences(node.attributes))
                continue;
            if (edit.constants.size() + 1 == node.inputs.size())
                offer(std::move(edit),
                      onlyArranges ? costs::habitualArrangement : costs::habitualNode,
                      onlyArranges ? Nature::Slip : Nature::Free);
            else if (node.inputs.size() == 2 && onlyArranges)
                offerWithOrphans(std::move(edit));
        }
    }

    void rearrange()
    {
        if (!type_.isTensor() || !type_.shape)
            return;
        const Shape& shape = *type_.shape;
        for (std::size_t axis = 0; axis <= shape.size(); ++axis) {
            const Attribute axes = Attribute::of("axes", Integers{static_cast<std::int64_t>(axis)});
            offer("Unsqueeze", {axes}, costs::oneUnitAxis);
            if (axis < shape.size() && shape[axis] == 1)
                offer("Squeeze", {axes}, costs::oneUnitAxis);
        }
        const auto rank = std::ssize(shape);
        offer("Unsqueeze", {Attribute::of("axes", Integers{rank, rank + 1})}, costs::twoUnitAxes);
        const Integers order = axesInOrder(shape.size());
        for (const Integers& perm : reorderings(order))
            offer("Transpose", {Attribute::of("perm", perm)},
                  costs::insertedTranspose +
                      costs::perAxisTransposed *
                          static_cast<double>(differingEntries(order, perm)));
        mergeAxes(shape);
        if (site_ == clues_.failing()) {
            takeShapeOfOthers(shape);
            resize(shape);
        }
        offerWithOrphans({value_, "Reshape"});
        offerWithOrphans({value_, "Expand"});
    }

private:
    /// The lost node may have left its other operand behind.
    void offerWithOrphans(InsertNode edit)
    {
        for (const ValueId orphan : orphansBefore(clues_, site_)) {
            edit.operands = {orphan};
            offer(edit, costs::nodeWithOrphan, Nature::Free);
        }
    }

    /// For all readers of the value, for this one, and for this one and those after it.
    void offer(InsertNode edit, double cost, Nature nature)
    {
        constexpr std::size_t fewReaders = 6;
        const std::span<const Use> uses = types_.index().uses(value_);
        const bool isOutput = types_.index().definition(value_).isOutput;
        if (uses.size() > 1 && !isOutput && nature != Nature::Lossy &&
            types_.model().values[value_].graph == types_.nodeAt(site_).graph)
            found_.push_back({{edit}, cost, nature, site_});
        Candidate some{.cost = cost, .nature = nature, .site = site_};
        for (auto use = std::ranges::find(uses, use_); use != uses.end(); ++use) {
            edit.consumer = use->node;
            edit.input = use->input;
            some.edits.emplace_back(edit);
            if (some.edits.size() == 1 ||
                (uses.size() <= fewReaders && some.edits.size() < uses.size()))
                found_.push_back(some);
            if (uses.size() > fewReaders || nature == Nature::Lossy)
                break;
            some.cost += costs::perFurtherReader;
        }
    }

    /// Each parameter becomes an attribute or an input, as the opset wants.
    void offer(const std::string& opType, std::vector<Attribute> parameters, double cost,
               Nature nature = Nature::Slip)
    {
        const Operator* op = builtInOperators().find(
            "", opType, defaultOpset(types_.model(), types_.nodeAt(site_).graph));
        if (!op)
            return;
        InsertNode edit{value_, opType};
        for (Attribute& parameter : parameters) {
            if (op->signature->attribute(parameter.name))
                edit.attributes.push_back(std::move(parameter));
            else if (const auto* integers = parameter.get<Integers>())
                edit.constants.push_back(integerVector(*integers));
        }
        offer(std::move(edit), cost, nature);
    }

    /// A target holds at every size where 0 copies what stays, and -1 takes the rest.
    void reshape(const Shape& from, const Shape& to, std::size_t rest, double cost)
    {
        Integers target;
        for (std::size_t axis = 0; axis < to.size(); ++axis) {
            if (axis == rest)
                target.push_back(-1);
            else if (axis < from.size() && axis < rest && from[axis] == to[axis])
                target.push_back(0);
            else if (const auto number = to[axis].number())
                target.push_back(*number);
            else
                return;
        }
        offer("Reshape", {Attribute::of("shape", target)}, cost, Nature::Free);
    }

    void mergeAxes(const Shape& shape)
    {
        for (auto first = shape.begin(); first != shape.end(); ++first) {
            for (auto last = first + 1; last != shape.end(); ++last) {
                Shape merged(shape.begin(), first + 1);
                merged.insert(merged.end(), last + 1, shape.end());
                reshape(shape, merged, static_cast<std::size_t>(first - shape.begin()),
                        last + 1 == shape.end() ? costs::mergedLastAxes : costs::mergedInnerAxes);
            }
        }
    }

    void takeShapeOfOthers(const Shape& shape)
    {
        for (const std::size_t input : variedInputs(types_, site_)) {
            const Type& other = types_.type(types_.input(site_, input));
            if (!other.isComplete() || !other.shape || other.shape == shape ||
                other.elementCount() != type_.elementCount())
                continue;
            const auto parting = std::ranges::mismatch(shape, *other.shape).in2;
            reshape(shape, *other.shape, static_cast<std::size_t>(parting - other.shape->begin()),
                    costs::shapeOfOtherInput);
        }
    }

    void resize(const Shape& shape)
    {
        const auto& condition = clues_.problem.condition;
        for (std::size_t axis = 0; condition && axis < shape.size(); ++axis) {
            const Dim from = shape[axis];
            const std::int64_t growth =
                (condition->left + condition->right - from - from).number().value_or(0);
            if (growth == 0 || (from != condition->left && from != condition->right))
                continue;
            constexpr double greatGrowth = 100;
            const double cost = costs::cropping +
                                std::min(std::abs(static_cast<double>(growth)) / greatGrowth, 1.0);
            Integers pads(2 * shape.size());
            pads[shape.size() + axis] = growth;
            if (growth > 0)
                offer("Pad", {Attribute::of("pads", pads)}, cost + costs::forPadding,
                      Nature::Lossy);
            else
                offer("Slice",
                      {Attribute::of("starts", Integers{0}),
                       Attribute::of("ends", Integers{growth}),
                       Attribute::of("axes", Integers{static_cast<std::int64_t>(axis)})},
                      cost, Nature::Lossy);
        }
    }

    const Clues& clues_;
    const TypedGraph& types_;
    SiteId site_;
    Use use_;
    ValueId value_;
    const Type& type_;
    Candidates& found_;
};

} // namespace

Candidates habitualNodes(const Clues& clues, SiteId site)
{
    Candidates found;
    for (const std::size_t input : variedInputs(clues.types, site))
        Inserter(clues, site, input, found).followHabits();
    return found;
}

Candidates rearrangingNodes(const Clues& clues, SiteId site)
{
    Candidates found;
    if (clues.isAboutElementTypes())
        return found;
    for (const std::size_t input : variedInputs(clues.types, site)) {
        if (site == clues.failing() ||
            !clues.types.index().isStoredConstant(clues.types.nodeAt(site).input(input)))
            Inserter(clues, site, input, found).rearrange();
    }
    return found;
}

} // namespace fixpoint
