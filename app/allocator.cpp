// A large model is millions of small allocations. mimalloc serves them from huge pages, which about
// halves the time to load and infer one. The library leaves this choice to its users.
#include <mimalloc-new-delete.h>
