/* What Linux says of this process's memory. */
#ifndef TESTS_BASE_MEMORY_H
#define TESTS_BASE_MEMORY_H

#include "base/bytes.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* Of the pages that the block lies in. */
static inline size_t resident_bytes(const void *block, size_t size)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), skipped = (uintptr_t)block % page;
    const size_t count = (skipped + size + page - 1) / page;
    unsigned char *const pages = malloc(count);
    size_t bytes = 0;
    if (pages && mincore((char *)block - skipped, skipped + size, pages) == 0)
        for (size_t i = 0; i < count; i++)
            bytes += pages[i] & 1 ? page : 0;
    free(pages);
    return bytes;
}

struct mapping {
    uintptr_t start, end;
    size_t huge_bytes;
    bool wants_huge_pages, refuses_huge_pages;
};

/* The entry of /proc/self/smaps that holds `address`; all zero if none does. */
static inline struct mapping mapping_at(const void *address)
{
    struct mapping found = {0};
    FILE *const smaps = fopen("/proc/self/smaps", "re");
    char line[512];
    while (smaps && fgets(line, sizeof line, smaps)) {
        char *rest;
        const uintptr_t start = strtoul(line, &rest, 16);
        if (*rest == '-') {
            const uintptr_t end = strtoul(rest + 1, NULL, 16);
            if (found.end)
                break;
            if (start <= (uintptr_t)address && (uintptr_t)address < end)
                found = (struct mapping){.start = start, .end = end};
        } else if (found.end && (strstr(line, "AnonHugePages:") || strstr(line, "PmdMapped:"))) {
            found.huge_bytes += strtoul(strchr(line, ':') + 1, NULL, 10) * KIB;
        } else if (found.end && strstr(line, "VmFlags:")) {
            found.wants_huge_pages = strstr(line, " hg");
            found.refuses_huge_pages = strstr(line, " nh");
        }
    }
    if (smaps)
        fclose(smaps);
    return found;
}

static inline size_t address_space_bytes(void)
{
    char line[128] = "";
    FILE *const statm = fopen("/proc/self/statm", "re");
    if (!statm || !fgets(line, sizeof line, statm))
        abort();
    fclose(statm);
    return strtoul(line, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

/* Lets the address space grow by `more`; or, with 0, by all that the hard limit allows. */
static inline void limit_growth(size_t more)
{
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    limit.rlim_cur = more ? address_space_bytes() + more : limit.rlim_max;
    setrlimit(RLIMIT_AS, &limit);
}

/* An inaccessible place on a huge page, where a mapping will have no neighbour to merge with. */
static inline char *lonely_place(size_t length)
{
    char *const area = mmap(NULL, length + 4 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return area + 1 + padding_to((uintptr_t)area + 1, HUGE_PAGE_BYTES);
}

static inline int lowest_free_fd(void)
{
    const int fd = memfd_create("probe", 0);
    close(fd);
    return fd;
}

#endif
