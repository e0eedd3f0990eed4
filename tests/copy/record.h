/* A CPU that answers CPUID from a list. */
#ifndef TESTS_COPY_RECORD_H
#define TESTS_COPY_RECORD_H

#include "cpudetect/cpu.h"

enum { MAX_LEAVES = 400 };

struct record {
    size_t count;
    struct leaf {
        uint32_t leaf, subleaf;
        struct cpuid registers;
    } leaves[MAX_LEAVES];
};

static inline struct cpuid replay(const void *source, uint32_t leaf, uint32_t subleaf)
{
    const struct record *const record = source;
    for (size_t i = 0; i < record->count; i++)
        if (record->leaves[i].leaf == leaf && record->leaves[i].subleaf == subleaf)
            return record->leaves[i].registers;
    return (struct cpuid){0, 0, 0, 0};
}

static inline struct cpu decode(const struct record *record, uint64_t xcr0)
{
    struct cpu cpu;
    smartcopy_cpu_decode(&cpu, replay, record, xcr0);
    smartcopy_cpu_decode_caches(&cpu, replay, record);
    return cpu;
}

#endif
