#pragma once

#include "core/ops/processor.h"

namespace fixpoint {

Family convolutionFamily();
Family poolingFamily();
Family resizeFamily();
Family matrixFamily();
Family normalizationFamily();
Family recurrentFamily();
Family attentionFamily();
Family previewAttentionFamily();
Family quantizationFamily();
Family packingFamily();
Family signalFamily();
Family lossFamily();
Family trainingFamily();

} // namespace fixpoint
