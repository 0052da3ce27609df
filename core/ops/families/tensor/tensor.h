#pragma once

#include "core/ops/processor.h"

namespace fixpoint {

Family unaryFamily();
Family activationFamily();
Family arithmeticFamily();
Family conversionFamily();
Family generatorFamily();
Family reshapingFamily();
Family slicingFamily();
Family rearrangingFamily();
Family indexingFamily();
Family reductionFamily();
Family dataDependentFamily();

} // namespace fixpoint
