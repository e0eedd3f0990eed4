/* When the preload passes every call on untouched: for the reasons in base/note.h. */
#ifndef PRELOAD_IO_ASIDE_H
#define PRELOAD_IO_ASIDE_H

#include "cpudetect/early.h"

#include <stdbool.h>
#include <stdint.h>

extern __attribute__((visibility("hidden"))) uint8_t aside_reasons;

EARLY static inline bool stands_aside(void)
{
    return __atomic_load_n(&aside_reasons, __ATOMIC_SEQ_CST);
}

/* These go around the system calls that we add, so that no other thread puts a filter on this one
 * meanwhile. If aside_enter is false, make none, and do not leave. */
bool aside_enter(void);
void aside_leave(void);

#endif
