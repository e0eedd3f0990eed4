#include "preload/profile/count.h"

#include "preload/common/libc.h"
#include "preload/common/next.h"
#include "preload/profile/attach.h"
#include "preload/profile/sites.h"

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* /dev/null and /dev/zero, as st_rdev has them. Linux copies nothing for either. */
enum { DEVICE_NULL = 0x103, DEVICE_ZERO = 0x105 };

EARLY static void add_call(struct amount *amount, size_t size)
{
    ADD(amount->calls, 1);
    ADD(amount->bytes, size);
}

EARLY static void count_in_window(struct counts *counts, enum kind kind, size_t size,
                                  uintptr_t caller)
{
    add_call(&counts->in_window[kind], size);
    struct tally *const tally = own_tally();
    struct site *const site = tally ? site_of(tally, kind, caller) : NULL;
    if (site)
        add_call(&site->in_window, size);
}

EARLY static bool is_slow_distance(uintptr_t dst, uintptr_t src)
{
    return cliff_window_holds(distance_between(dst, src));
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
    if (!backward && own_glibc_uses_rep_movsb(size))
        count_in_window(counts, KIND_COPY, size, caller);
    else
        ADD(counts->spared_bytes, size);
}

/* The offset of the first byte. Negative if the bytes are not the page cache's, so that their place
 * in memory is unknown: pipes, sockets, terminals, and /proc, whose files claim to be empty. */
EARLY static off_t file_offset(const struct transfer *transfer, const struct stat *file)
{
    if (!S_ISBLK(file->st_mode) && !(S_ISREG(file->st_mode) && file->st_size > 0))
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
        const size_t size = smaller(piece->iov_len, left);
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
    struct stat file;
    file.st_mode = 0;
    raw_syscall(SYS_fstat, transfer->fd, (long)&file, 0, 0, 0, 0);
    if (S_ISCHR(file.st_mode) && (file.st_rdev == DEVICE_NULL || file.st_rdev == DEVICE_ZERO))
        return;
    const off_t offset = file_offset(transfer, &file);
    if (offset < 0) {
        ADD(counts->unjudged_bytes[transfer->kind], transfer->size);
        return;
    }
    ADD(counts->judged_bytes[transfer->kind], transfer->size);
    const size_t slow = bytes_in_window(transfer, (uintptr_t)offset);
    if (slow)
        count_in_window(counts, transfer->kind, slow, transfer->caller);
}

EARLY ssize_t count_plain(enum kind kind, int fd, const void *buffer, off_t offset, ssize_t result,
                          uintptr_t caller)
{
    const struct iovec piece = {(void *)buffer, (size_t)result};
    if (result > 0)
        count_transfer(&(struct transfer){kind, fd, &piece, 1, piece.iov_len, offset, 0, caller});
    return result;
}

EARLY ssize_t count_socket_call(enum kind kind, ssize_t result)
{
    struct counts *const counts = result > 0 ? own_counts() : NULL;
    if (counts) {
        add_call(&counts->total[kind], (size_t)result);
        ADD(counts->unjudged_bytes[kind], (size_t)result);
        ADD(counts->socket_call_bytes, (size_t)result);
    }
    return result;
}
