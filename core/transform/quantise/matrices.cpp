#include "core/transform/quantise/matrices.h"

#include "core/support/error.h"

#include <algorithm>

namespace fixpoint {

Floats floatsOf(const Tensor& tensor)
{
    const Bytes bytes =
        tensor.encoding == Tensor::Encoding::Raw ? tensor.data : Bytes(orRefuse(rawData(tensor)));
    Floats floats(static_cast<Index>(bytes.size() / sizeof(float)));
    orRefuse(
        bytes.read(0, {reinterpret_cast<char*>(floats.data()), floats.size() * sizeof(float)}));
    return floats;
}

float quantileOf(Floats elements, double share)
{
    const auto place =
        elements.begin() + static_cast<Index>(share * static_cast<double>(elements.size() - 1));
    std::nth_element(elements.begin(), place, elements.end());
    return *place;
}

} // namespace fixpoint
