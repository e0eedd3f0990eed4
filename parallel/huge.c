#include "parallel/huge.h"

#include "base/machine.h"
#include "base/pages.h"
#include "base/poison.h"
#include "base/prefault.h"

#include <smartcopy/io.h>

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>

/* From <linux/userfaultfd.h> and <linux/mempolicy.h>, which a build may lack or have too old. Each
 * request is an array of 64-bit words. */
#define USERFAULT_HANDSHAKE _IOWR(0xaa, 0x3f, uint64_t[3])
#define USERFAULT_REGISTER _IOWR(0xaa, 0, uint64_t[4])
#define USERFAULT_UNREGISTER _IOR(0xaa, 1, uint64_t[2])
#define USERFAULT_MOVE _IOWR(0xaa, 5, uint64_t[5])
enum {
    USERFAULT_UNPRIVILEGED = 1,
    USERFAULT_VERSION = 0xaa,
    USERFAULT_CAN_MOVE = 1 << 16,
    USERFAULT_ON_PROTECTED = 2, /* we protect no page, so faults go on as ever */
    POLICY_OF_ADDRESS = 2,
    POPULATE_READ = POPULATE_WRITE - 1,
};

/* From here up, even a move that fails slowly leaves us level with memcpy. Measured on Zen 3. */
enum { SUPPLY_MIN_BYTES = 24 << 20 };

/* Only /proc/self/smaps tells what a mapping has asked for, and to print it Linux walks every page
 * of the mappings below. Past these shares, that could cost more than huge pages save. */
enum { RESIDENT_BYTES_PER_BYTE = 32, BYTES_PER_MAPPING = 16 << 10 };

/* Of up to a huge page. */
static bool is_absent(char *start, size_t length)
{
    unsigned char present[HUGE_PAGE_BYTES / PAGE_BYTES], any = 0;
    if (mincore(start, length, present) != 0)
        return false;
    for (size_t i = 0; i < length / PAGE_BYTES; i++)
        any |= present[i];
    return !(any & 1);
}

static bool process_is_small_beside(size_t length)
{
    char *const statm = smartcopy_read_file("/proc/self/statm", NULL);
    const char *const resident = statm ? strchr(statm, ' ') : NULL;
    const bool small =
        resident && strtoul(resident, NULL, 10) / RESIDENT_BYTES_PER_BYTE <= length / PAGE_BYTES;
    smartcopy_io_free(statm);
    return small;
}

/* Whether the range lies in one private mapping that neither gets huge pages nor refuses them. */
static bool mapping_is_indifferent(uintptr_t start, size_t length)
{
    FILE *const smaps = fopen("/proc/self/smaps", "re");
    if (!smaps)
        return false;
    char *line = NULL;
    size_t capacity = 0, mappings = 0;
    bool found = false, indifferent = false;
    while (getline(&line, &capacity, smaps) > 0) {
        char *rest;
        const uintptr_t from = strtoul(line, &rest, 16);
        if (*rest == '-') {
            if (from > start || ++mappings > length / BYTES_PER_MAPPING)
                break;
            found =
                strtoul(rest + 1, &rest, 16) >= start + length && strstr(rest, " rw-p ") == rest;
        } else if (found && strstr(line, "THPeligible:") && strchr(line, '1')) {
            break;
        } else if (found && strstr(line, "VmFlags:")) {
            indifferent = !strstr(line, " nh");
            break;
        }
    }
    free(line);
    fclose(smaps);
    return indifferent;
}

/* The nursery follows the thread's NUMA policy, but could not follow one from mbind. */
static bool has_own_policy(const char *address)
{
    int policy = 0;
    raw_syscall(SYS_get_mempolicy, (long)&policy, 0, 0, (long)address, POLICY_OF_ADDRESS, 0);
    return policy != 0;
}

/* Sandboxes frown on userfaultfd, and valgrind does not know it. */
static bool calls_are_watched(void)
{
    return smartcopy_heap_checked() || prctl(PR_GET_SECCOMP, 0, 0, 0, 0) > 0;
}

/* The page before the range is faulted in, since the pieces of a mapping join again only if it had
 * a page before it was split. */
