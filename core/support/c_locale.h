#pragma once

namespace fixpoint {

/// While it lives, the C library reads and writes numbers with a decimal point on this thread,
/// whatever locale the program has set. Hold one around any call in which a library does that.
class CLocale {
public:
    CLocale();
    CLocale(const CLocale&) = delete;
    CLocale& operator=(const CLocale&) = delete;
    ~CLocale();

private:
    void* former_;
};

} // namespace fixpoint
