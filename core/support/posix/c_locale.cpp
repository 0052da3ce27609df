#include "core/support/c_locale.h"

#include <clocale>

namespace fixpoint {

CLocale::CLocale()
{
    static auto* const plain = ::newlocale(LC_ALL_MASK, "C", nullptr);
    former_ = ::uselocale(plain);
}

CLocale::~CLocale()
{
    ::uselocale(static_cast<locale_t>(former_));
}

} // namespace fixpoint
