#include "core/edit/constants.h"
#include "core/explain/sources.h"
#include "core/infer/types/callee.h"
#include "core/infer/types/rerun.h"
#include "core/ir/attribute_text.h"
#include "core/repair/candidates.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace fixpoint {
namespace {

using Integers = std::vector<std::int64_t>;

constexpr std::size_t largestCone = 600;
/// Of one wide node.
constexpr std::size_t mostFollowedInputs = 32;
constexpr std::size_t longestParameter = 8;
constexpr double costPerStep = 0.01;
constexpr std::int64_t largestGuess = 1 << 30;

/// 0 for a slip by one, and more the further two numbers are apart.
double gapBetween(std::int64_t from, std::int64_t to)
{
    if (from <= 0 || to <= 0)
        return 0.6;
    const double ratio = std::abs(std::log(static_cast<double>(from) / static_cast<double>(to)));
    return std::abs(from - to) == 1 ? (from == 1 ? 0.3 : 0) : 0.2 + std::min(ratio, 3.0) / 6;
}

class CauseFinder {
public:
    CauseFinder(const TypedGraph& types, const Problem& problem)
        : types_(types), problem_(problem), failing_(types.site(problem.scope, problem.node))
    {
        for (const Type* input : inputTypesAt(types, failing_)) {
            if (input && input->dtype != DType::Unknown)
                dtypes_.insert(input->dtype);
        }
        if (problem.kind == ProblemKind::DeclaredType)
            dtypes_.insert_range(allDTypes());
    }

    std::vector<Candidate> find(const Cone& cone) &&
    {
        std::set<NodeId> nodes{problem_.node};
        std::set<ValueId> values;
        varyNode(failing_);
        for (const SlotId slot : cone.slots) {
            baseCost_ = 1 + costPerStep * cone.distance.at(slot);
            const SiteId site = types_.producer(slot);
            const ValueId value = types_.valueAt(slot);
            if (types_.index().isStoredConstant(value)) {
                if (values.insert(value).second)
                    varyConstant(slot);
            } else if (site && nodes.insert(types_.nodeIdAt(site)).second) {
                varyNode(site);
            } else if (types_.scopeOf(slot) == mainScope &&
                       types_.index().definition(value).isInput()) {
                varyInput(slot);
            }
        }
        return std::move(found_);
    }

private:
    bool isAboutTypes() const
    {
        return problem_.kind == ProblemKind::ElementType ||
               problem_.kind == ProblemKind::DeclaredType;
    }

    /// Large sizes that differ by one were meant to be equal, so moving an axis would only hide it.
    bool isRoundingGap() const
    {
        constexpr std::int64_t leastLarge = 6;
        const auto& condition = problem_.condition;
        const Dim gap = condition ? condition->left - condition->right : Dim();
        return (gap == 1 || gap == -1) && condition->left.number() > leastLarge;
    }

    /// Numbers that might stand in place of one: its neighbours, and those that would close the
    /// gap between the two sides of the failed condition.
    std::set<std::int64_t> alternativesTo(std::int64_t number) const
    {
        if (number > largestGuess || number < -largestGuess)
            return {};
        std::set<std::int64_t> numbers{number - 1, number + 1, number * 2, number / 2};
        if (const auto& condition = problem_.condition) {
            const auto [relation, a, b] = *condition;
            const Dim old = number;
            for (const Dim guess : {old + a - b, old + b - a, old * a / b, old * b / a}) {
                if (guess.number() > 0 && guess.number() < largestGuess)
                    numbers.insert(*guess.number());
            }
        }
        numbers.erase(number);
        return numbers;
    }

    void offerAttribute(SiteId site, const std::string& name, AttributeValue value,
                        double extraCost)
    {
        const NodeId node = types_.nodeIdAt(site);
        const Attribute attribute = Attribute::of(name, std::move(value));
        const Attribute* old = types_.nodeAt(site).attribute(name);
        if (!old || !sameValue(*old, attribute))
            found_.push_back({{.edits = {SetAttribute{node, attribute}}, .node = node},
                              baseCost_ + extraCost + (old ? 0 : 0.4),
                              site});
    }

