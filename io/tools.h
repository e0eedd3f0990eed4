/* What the readers do for the sanitizers and valgrind. */
#ifndef IO_TOOLS_H
#define IO_TOOLS_H

#include "base/poison.h"

/* For a function with a buffer on its stack at a cancellation point. ASan does not see a thread's
 * cancellation skip the frame, and would take the poison that is left there for an error. */
#define CANCELLABLE __attribute__((no_sanitize("address")))

/* MemorySanitizer does not see our own stores, so all that they give to the caller or to libc must
 * be declared ACCESS_DEFINED. */
static inline void tell_tools(const void *start, size_t size, enum access access)
{
    if (size && smartcopy_poison_enabled())
        smartcopy_poison_set((uintptr_t)start, (uintptr_t)start + size, access);
}

#endif
