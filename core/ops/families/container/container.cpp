#include "core/ops/families/families.h"

namespace fixpoint {

std::vector<Family> containerFamilies()
{
    return {};
}

} // namespace fixpoint
