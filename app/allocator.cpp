// A large model is millions of small allocations. mimalloc serves them from huge pages, which about
// halves the time to load and infer one. The library leaves this choice to its users.
#include <mimalloc-new-delete.h>

namespace {

// Edits come seconds apart. Each would fault in anew what the last one freed and gave back.
[[gnu::constructor]] void keepFreedMemoryForAWhile()
{
    constexpr long milliseconds = 30'000;
    mi_option_set(mi_option_purge_delay, milliseconds);
}

} // namespace