    void varyNode(SiteId site)
    {
        const Operator* op = types_.at(site).op;
        const Node& node = types_.nodeAt(site);
        if (!op || !node.input(0))
            return;
        const Type& input = types_.type(types_.input(site, 0));
        if (isAboutTypes()) {
            if (node.is("Cast"))
                varyTargetType(site, input);
            return;
        }
        for (const AttributeSpec& spec : op->signature->attributes) {
            const Attribute* current =
                op->signature->attributeOrDefault(node.attributes, spec.name);
            if (const auto* number = current ? current->get<std::int64_t>() : nullptr)
                varyNumber(site, spec.name, *number, input);
            else if (const auto* list = current ? current->get<Integers>() : nullptr)
                varyList(site, spec.name, *list);
        }
        if (site == failing_ && node.inputs.size() == 2 && node.inputs[1]) {
            const NodeId id = types_.nodeIdAt(site);
            found_.push_back({{"Swap the inputs of " + describeNode(types_.model(), id),
                               {Connect{id, 0, node.inputs[1]}, Connect{id, 1, node.inputs[0]}}},
                              2.5});
            found_.back().fix.node = id;
        }
    }

    void varyTargetType(SiteId site, const Type& input)
    {
        std::set<DType> dtypes = dtypes_;
        dtypes.insert({DType::Float32, DType::Int64, DType::Bool, DType::Int32, input.dtype});
        for (const DType dtype : dtypes) {
            const double costIfUnseen = dtype == DType::Int64 ? 0.05 : 0.1;
            offerAttribute(site, "to", static_cast<std::int64_t>(dtype),
                           dtypes_.contains(dtype) ? 0 : costIfUnseen);
        }
    }

    void varyNumber(SiteId site, const std::string& name, std::int64_t number, const Type& input)
    {
        const auto rank = static_cast<std::int64_t>(input.rank().value_or(0));
        if (name == "axis") {
            // The same axis reads better with the sign that the model gave it.
            for (std::int64_t axis = 0; axis < rank; ++axis) {
                const std::int64_t written = number < 0 ? axis - rank : axis;
                const auto gap = static_cast<double>(written) - static_cast<double>(number);
                offerAttribute(site, name, written,
                               0.1 * std::min(std::abs(gap) - 1, 4.0) +
                                   (site == failing_ && isRoundingGap() ? 2 : 0));
            }
        } else if (name == "group" && types_.nodeAt(site).input(1)) {
            const Type& weight = types_.type(types_.input(site, 1));
            if (const auto groups = rank > 1 && weight.rank() > 1
                                        ? ((*input.shape)[1] / (*weight.shape)[1]).number()
                                        : std::nullopt)
                offerAttribute(site, name, *groups, 0);
        } else if (name != "to" && name != "dtype" && name != "saturate" && name != "stash_type") {
            for (const std::int64_t other :
                 number == 0 || number == 1 ? std::set{1 - number} : alternativesTo(number))
                offerAttribute(site, name, other,
                               0.2 + (number > 1 ? gapBetween(number, other) : 0));
        }
    }

    void varyList(SiteId site, const std::string& name, const Integers& list)
    {
        if (list.empty() || list.size() > longestParameter)
            return;
        if (name == "perm")
            return varyPermutation(site, list);
        // Strides, dilations and pads are mostly the same along all axes.
        const bool isSpatial =
            name == "strides" || name == "dilations" || name == "pads" || name == "kernel_shape";
        if (isSpatial)
            varyAllEntries(site, name, list.size());
        // A patch embedding moves by its own size.
        if (const Attribute* kernel = types_.nodeAt(site).attribute("kernel_shape");
            kernel && name == "strides")
            offerAttribute(site, name, kernel->value, 0.1);
        for (std::size_t entry = 0; entry < list.size(); ++entry) {
            for (const std::int64_t number : alternativesTo(list[entry])) {
                Integers changed = list;
                changed[entry] = number;
                offerAttribute(site, name, changed,
                               gapBetween(list[entry], number) + (isSpatial ? 0.8 : 0.1));
            }
        }
    }

