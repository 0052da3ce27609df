// A large model is millions of small allocations. mimalloc serves them from huge pages, which about
// halves the time to load and infer one. The library leaves this choice to its users.
#include <mimalloc.h>

#include <new>

namespace {

// Edits come seconds apart. Each would fault in anew what the last one freed and gave back.
[[gnu::constructor]] void keepFreedMemoryForAWhile()
{
    constexpr long milliseconds = 30'000;
    mi_option_set(mi_option_purge_delay, milliseconds);
}

// mimalloc's own `new` is compiled as C, and so aborts where it should throw.
void* orBadAlloc(void* memory)
{
    if (!memory)
        throw std::bad_alloc();
    return memory;
}

} // namespace

// The standard library's other forms call these.

void* operator new(std::size_t size)
{
    return orBadAlloc(mi_malloc(size));
}

void* operator new(std::size_t size, std::align_val_t alignment)
{
    return orBadAlloc(mi_malloc_aligned(size, static_cast<std::size_t>(alignment)));
}

void operator delete(void* memory) noexcept
{
    mi_free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept
{
    mi_free(memory);
}

void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept
{
    mi_free(memory);
}
