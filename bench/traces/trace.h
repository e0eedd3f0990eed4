/* A trace is a file of consecutive copies that one process made, in this machine's byte order. */
#ifndef BENCH_TRACES_TRACE_H
#define BENCH_TRACES_TRACE_H

#include <stdint.h>

enum { TRACE_CALLS = 1 << 16, TRACE_LONGEST = 1 << 16 };

/* Addresses are kept modulo this. That keeps their alignment and distance, and a replay in L2. */
enum { TRACE_WINDOW = 1 << 15 };

struct traced_call {
    uint32_t size;
    uint16_t src, dst;
};

#endif
