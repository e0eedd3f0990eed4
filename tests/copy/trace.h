/* Single-steps one copy with the trap flag, and tells what it executed. Works natively and under
 * qemu; valgrind ignores the flag, and then `steps` is 0. */
#ifndef TESTS_COPY_TRACE_H
#define TESTS_COPY_TRACE_H

#include <smartcopy.h>
#include <stdbool.h>

struct trace {
    size_t steps;
    bool rep_movsb, rep_stosb; /* tracing stops at the first */
    bool called_linux, vzeroupper;
    bool prefetched, streamed;
    bool unfenced; /* no sfence followed the last non-temporal store */
    bool looped;   /* a plain loop ran */
    bool laned;
    bool backward; /* and it went down */
    bool vex, evex, zmm;
};

/* If set, runs between instructions, as another thread might. */
extern void (*trace_between)(size_t steps);

/* If set, xtest answers that a transaction is running. */
extern bool trace_in_transaction;

struct trace trace_copy(smartcopy_copy_fn *copy, void *dst, const void *src, size_t n);

/* Lets the avx2rtm kernel run on any CPU with AVX2, at a signal for each call, until the test ends.
 * Weak, since trace.c is linked only where there are kernels. */
__attribute__((weak)) void emulate_xtest(void);

#endif
