/* The bytes that a regular file says it has are shared out. Whatever else was asked for follows on
 * the caller's thread, since files grow and not every file tells its size. */
#include "base/poison.h"
#include "cpudetect/cliff.h"
#include "parallel/team.h"

#include <smartcopy/io.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* A read that steers lands this far past the file's page offset, and is then moved down. */
    STEERED_DISTANCE = 256,
    /* It goes in pieces that stay in L2 between the two steps. */
    STEERED_PIECE_BYTES = 128 << 10,
    /* Below this, asking about the file costs more than the cliff. */
    STEERED_MIN_BYTES = 16 << 10,
    /* The least that O_DIRECT's arguments are aligned to, and the largest block of any disk. */
    SECTOR_BYTES = 512,
    BLOCK_BYTES_MAX = 64 << 10,
};

struct parallel_read {
    int fd;
    char *dst;
    uint64_t offset;
    ssize_t (*attempt)(int fd, void *dst, size_t n, off_t position);

    /* The earliest place where a part met an error, or the end of the file if `error` is 0. */
    pthread_mutex_t lock;
    bool stopped;
    size_t stopped_at;
    int error;
};

/* As pread. The move writes only to pages that Linux has just written, so bad memory gives EFAULT
 * here too. What is too near the end of a page or of the range for that is read in place. */
static ssize_t pread_steered(int fd, void *place, size_t n, off_t position)
{
    char *const dst = place;
    const size_t shift = STEERED_DISTANCE - distance_between((uintptr_t)dst, (uint64_t)position);
    if (n <= shift || (uintptr_t)dst % PAGE_BYTES + shift >= PAGE_BYTES)
        return pread(fd, dst, smaller(n, shift), position);
    const ssize_t got = pread(fd, dst + shift, smaller(n - shift, STEERED_PIECE_BYTES), position);
    if (got > 0)
        smartcopy_checked_copy(dst, dst + shift, (size_t)got);
    return got;
}

/* As pread, for the end of a file that is open with O_DIRECT. Linux writes the last block whole,
 * and on some file systems faults in all that it was offered. */
static ssize_t pread_bounced(int fd, void *dst, size_t n, off_t position)
{
    char *volatile const block = smartcopy_io_alloc_direct(BLOCK_BYTES_MAX);
    if (!block)
        return -1;
    volatile ssize_t got; /* pthread_cleanup_push may call setjmp */
    pthread_cleanup_push(smartcopy_io_free, block);
    got = pread(fd, block, smaller(n, BLOCK_BYTES_MAX), position);
    if (got > 0)
        smartcopy_checked_copy(dst, block, (size_t)got);
    pthread_cleanup_pop(1);
    return got;
}

static bool stop_reading(struct parallel_read *job, size_t at, int error)
{
    pthread_mutex_lock(&job->lock);
    if (!job->stopped || at < job->stopped_at) {
        job->stopped = true;
        job->stopped_at = at;
        job->error = error;
    }
    pthread_mutex_unlock(&job->lock);
    return false;
}

static bool is_direct(int fd)
{
    const int flags = fcntl(fd, F_GETFL);
    return flags >= 0 && flags & O_DIRECT;
}

static bool read_range(struct parallel_read *job, size_t from, size_t to)
{
    for (size_t at = from;;) {
        const off_t position = (off_t)(job->offset + at);
        const ssize_t got = job->attempt(job->fd, job->dst + at, smaller(to - at, GIB), position);
        const int error = got < 0 ? errno : 0;
        if (got > 0 && (at += (size_t)got) == to)
            return true;
        /* O_DIRECT may refuse the odd position at which a short read has met the end. */
        if (got == 0 || (error == EINVAL && at > from && is_direct(job->fd)))
            return stop_reading(job, at, 0);
        if (got < 0 && error != EINTR)
            return stop_reading(job, at, error);
    }
}

static bool read_part(void *job, struct part part)
{
    return read_range(job, part.from, part.to);
}

/* Where the cliff is mild, data in the CPU's cache would lose by the move. */
static size_t least_to_steer(size_t distance)
{
    const bool mild = distance > cliff_steep_end(smartcopy_cpu_identify());
    return mild ? TEAM_MIN_BYTES : STEERED_MIN_BYTES;
}

/* Returns how many bytes it took on, and leaves `attempt` set for the rest. */
static size_t read_stated_bytes(struct parallel_read *job, size_t n, unsigned threads)
{
    const size_t distance = distance_between((uintptr_t)job->dst, job->offset);
    const bool on_cliff = cliff_window_holds(distance) && cpu_has_cliff(smartcopy_cpu_identify());
    const size_t least = on_cliff ? least_to_steer(distance) : TEAM_MIN_BYTES;
    const bool aligned = ((uintptr_t)job->dst | n | job->offset) % SECTOR_BYTES == 0;
    const int flags = n >= least || aligned ? fcntl(job->fd, F_GETFL) : 0;
    const bool direct = flags & O_DIRECT;
    struct stat status;
    if (flags < 0 || (n < least && !direct) || flags & (O_WRONLY | O_PATH) ||
        fstat(job->fd, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    const uint64_t end = (uint64_t)status.st_size, left = end > job->offset ? end - job->offset : 0;
    const size_t size = (size_t)(left >= n ? n : direct ? left - left % BLOCK_BYTES_MAX : left);
    if (size < least && !direct)
        return 0;

    job->attempt = on_cliff && !direct ? pread_steered : pread;
    if (size >= TEAM_MIN_BYTES) /* with O_DIRECT, each part must be as well aligned as the whole */
        smartcopy_team_run(&(struct task){read_part, job, job->dst, size, direct}, threads);
    else if (size)
        read_range(job, 0, size);
    job->attempt = direct ? pread_bounced : pread;
    return size;
}

ssize_t smartcopy_parallel_read(int fd, void *dst, size_t n, uint64_t offset, unsigned threads)
{
    if ((off_t)offset < 0 || (uint64_t)(off_t)offset != offset) {
        errno = EINVAL;
        return -1;
    }
    n = smaller(n, SSIZE_MAX);
    struct parallel_read job = {.fd = fd,
                                .dst = dst,
                                .offset = offset,
                                .attempt = pread,
                                .lock = PTHREAD_MUTEX_INITIALIZER};
    const size_t done = read_stated_bytes(&job, n, threads);
    if (!job.stopped && (done < n || n == 0))
        read_range(&job, done, n);
    if (!job.error)
        return (ssize_t)(job.stopped ? job.stopped_at : n);
    errno = job.error;
    return -1;
}
