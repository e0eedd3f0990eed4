/* MADV_HUGEPAGE would be the simple way, but it splits the mapping and outlives the block: the
 * program's own mremap then fails. MADV_COLLAPSE and MADV_POPULATE_WRITE leave no mark. */
#include "base/prefault.h"

#include "base/syscall.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/uio.h>

/* Linux's numbers, which older headers lack: from 5.14 and 6.1. */
enum { POPULATE_READ = 22, POPULATE_WRITE = 23, COLLAPSE = 25 };

/* The work goes in pieces of at most a huge page. */
enum { PIECE_PAGES = HUGE_PAGE_BYTES / PAGE_BYTES };

/* A collapse takes as long as populating about 190 small pages. Measured on Zen 3. */
enum { COLLAPSE_ABSENT_MIN = PIECE_PAGES / 2 };

static size_t page_bytes(void)
{
#ifdef __x86_64__
    return PAGE_BYTES;
#else
    return (size_t)sysconf(_SC_PAGESIZE);
#endif
}

static long advise(uintptr_t start, size_t length, int advice)
{
    return raw_syscall(SYS_madvise, (long)start, (long)length, advice, 0, 0, 0);
}

/* How many pages of a piece are not in memory, or -1 if not all of it is mapped. */
static long absent_pages(uintptr_t start, size_t length)
{
    uint64_t bytes[PIECE_PAGES / 8]; /* one for each page, whose low bit says "present" */
    const size_t pages = length / page_bytes(), last = (pages - 1) / 8;
    bytes[last] = 0;
    if (raw_syscall(SYS_mincore, (long)start, (long)length, (long)bytes, 0, 0, 0) != 0)
        return -1;
    const uint64_t low_bits = UINT64_MAX / 0xff;
    uint64_t present = 0;
    for (size_t i = 0; i <= last; i++) /* NOLINTNEXTLINE(clang-analyzer-*): Linux wrote them */
        present += (bytes[i] & low_bits) * low_bits >> 56; /* the top byte gets the sum of all */
    return (long)(pages - present);
}

/* As pread, on a file that is open only meanwhile. Should another thread put its own file on that
 * descriptor, this moves no offset and consumes no input. preadv takes its offset alike on every
 * CPU, as pread64 does not. */
static long read_at(const char *path, void *buffer, size_t size, long offset)
{
    const long fd = raw_syscall(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC, 0, 0, 0);
    if (fd < 0)
        return fd;
    const struct iovec all = {buffer, size};
    const long length = raw_syscall(SYS_preadv, fd, (long)&all, 1, offset, 0, 0);
    raw_syscall(SYS_close, fd, 0, 0, 0, 0, 0);
    return length;
}

/* The first letter of the choice in a file such as "always [madvise] never", or 0. */
static int choice_in(const char *path)
{
    char text[64];
    const long length = read_at(path, text, sizeof text, 0);
    for (long i = 1; i < length; i++)
        if (text[i - 1] == '[') /* NOLINT(clang-analyzer-*): Linux wrote it */
            return text[i];
    return 0;
}

/* MADV_COLLAPSE obeys the settings of the process and of the mapping, but not the system's. From
 * Linux 6.8 each size of huge page has one of its own, which may be "inherit". */
static bool huge_pages_are_on_request(void)
{
    int choice = choice_in("/sys/kernel/mm/transparent_hugepage/hugepages-2048kB/enabled");
    if (!choice || choice == 'i')
        choice = choice_in("/sys/kernel/mm/transparent_hugepage/enabled");
    return choice == 'm';
}

/* Huge pages in shared memory and files have other settings, which are off by default, and would be
 * a change that other processes see. Give it a page that is not yet written: once written, that of
 * a private mapping of a file looks anonymous. */
static bool is_anonymous(uintptr_t page)
{
    if (advise(page, PAGE_BYTES, POPULATE_READ) != 0)
        return false;
    const uint64_t file_or_shared = (uint64_t)1 << 61;
    uint64_t entry = file_or_shared;
    read_at("/proc/self/pagemap", &entry, sizeof entry, (long)(page / PAGE_BYTES * sizeof entry));
    return !(entry & file_or_shared);
}

