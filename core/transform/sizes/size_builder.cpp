#include "core/transform/sizes/size_builder.h"

namespace fixpoint {

ValueId SizeBuilder::constant(std::span<const std::int64_t> integers)
{
    return draft_.addConstant(graph_, dynamic_.size.name + "_constant", integerVector(integers));
}

ValueId SizeBuilder::size()
{
    if (!dynamic_.atRunTime) {
        constexpr GraphId main = Model::mainGraph;
        const ValueId shape = draft_.addOperation(main, "Shape", {dynamic_.input});
        const ValueId axis =
            SizeBuilder(draft_, dynamic_, main).constant(std::array{dynamic_.axis});
        dynamic_.atRunTime = draft_.addOperation(
            main, "Gather", {shape, axis}, {}, draft_.addValue(main, dynamic_.size.name + "_size"));
    }
    return dynamic_.atRunTime;
}

ValueId SizeBuilder::onesWithSize(std::size_t length, std::size_t place)
{
    std::vector<ValueId> parts{size()};
    if (place > 0)
        parts.insert(parts.begin(), constant(std::vector<std::int64_t>(place, 1)));
    if (place + 1 < length)
        parts.push_back(constant(std::vector<std::int64_t>(length - place - 1, 1)));
    if (parts.size() == 1)
        return parts[0];
    return draft_.addOperation(graph_, "Concat", parts, {Attribute::of("axis", std::int64_t{0})});
}

ValueId SizeBuilder::scaled(ValueId shape, std::size_t length, std::size_t entry)
{
    const ValueId product =
        draft_.addOperation(graph_, "Mul", {shape, onesWithSize(length, entry)});
    if (dynamic_.fixed == 1)
        return product;
    std::vector<std::int64_t> divisors(length, 1);
    divisors[entry] = dynamic_.fixed;
    return draft_.addOperation(graph_, "Div", {product, constant(divisors)});
}

ValueId SizeBuilder::repeated(ValueId value, std::size_t rank, std::size_t axis)
{
    if (dynamic_.fixed != 1)
        value =
            draft_.addOperation(graph_, "Gather", {value, constant(std::array{std::int64_t{0}})},
                                {Attribute::of("axis", static_cast<std::int64_t>(axis))});
    const bool hasExpand = defaultOpset(draft_.model(), graph_) >= 8;
    return draft_.addOperation(graph_, hasExpand ? "Expand" : "Tile",
                               {value, onesWithSize(rank, axis)});
}

} // namespace fixpoint
