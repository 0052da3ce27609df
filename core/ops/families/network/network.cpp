#include "core/ops/families/network/network.h"

#include "core/ops/families/families.h"

namespace fixpoint {

std::vector<Family> networkFamilies()
{
    return {
        convolutionFamily(),   poolingFamily(),   resizeFamily(),    matrixFamily(),
        normalizationFamily(), recurrentFamily(), attentionFamily(), previewAttentionFamily(),
        quantizationFamily(),  packingFamily(),   signalFamily(),    lossFamily(),
        trainingFamily(),
    };
}

} // namespace fixpoint
