#include "core/transform/sizes/size_sources.h"

namespace fixpoint {

void SizeSources::add(ValueId value, const Type& type)
{
    constexpr std::size_t mostAxes = 64;
    for (std::int64_t position = 0; const Dim size : type.shape.value_or(Shape{})) {
        if (size.formula() && axes_.size() < mostAxes &&
            !std::ranges::contains(axes_, size, &Axis::size))
            axes_.push_back({size, value, position});
        ++position;
    }
}

std::optional<SizeSources::Recipe> SizeSources::recipeFor(Dim size) const
{
    if (const auto same = std::ranges::find(axes_, size, &Axis::size); same != axes_.end())
        return Recipe{&*same};
    for (const Axis& first : axes_) {
        for (const Axis& second : axes_) {
            if (size.isKnown() &&
                (first.size + second.size == size || first.size - second.size == size))
                return Recipe{&first, &second, first.size + second.size != size};
        }
    }
    return std::nullopt;
}

ValueId SizeSources::read(const Axis& axis)
{
    ValueId& size = read_[&axis];
    if (!size)
        size = draft_.addOperation(Model::mainGraph, "Gather",
                                   {draft_.addOperation(Model::mainGraph, "Shape", {axis.value}),
                                    draft_.addConstant(Model::mainGraph, "axis",
                                                       integerVector(std::array{axis.position}))});
    return size;
}

void SizeSources::compute(std::span<const Dim> sizes, ValueId result)
{
    std::vector<ValueId> parts;
    for (const Dim size : sizes) {
        const std::optional<Recipe> recipe = recipeFor(size);
        if (!recipe || size.isNumber())
            parts.push_back(draft_.addConstant(Model::mainGraph, "size",
                                               integerVector(std::array{size.number().value()})));
        else if (!recipe->second)
            parts.push_back(read(*recipe->first));
        else
            parts.push_back(draft_.addOperation(Model::mainGraph, recipe->subtracts ? "Sub" : "Add",
                                                {read(*recipe->first), read(*recipe->second)}));
    }
    draft_.addOperation(Model::mainGraph, "Concat", parts, {Attribute::of("axis", std::int64_t{0})},
                        result);
}

} // namespace fixpoint
