#include "core/ops/families/families.h"

namespace fixpoint {

std::vector<Family> networkFamilies()
{
    return {};
}

} // namespace fixpoint
