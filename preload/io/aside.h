/* When the preload passes every call on untouched. */
#ifndef PRELOAD_IO_ASIDE_H
#define PRELOAD_IO_ASIDE_H

#include "cpudetect/early.h"

#include <stdbool.h>
#include <stdint.h>

enum aside_reason {
    ASIDE_UNFIT = 1,    /* the libraries behind us have not been found fit, or not yet */
    ASIDE_FILTERED = 2, /* the program has installed a seccomp filter */
};

extern __attribute__((visibility("hidden"))) uint8_t aside_reasons;

EARLY static inline bool stands_aside(void)
{
    return __atomic_load_n(&aside_reasons, __ATOMIC_ACQUIRE);
}

static inline void aside_drop(enum aside_reason reason)
{
    __atomic_fetch_and(&aside_reasons, (uint8_t)~reason, __ATOMIC_RELEASE);
}

#endif
