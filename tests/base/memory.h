/* What Linux says of this process's memory. */
#ifndef TESTS_BASE_MEMORY_H
#define TESTS_BASE_MEMORY_H

#include "base/bytes.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The bytes of the range's pages that are in memory. `start` is on a page. */
static inline size_t resident_bytes(void *start, size_t length)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t bytes = 0;
    unsigned char present;
    for (size_t at = 0; at < length; at += page)
        bytes += mincore((char *)start + at, page, &present) == 0 && present & 1 ? page : 0;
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

/* The size of the address space. */
static inline size_t mapped_bytes(void)
{
    char line[128] = "";
    FILE *const statm = fopen("/proc/self/statm", "re");
    if (!statm || !fgets(line, sizeof line, statm))
        abort();
    fclose(statm);
    return strtoul(line, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

static inline int lowest_free_fd(void)
{
    const int fd = memfd_create("probe", 0);
    close(fd);
    return fd;
}

#endif
