#include "core/infer/kinds/kinds.h"

#include <array>
#include <utility>

namespace fixpoint {

Kind deviceKind(const Type& type)
{
    if (type.isContainer())
        return Kind::None;
    return type.rank() == 0 ? Kind::ScalarTensor : Kind::Tensor;
}

Kind hostKind(const Type& type)
{
    if (type.rank() == 0)
        return Kind::ScalarNative;
    const bool fitsShape = type.rank() == 1 && type.shape->front().isNumber() &&
                           (isInteger(type.dtype) || type.dtype == DType::Bool);
    return fitsShape ? Kind::Shape : deviceKind(type);
}

std::string_view toString(Kind kind)
{
    static constexpr std::array names{"none", "Tensor", "ScalarTensor", "Shape", "ScalarNative"};
    return names.at(std::to_underlying(kind));
}

std::string_view toString(Fate fate)
{
    return fate == Fate::Lifted ? "lifted" : fate == Fate::Granted ? "granted" : "ignored";
}

std::string_view explanationOf(Fate fate)
{
    static constexpr std::array clauses{
        "the constant went into the node's config", "the value ends on the host",
        "it is a graph input", "its type cannot be a Shape", "it is computed on the device"};
    return clauses.at(std::to_underlying(fate));
}

std::string_view explanationOf(ReadBack::Reason reason)
{
    static constexpr std::array clauses{"it is a parameter", "it steers control flow",
                                        "it feeds a result on the host"};
    return clauses.at(std::to_underlying(reason));
}

} // namespace fixpoint
