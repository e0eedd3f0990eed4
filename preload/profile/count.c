#include "preload/profile/shim.h"

#include "cpudetect/cliff.h"
#include "ifunc/plan.h"
#include "preload/profile/count.h"
#include "preload/profile/sites.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ADD(counter, value) __atomic_fetch_add(&(counter), value, __ATOMIC_RELAXED)

/* NULL under musl, whose copies and streams work otherwise. */
extern const char *gnu_get_libc_version(void) __attribute__((weak));

static struct tally *tally;
static bool constructed;
static struct counts before_constructor;

static struct tally *map_tally(const char *path)
{
    const int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (fd < 0)
        return NULL;
    struct tally *mapped = MAP_FAILED;
    if (lseek(fd, 0, SEEK_END) == sizeof *mapped)
        mapped = mmap(NULL, sizeof *mapped, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (mapped == MAP_FAILED)
        return NULL;
    if (mapped->magic == TALLY_MAGIC)
        return mapped;
    munmap(mapped, sizeof *mapped);
    return NULL;
}

__attribute__((constructor)) static void attach(void)
{
    const int saved_errno = errno;
    const char *const path = gnu_get_libc_version ? secure_getenv(TALLY_VARIABLE) : NULL;
    struct tally *const mapped = path ? map_tally(path) : NULL;
    if (mapped) {
        sites_start(mapped);
        __atomic_store_n(&tally, mapped, __ATOMIC_RELEASE);
        counts_add(&mapped->shards[0], &before_constructor);
    }
    __atomic_store_n(&constructed, true, __ATOMIC_RELAXED);
    errno = saved_errno;
}

/* NULL when nobody wants the counts. */
EARLY static struct counts *own_counts(void)
{
    struct tally *const shared = __atomic_load_n(&tally, __ATOMIC_ACQUIRE);
    if (!shared)
        return __atomic_load_n(&constructed, __ATOMIC_RELAXED) ? NULL : &before_constructor;
    if (__atomic_load_n(&shared->stopped, __ATOMIC_RELAXED))
        return NULL;
    const int saved_errno = errno;
    const unsigned cpu = (unsigned)sched_getcpu();
    errno = saved_errno;
    return &shared->shards[cpu % TALLY_SHARDS];
}

EARLY static void add_call(struct amount *amount, size_t size)
{
    ADD(amount->calls, 1);
    ADD(amount->bytes, size);
}

EARLY static void count_in_window(struct counts *counts, enum kind kind, size_t size,
                                  uintptr_t caller)
{
    add_call(&counts->in_window[kind], size);
    struct site *const site = counts == &before_constructor ? NULL : site_of(tally, kind, caller);
    if (site)
        add_call(&site->in_window, size);
}

EARLY static bool is_slow_distance(uintptr_t dst, uintptr_t src)
{
    const size_t distance = (dst - src) % PAGE_BYTES;
    return distance >= CLIFF_MIN_DISTANCE && distance <= CLIFF_MAX_DISTANCE;
}

EARLY static size_t large_bin(size_t size)
{
    const size_t top_bit = 63 - (size_t)__builtin_clzl(size);
    const size_t step = (size >> (top_bit - OCTAVE_BITS)) % (1 << OCTAVE_BITS);
    return (top_bit - EXACT_SIZE_BITS) << OCTAVE_BITS | step;
}

EARLY static int alignment_class(uintptr_t address)
{
    return __builtin_ctzl(address | 1 << (ALIGNMENT_CLASSES - 1));
}

EARLY void count_copy(uintptr_t dst, uintptr_t src, size_t size, uintptr_t caller)
{
    struct counts *const counts = own_counts();
    if (!counts)
        return;
    if (size < EXACT_SIZES)
        ADD(counts->exact_sizes[size], 1);
    else
        add_call(&counts->large_sizes[large_bin(size)], size);

    const bool backward = dst - src < size; /* which glibc does with vectors */
    const bool overlap = backward || src - dst < size;
    ADD(counts->shapes[overlap][alignment_class(dst)][alignment_class(src)], 1);

    if (!is_slow_distance(dst, src))
        return;
    if (size >= CLIFF_GLIBC_MIN_COPY && size <= CLIFF_GLIBC_MAX_COPY && !backward)
        count_in_window(counts, KIND_COPY, size, caller);
    else
        ADD(counts->spared_bytes, size);
}

/* The offset of the first byte. Negative if the bytes are not the page cache's, so that their place
 * in the kernel is unknown: pipes, sockets, terminals, and /proc, whose files claim to be empty. */
EARLY static off_t file_offset(const struct transfer *transfer)
{
    struct stat file;
    file.st_mode = 0;
    raw_syscall(SYS_fstat, transfer->fd, (long)&file, 0, 0, 0, 0);
    if (!S_ISBLK(file.st_mode) && !(S_ISREG(file.st_mode) && file.st_size > 0))
        return -1;
    if (transfer->offset != AT_FILE_POSITION)
        return transfer->offset;
    /* Asked afterwards, because O_APPEND moves the position first. */
    const off_t position = raw_syscall(SYS_lseek, transfer->fd, 0, SEEK_CUR, 0, 0, 0);
    return position < 0 ? -1 : position - transfer->lag - (off_t)transfer->size;
}

EARLY static size_t bytes_in_window(const struct transfer *transfer, uintptr_t offset)
{
    size_t slow = 0, left = transfer->size;
    for (int i = 0; i < transfer->piece_count && left; i++) {
        const struct iovec *const piece = &transfer->pieces[i];
        const size_t size = piece->iov_len < left ? piece->iov_len : left;
        const uintptr_t buffer = (uintptr_t)piece->iov_base;
        if (transfer->kind == KIND_READ ? is_slow_distance(buffer, offset)
                                        : is_slow_distance(offset, buffer))
            slow += size;
        offset += size;
        left -= size;
    }
    return slow;
}

EARLY void count_transfer(const struct transfer *transfer)
{
    struct counts *const counts = own_counts();
    if (!counts)
        return;
    add_call(&counts->total[transfer->kind], transfer->size);
    const off_t offset = file_offset(transfer);
    if (offset < 0) {
        ADD(counts->unjudged_bytes[transfer->kind], transfer->size);
        return;
    }
    const size_t slow = bytes_in_window(transfer, (uintptr_t)offset);
    if (slow)
        count_in_window(counts, transfer->kind, slow, transfer->caller);
}