void smartcopy_huge_plan(struct huge_supply *supply, char *dst, size_t n)
{
    const size_t head = 1 + padding_to((uintptr_t)dst + 1, HUGE_PAGE_BYTES);
    char *const start = dst + head;
    const size_t length = (n - head) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    if (n >= SUPPLY_MIN_BYTES && page_bytes() == PAGE_BYTES &&
        is_absent(start + length - HUGE_PAGE_BYTES, HUGE_PAGE_BYTES) && !calls_are_watched() &&
        !has_own_policy(start) && process_is_small_beside(n) &&
        mapping_is_indifferent((uintptr_t)start - PAGE_BYTES, PAGE_BYTES + length) &&
        madvise(start - PAGE_BYTES, PAGE_BYTES, POPULATE_WRITE) == 0) {
        supply->start = start;
        supply->length = length;
    }
}

static bool ask_userfault(int fd, unsigned request, uint64_t *words)
{
    return raw_syscall(SYS_ioctl, fd, (long)request, (long)words, 0, 0, 0) == 0;
}

void smartcopy_huge_open(struct huge_supply *supply, unsigned threads)
{
    if (!supply->length || supply->failed)
        return;
    const int fd =
        (int)raw_syscall(SYS_userfaultfd, O_CLOEXEC | USERFAULT_UNPRIVILEGED, 0, 0, 0, 0, 0);
    uint64_t handshake[3] = {USERFAULT_VERSION, USERFAULT_CAN_MOVE};
    uint64_t range[4] = {(uintptr_t)supply->start, supply->length, USERFAULT_ON_PROTECTED};
    supply->fd = fd;
    supply->nursery_length = (size_t)threads * HUGE_PAGE_BYTES;
    if (fd >= 0 && ask_userfault(fd, USERFAULT_HANDSHAKE, handshake) &&
        ask_userfault(fd, USERFAULT_REGISTER, range))
        supply->nursery = smartcopy_pages_map(supply->nursery_length);
    if (supply->nursery)
        smartcopy_pages_advise(supply->nursery, supply->nursery_length, MADV_HUGEPAGE);
    supply->open = supply->nursery != NULL;
    if (fd >= 0 && !supply->open)
        raw_syscall(SYS_close, fd, 0, 0, 0, 0, 0);
}

/* Closing alone would not do while a child of fork holds the descriptor. */
void smartcopy_huge_close(struct huge_supply *supply)
{
    if (!supply->open)
        return;
    uint64_t range[2] = {(uintptr_t)supply->start, supply->length};
    ask_userfault(supply->fd, USERFAULT_UNREGISTER, range);
    raw_syscall(SYS_close, supply->fd, 0, 0, 0, 0, 0);
    smartcopy_pages_unmap(supply->nursery, supply->nursery_length);
    supply->nursery = NULL;
    supply->open = false;
}

/* Whether a fault on the first page brings the last with it. */
static bool faults_as_one(char *page, int advice)
{
    return madvise(page, PAGE_BYTES, advice) == 0 &&
           !is_absent(page + HUGE_PAGE_BYTES - PAGE_BYTES, PAGE_BYTES);
}

/* Where freed pages have left their page table behind, Linux splits the huge page and moves the
 * pieces one by one, which is slower than faults. That shows only afterwards: the nursery is then
 * left with a table too. */
bool smartcopy_huge_take(struct huge_supply *supply, unsigned seat, char *page)
{
    if (!supply->open || supply->failed)
        return false;
    const size_t offset = (uintptr_t)page - (uintptr_t)supply->start;
    if (offset >= supply->length || offset % HUGE_PAGE_BYTES || !is_absent(page, HUGE_PAGE_BYTES))
        return false;
    char *const fresh = supply->nursery + (size_t)seat * HUGE_PAGE_BYTES;
    uint64_t move[5] = {(uintptr_t)page, (uintptr_t)fresh, HUGE_PAGE_BYTES};
    const bool moved_whole = faults_as_one(fresh, POPULATE_WRITE) &&
                             ask_userfault(supply->fd, USERFAULT_MOVE, move) &&
                             faults_as_one(fresh, POPULATE_READ);
    if (!smartcopy_pages_advise(fresh, HUGE_PAGE_BYTES, MADV_DONTNEED) || !moved_whole)
        supply->failed = true;
    return moved_whole;
}
