#include "core/infer/types/declarations.h"

#include "core/ops/signature.h"

#include <algorithm>

namespace fixpoint {
namespace {

bool contradicts(Dim declared, Dim inferred, const InputSizes& sizes)
{
    if (!declared.isKnown() || !inferred.isKnown())
        return false;
    if (const Symbol* name = declared.symbol()) {
        const std::optional<Dim> meaning = sizes.meaningOf(name->name);
        return meaning && refutes(equal(*meaning, inferred), Sizes::NonEmpty);
    }
    if (hasBroadcast(inferred))
        return refutes(equal(declared, inferred), Sizes::NonEmpty);
    // A number cannot describe a size that varies with the inputs.
    const auto isInputSize = [&](const Symbol* symbol) { return sizes.find(symbol->name); };
    return declared != inferred && std::ranges::all_of(symbolsOf(inferred), isInputSize);
}

} // namespace

Agreement compareDeclared(const Type& declared, const Type& inferred, const InputSizes& sizes)
{
    const bool isOptional = declared.category == Type::Category::Optional;
    if (isOptional != (inferred.category == Type::Category::Optional))
        return isOptional ? compareDeclared(declared.heldType(), inferred, sizes)
                          : compareDeclared(declared, inferred.heldType(), sizes);
    if (declared.category == Type::Category::SparseTensor && inferred.isTensor())
        return compareDeclared(Type::tensor(declared.dtype, declared.shape), inferred, sizes);
    if (!couldBeSameType(declared, inferred))
        return Agreement::WrongType;
    if (declared.isContainer())
        return compareDeclared(declared.heldType(), inferred.heldType(), sizes);
    if (!declared.shape || !inferred.shape)
        return Agreement::Agrees;
    const bool same = std::ranges::equal(*declared.shape, *inferred.shape,
                                         [&](Dim a, Dim b) { return !contradicts(a, b, sizes); });
    return same ? Agreement::Agrees : Agreement::StaleShape;
}

Type completedBy(const Type& inferred, const Type& declared)
{
    if (inferred.category == Type::Category::Unknown)
        return declared;
    Type type = inferred;
    if (type.category != declared.category)
        return type;
    if (type.dtype == DType::Unknown)
        type.dtype = declared.dtype;
    if (!type.shape)
        type.shape = declared.shape;
    if (type.isContainer())
        type.held = std::make_shared<const Type>(completedBy(type.heldType(), declared.heldType()));
    return type;
}

} // namespace fixpoint