/* What a call has learnt about huge pages. */
enum huge { HUGE_UNKNOWN, HUGE_ON_REQUEST, HUGE_REFUSED };

/* Supplies a piece that could be one huge page. False if there is no point in going on. */
static bool supply_whole_piece(uintptr_t start, enum huge *huge)
{
    /* MADV_COLLAPSE needs a page to start from. */
    if (advise(start, PAGE_BYTES, POPULATE_WRITE) != 0)
        return false;
    if (*huge == HUGE_UNKNOWN) {
        /* If that one fault brought all, the rest are best left to come as they are written: each
         * is then still in the cache from being cleared. */
        if (absent_pages(start, HUGE_PAGE_BYTES) == 0)
            return false;
        *huge = huge_pages_are_on_request() ? HUGE_ON_REQUEST : HUGE_REFUSED;
    }
    if (*huge == HUGE_ON_REQUEST && is_anonymous(start + PAGE_BYTES)) {
        const long result = advise(start, HUGE_PAGE_BYTES, COLLAPSE);
        if (result == 0)
            return true;
        if (result != -EAGAIN) /* A search that failed may have stalled: once is enough. */
            *huge = HUGE_REFUSED;
    }
    return advise(start, HUGE_PAGE_BYTES, POPULATE_WRITE) == 0;
}

bool smartcopy_pages_prefault(void *dst, size_t n)
{
    uintptr_t at = (uintptr_t)dst & -page_bytes(), end;
    if (!n || __builtin_add_overflow((uintptr_t)dst, n, &end))
        return false;
    end += padding_to(end, page_bytes());

    bool any_absent = false, go_on = true;
    enum huge huge = HUGE_UNKNOWN;
    for (size_t length; go_on && at < end; at += length) {
        const size_t to_boundary = HUGE_PAGE_BYTES - at % HUGE_PAGE_BYTES;
        length = end - at <= HUGE_PAGE_BYTES ? end - at : to_boundary;
        const bool whole = length == HUGE_PAGE_BYTES && to_boundary == HUGE_PAGE_BYTES;
        const long absent = absent_pages(at, length);
        any_absent |= absent > 0;
        if (absent <= 0)
            go_on = absent == 0;
        else if (whole && absent >= COLLAPSE_ABSENT_MIN)
            go_on = supply_whole_piece(at, &huge);
        else
            go_on = advise(at, length, POPULATE_WRITE) == 0;
    }
    return any_absent;
}

#ifdef __x86_64__
/* In ticks of the time-stamp counter. A load from any cache takes fewer, and a page fault several
 * times as many. Whatever else is as slow costs only a look at the pages. */
enum { FAULT_TICKS_MIN = 400 };

/* Writes back what is there. A load would map the huge zero page, which older Linux splits
 * into small pages when it is written. A whole aligned word, so that no thread sees half of one. */
static bool is_slow_to_touch(uintptr_t word)
{
    uint32_t before, after;
    __asm__ volatile("lfence; rdtsc; mov %%eax, %0; lfence; orq $0, (%2); lfence; rdtsc"
                     : "=&r"(before), "=&a"(after)
                     : "r"(word)
                     : "rdx", "cc", "memory");
    return after - before >= FAULT_TICKS_MIN;
}

/* Samples the middle of each MiB: malloc's own headers have touched the pages at the ends. */
void smartcopy_pages_prefault_if_slow(void *dst, size_t n)
{
    const uintptr_t start = (uintptr_t)dst, first = start + smaller(n, MIB) / 2;
    for (uintptr_t word = first + padding_to(first, 8); word - start + 8 <= n; word += MIB)
        if (is_slow_to_touch(word)) {
            smartcopy_pages_prefault(dst, n);
            return;
        }
}
#endif

bool smartcopy_pages_prefault_pays(void)
{
    enum { DISABLED_EVEN_ON_REQUEST = 1 };
    /* An empty range shows whether Linux knows the advice. */
    return huge_pages_are_on_request() && advise(0, 0, COLLAPSE) == 0 &&
           raw_syscall(SYS_prctl, PR_GET_THP_DISABLE, 0, 0, 0, 0, 0) != DISABLED_EVEN_ON_REQUEST;
}
