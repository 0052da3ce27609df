#include "core/ops/signature.h"

#include <algorithm>

namespace fixpoint {

const AttributeSpec* Signature::attribute(std::string_view attributeName) const
{
    const auto found = std::ranges::find(attributes, attributeName, &AttributeSpec::name);
    return found == attributes.end() ? nullptr : &*found;
}

const Attribute* Signature::attributeOrDefault(std::span<const Attribute> given,
                                               std::string_view attributeName) const
{
    if (const Attribute* own = findAttribute(given, attributeName))
        return own;
    const AttributeSpec* spec = attribute(attributeName);
    return spec && spec->fallback ? &*spec->fallback : nullptr;
}

const Formal* formalAt(std::span<const Formal> formals, std::size_t position)
{
    if (position < formals.size())
        return &formals[position];
    return greatestCount(formals) ? nullptr : &formals.back();
}

std::size_t leastCount(std::span<const Formal> formals)
{
    std::size_t least = 0;
    for (std::size_t position = 0; position < formals.size(); ++position) {
        if (formals[position].option == Formal::Option::Required)
            least = position + 1;
        else if (formals[position].option == Formal::Option::Variadic &&
                 formals[position].least > 0)
            least = position + formals[position].least;
    }
    return least;
}

std::optional<std::size_t> greatestCount(std::span<const Formal> formals)
{
    if (!formals.empty() && formals.back().option == Formal::Option::Variadic)
        return std::nullopt;
    return formals.size();
}

bool hasFormOf(const Signature& signature, std::size_t inputs,
               std::span<const Attribute> attributes)
{
    const auto isKnown = [&](const Attribute& given) {
        return !signature.listsAllAttributes || signature.attribute(given.name);
    };
    const auto isMissing = [&](const AttributeSpec& spec) {
        return spec.required && !findAttribute(attributes, spec.name);
    };
    return inputs >= leastCount(signature.inputs) &&
           inputs <= greatestCount(signature.inputs).value_or(inputs) &&
           std::ranges::all_of(attributes, isKnown) &&
           std::ranges::none_of(signature.attributes, isMissing);
}

bool couldBeSameType(const Type& a, const Type& b)
{
    if (a.category == Type::Category::Unknown || b.category == Type::Category::Unknown)
        return true;
    const bool dtypesAgree =
        a.dtype == b.dtype || a.dtype == DType::Unknown || b.dtype == DType::Unknown;
    return a.category == b.category && dtypesAgree &&
           (!a.isContainer() || couldBeSameType(a.heldType(), b.heldType()));
}

} // namespace fixpoint