    void varyAllEntries(SiteId site, const std::string& name, std::size_t count)
    {
        for (const std::int64_t number : {0, 1, 2, 3, 4, 5, 7}) {
            double cost = name == "strides" ? 0 : 0.3;
            if (name == "dilations" && number > 1)
                cost = 0.9;
            if (number > 2)
                cost += 0.3 * static_cast<double>(number - 2);
            offerAttribute(site, name, Integers(count, number), cost);
        }
    }

    void varyPermutation(SiteId site, const Integers& perm)
    {
        const std::size_t rank = types_.type(types_.input(site, 0)).rank().value_or(perm.size());
        Integers other(rank);
        std::ranges::iota(other, 0);
        do {
            std::size_t moved = 0;
            for (const auto [a, b] : std::views::zip(perm, other))
                moved += a != b ? 1 : 0;
            if (rank <= 4 || moved <= 2)
                offerAttribute(site, "perm", other,
                               0.25 * static_cast<double>(std::max<std::size_t>(moved, 2) - 2) +
                                   (std::ranges::is_sorted(other) ? 0.5 : 0));
        } while (rank <= longestParameter - 1 && std::ranges::next_permutation(other).found);
    }

    void offerConstant(SlotId slot, const Tensor& tensor, double extraCost)
    {
        const ValueId value = types_.valueAt(slot);
        const std::string name = inQuotes(types_.model().values[value].name);
        const std::string change =
            fmt::format("from {} to {}", label(types_.type(slot)), label(typeWithContents(tensor)));
        found_.push_back(
            {{fmt::format("Change the constant {} {}", name, change), {SetConstant{value, tensor}}},
             baseCost_ + extraCost,
             {},
             slot});
        found_.back().fix.value = value;
        const bool isShared =
            types_.index().uses(value).size() > 1 || types_.index().definition(value).isOutput;
        if (!isShared)
            return;
        const std::vector<ValueId>& inputs = types_.nodeAt(failing_).inputs;
        for (std::size_t input = 0, offered = 0;
             input < inputs.size() && offered < mostFollowedInputs; ++input) {
            if (inputs[input] != value)
                continue;
            ++offered;
            found_.push_back({{fmt::format("Change input {} of {} {}", input,
                                           describeNode(types_.model(), problem_.node), change),
                               {ConnectConstant{problem_.node, input, tensor}}},
                              baseCost_ + extraCost + 0.2,
                              failing_});
            found_.back().fix.node = problem_.node;
        }
    }

    void varyElementType(SlotId slot, const Tensor& tensor)
    {
        for (const DType dtype : dtypes_) {
            if (const auto cast = castTensor(tensor, dtype); cast && dtype != tensor.dtype)
                offerConstant(slot, *cast, 0.6);
        }
    }

    void varyConstant(SlotId slot)
    {
        const ValueId value = types_.valueAt(slot);
        const std::optional<Tensor> tensor = storedTensor(types_.index(), value);
        if (!tensor || tensor->sparse)
            return;
        const bool isSmall = elementCount(*tensor) <= longestParameter;
        if (isAboutTypes()) {
            if (isSmall && dtypes_.size() <= 3)
                varyElementType(slot, *tensor);
            return;
        }
        if (tensor->dims.size() == 2 && tensor->dims[0] != tensor->dims[1]) {
            found_.push_back(
                {{.edits = {TransposeConstant{value}}, .value = value}, baseCost_, {}, slot});
        }
        if (!isSmall || !isInteger(tensor->dtype))
            return;
        const Integers entries = integersOf(*tensor).value_or(Integers{});
        for (std::size_t entry = 0; entry < entries.size(); ++entry) {
            std::set<std::int64_t> numbers = alternativesTo(entries[entry]);
            numbers.insert(-1);
            numbers.erase(entries[entry]);
            for (const std::int64_t number : numbers) {
                Integers changed = entries;
                changed[entry] = number;
                offerConstant(slot, tensorOfIntegers(tensor->dtype, tensor->dims, changed),
                              gapBetween(entries[entry], number));
            }
        }
    }

