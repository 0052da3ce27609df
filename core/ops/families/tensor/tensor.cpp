#include "core/ops/families/tensor/tensor.h"

#include "core/ops/families/families.h"

namespace fixpoint {

std::vector<Family> tensorFamilies()
{
    return {unaryFamily(),     activationFamily(), arithmeticFamily(),   conversionFamily(),
            generatorFamily(), reshapingFamily(),  slicingFamily(),      rearrangingFamily(),
            indexingFamily(),  reductionFamily(),  dataDependentFamily()};
}

} // namespace fixpoint
