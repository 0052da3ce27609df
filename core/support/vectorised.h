#pragma once

/// Before a function with a hot loop. On x86-64 it is also compiled for AVX2 and F16C, which are
/// used where the CPU has them. A sanitizer is not ready by the time that the loader picks one.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) &&                 \
    !defined(__SANITIZE_THREAD__)
#define FIXPOINT_VECTORISED [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define FIXPOINT_VECTORISED
#endif
