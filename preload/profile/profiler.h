/* What the profiler's files share. The EARLY functions work in every state that
 * preload/common/next.h names. None takes a lock, copies by memcpy or changes errno. */
#ifndef PRELOAD_PROFILE_PROFILER_H
#define PRELOAD_PROFILE_PROFILER_H

#include "preload/common/libc.h"
#include "preload/common/next.h"
#include "preload/profile/tally.h"

#define ADD(counter, value) __atomic_fetch_add(&(counter), value, __ATOMIC_RELAXED)

/* In a stand-in, or in what is always inlined into one: the program's call. */
#define CALLER ((uintptr_t)__builtin_return_address(0))

/* attach.c */

/* Where this thread counts. NULL before our constructor, without a tally, in a sandbox, and after
 * the report. */
struct counts *own_counts(void);

/* These are set once own_counts has given something. */
extern __attribute__((visibility("hidden"))) struct process {
    struct tally *tally;
    const struct cliff_glibc *release; /* what its glibc gives to `rep movsb` */
    bool heap_could_be_huge;           /* --huge-heap would change glibc's malloc here */
} process;
extern __attribute__((visibility("hidden"))) _Thread_local bool is_main_thread;

/* copies.c */

/* A memmove that needs nothing. */
void *move_bytes(void *dst, const void *src, size_t n);

/* count.c */

EARLY static inline void add_call(struct amount *amount, size_t size)
{
    ADD(amount->calls, 1);
    ADD(amount->bytes, size);
}

/* Both are for `rep movsb` at a distance in the window: on this CPU, and on a Zen 3. */
void count_cliff(struct counts *counts, enum cure cure, size_t distance, size_t size);
void count_in_window(struct counts *counts, enum kind kind, size_t size, uintptr_t caller);

/* These go around a call that may write `size` bytes, and did write `written`. */
long faults_before(size_t size);
void count_fresh(enum writer writer, long faults, size_t written);

/* tables.c */

void tables_start(const char *program);

/* Each finds its entry or adds it. NULL when the table is full, or the caller is in no file. */
struct module *module_of(const char *path);
struct site *site_of(enum kind kind, uintptr_t return_address);

/* launches.c */

/* Tells whoever launched this process that the profiler has started in it. */
void launch_arrived(char *const *argv);

#endif