    /// Callers would have to change, so this is the last resort among causes.
    void varyInput(SlotId slot)
    {
        constexpr double interfaceCost = 1.5;
        const ValueId value = types_.valueAt(slot);
        const Type& declared =
            (*types_.model().main().inputs)[types_.index().definition(value).input].type;
        const auto offer = [&](const Type& type, double extraCost) {
            if (type != declared)
                found_.push_back({{.edits = {SetType{value, type}}, .value = value},
                                  baseCost_ + interfaceCost + extraCost,
                                  {},
                                  slot});
        };
        if (!declared.isTensor())
            return;
        if (isAboutTypes()) {
            for (const DType dtype : dtypes_)
                offer(Type::tensor(dtype, declared.shape), 0);
            return;
        }
        for (std::size_t axis = 0; axis < declared.rank(); ++axis) {
            const std::optional<std::int64_t> size = (*declared.shape)[axis].number();
            if (!size)
                continue;
            for (const std::int64_t number : alternativesTo(*size)) {
                Type type = declared;
                (*type.shape)[axis] = std::max<std::int64_t>(number, 1);
                offer(type, gapBetween(*size, number));
            }
        }
    }

    const TypedGraph& types_;
    const Problem& problem_;
    SiteId failing_;
    std::set<DType> dtypes_;
    double baseCost_ = 1;
    std::vector<Candidate> found_;
};

std::string withoutDigits(std::string name)
{
    std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
    return name;
}

} // namespace

Cone coneOf(const TypedGraph& types, SiteId site)
{
    Cone cone;
    const auto reach = [&](SlotId slot, SlotId from) {
        if (slot && cone.towardsFailure.try_emplace(slot, from).second) {
            cone.distance[slot] = from ? cone.distance[from] + 1 : 1;
            cone.slots.push_back(slot);
        }
    };
    std::vector<SlotId> inputs;
    for (std::size_t input = 0; input < types.nodeAt(site).inputs.size(); ++input)
        inputs.push_back(types.input(site, input));
    std::erase(inputs, SlotId{});
    for (const SlotId input : mostTelling(types, std::move(inputs), mostFollowedInputs))
        reach(input, {});
    for (std::size_t next = 0; next < cone.slots.size() && cone.slots.size() < largestCone;
         ++next) {
        for (const SlotId source :
             mostTelling(types, sourcesOf(types, cone.slots[next]), mostFollowedInputs))
            reach(source, cone.slots[next]);
    }
    return cone;
}

std::vector<Candidate> causeCandidates(const TypedGraph& types, const Problem& problem,
                                       const Cone& cone)
{
    return CauseFinder(types, problem).find(cone);
}

double supportOfTwins(const TypedGraph& types, NodeId id, const Attribute& attribute)
{
    const Model& model = types.model();
    const Node& node = model.nodes[id];
    const Attribute* old = node.attribute(attribute.name);
    const std::string pattern = withoutDigits(node.name);
    double support = 0;
    double total = 0;
    for (const NodeId other : types.index().graph(node.graph).order) {
        const Node& twin = model.nodes[other];
        if (other == id || twin.opType != node.opType || withoutDigits(twin.name) != pattern)
            continue;
        // The same place in the next layer counts for more than another place in this one.
        const auto distance =
            static_cast<double>(editDistance(elided(twin.name, 200), elided(node.name, 200)));
        const double weight =
            (twin.name.ends_with(node.name.substr(node.name.rfind('/') + 1)) ? 1 : 0.05) /
            (1 + distance);
        const Attribute* theirs = twin.attribute(attribute.name);
        total += weight;
        if (theirs && sameValue(*theirs, attribute))
            support += weight;
        else if (theirs ? old && sameValue(*theirs, *old) : !old)
            support -= weight;
    }
    return support / (total + 0.1);
}

} // namespace fixpoint
