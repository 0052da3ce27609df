#pragma once

#include "core/ops/processor.h"

namespace fixpoint {

Family sequenceFamily();
Family optionalFamily();
Family stringFamily();
Family mlFeatureFamily();
Family mlPredictorFamily();

} // namespace fixpoint
