#include "core/ops/families/families.h"

namespace fixpoint {

std::vector<Family> tensorFamilies()
{
    return {};
}

} // namespace fixpoint
