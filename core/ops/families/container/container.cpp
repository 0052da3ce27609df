#include "core/ops/families/container/container.h"

#include "core/ops/families/families.h"

namespace fixpoint {

std::vector<Family> containerFamilies()
{
    return {sequenceFamily(), optionalFamily(), stringFamily(), mlFeatureFamily(),
            mlPredictorFamily()};
}

} // namespace fixpoint
