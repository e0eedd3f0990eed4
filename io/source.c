#include "io/source.h"

#include "base/machine.h"
#include "io/tools.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* For files in /proc/sys, Linux allocates and clears as much as each read asks for. */
    SHORT_STEP = 16 << 10,
    /* The most that a pipe holds without privilege, and sixteen times a network device's packet. */
    LONG_STEP = 1 << 20,
    /* The largest block of any Linux file system or disk. */
    DIRECT_ALIGN = 64 << 10,
};

static enum source_kind socket_kind(int fd)
{
    int type = SOCK_STREAM;
    socklen_t length = sizeof type;
    tell_tools(&length, sizeof length, ACCESS_DEFINED);
    (void)getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &length);
    return type == SOCK_STREAM      ? SOURCE_BYTES
           : type == SOCK_SEQPACKET ? SOURCE_PACKETS
                                    : SOURCE_DATAGRAMS;
}

static bool has_flag(int fd, int flag)
{
    const int flags = fcntl(fd, F_GETFL);
    return flags >= 0 && flags & flag;
}

/* A text file in /sys claims one page, whatever it holds. */
uint64_t smartcopy_source_stated_size(const struct stat *status, off_t start)
{
    if (!S_ISREG(status->st_mode) || status->st_size <= start ||
        (status->st_blocks == 0 && status->st_size == (off_t)page_bytes()))
        return 0;
    return (uint64_t)(status->st_size - start);
}

bool smartcopy_source_inspect(struct source *source, int fd, bool just_opened)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return false;
    const mode_t mode = status.st_mode;
    const off_t position = just_opened ? 0 : lseek(fd, 0, SEEK_CUR);
    *source = (struct source){.fd = fd, .start = position < 0 ? 0 : position, .step = LONG_STEP};
    source->stated = smartcopy_source_stated_size(&status, source->start);

    if ((S_ISREG(mode) || S_ISBLK(mode)) && !just_opened && has_flag(fd, O_DIRECT)) {
        source->kind = SOURCE_DIRECT;
    } else if (S_ISREG(mode)) {
        source->kind = source->stated ? SOURCE_BYTES : SOURCE_GENERATED;
        source->step = SHORT_STEP;
    } else if (S_ISSOCK(mode)) {
        source->kind = socket_kind(fd);
    } else if (S_ISFIFO(mode)) {
        /* No packet is cut by a read that has room for all that the pipe can hold. */
        const int capacity = fcntl(fd, F_GETPIPE_SZ);
        source->kind = SOURCE_PIPE;
        source->step = capacity > LONG_STEP ? (size_t)capacity : LONG_STEP;
    } else {
        source->kind = SOURCE_DEVICE;
    }
    return true;
}

CANCELLABLE static bool has_byte_at(int fd, off_t position)
{
    char probe;
    return pread(fd, &probe, 1, position) == 1;
}

bool smartcopy_source_exceeds(const struct source *source, size_t limit)
{
    return source->stated > limit &&
           (source->kind == SOURCE_DIRECT || has_byte_at(source->fd, source->start + (off_t)limit));
}

/* The events that came, or -1. */
CANCELLABLE static int await_events(int fd, short events, int milliseconds)
{
    struct pollfd wanted = {.fd = fd, .events = events};
    tell_tools(&wanted, sizeof wanted, ACCESS_DEFINED);
    return poll(&wanted, 1, milliseconds) < 0 ? -1 : wanted.revents;
}

typedef ssize_t attempt_fn(int fd, void *buffer, size_t count);

/* Repeats an attempt until it ends as it would on a blocking descriptor. On one that does block,
 * EAGAIN is the caller's own time-out. */
static ssize_t persist(attempt_fn *attempt, int fd, void *buffer, size_t count)
{
    for (int events = 0;;) {
        const ssize_t got = attempt(fd, buffer, count);
        if (got >= 0 || errno != EAGAIN || !has_flag(fd, O_NONBLOCK))
            return got;
        if (events & (POLLHUP | POLLRDHUP))
            return 0;
        if (events) /* Some devices are always reported ready: do not spin on those. */
            (void)poll(NULL, 0, 1);
        if ((events = await_events(fd, POLLIN | POLLRDHUP, -1)) < 0)
            return -1;
    }
}

/* With MSG_TRUNC the answer is the record's whole length. */
static ssize_t peek_record(int fd, void *buffer, size_t count)
{
    return recv(fd, buffer, count, MSG_PEEK | MSG_TRUNC);
}

/* Where a protocol ignores or refuses the peek, a record may be cut, and that is reported. */
CANCELLABLE static ssize_t count_for_record(const struct source *source)
{
    char probe;
    const ssize_t length = persist(peek_record, source->fd, &probe, 1);
    if (length < 0 && errno != EOPNOTSUPP)
        return -1;
    return length > (ssize_t)source->step ? length : (ssize_t)source->step;
}

ssize_t smartcopy_source_next_count(const struct source *source, size_t spare, size_t too_many)
{
    switch (source->kind) {
    case SOURCE_BYTES:
        return (ssize_t)smaller(spare ? spare : source->step, too_many);
    case SOURCE_PIPE:
        return (ssize_t)smaller(source->step, too_many);
    case SOURCE_DATAGRAMS:
    case SOURCE_PACKETS:
        return count_for_record(source);
    default:
        return (ssize_t)source->step;
    }
}

static ssize_t fail_to_read(int error)
{
    errno = error;
    return -1;
}

CANCELLABLE static ssize_t read_record(int fd, void *buffer, size_t count)
{
    struct msghdr message = {.msg_iov = &(struct iovec){buffer, count}, .msg_iovlen = 1};
    const ssize_t got = recvmsg(fd, &message, 0);
    return got >= 0 && message.msg_flags & MSG_TRUNC ? fail_to_read(EMSGSIZE) : got;
}

/* Datagrams have no end, so an empty one stands for it, unless another is waiting. */
static ssize_t read_datagram(int fd, void *buffer, size_t count)
{
    const ssize_t got = read_record(fd, buffer, count);
    const bool goes_on = got == 0 && recv(fd, buffer, 1, MSG_PEEK | MSG_DONTWAIT) >= 0;
    return goes_on ? fail_to_read(EINTR) : got;
}

/* An empty record reads as 0 too. A connection ends when it is shut down and drained. */
CANCELLABLE static ssize_t read_packet(int fd, void *buffer, size_t count)
{
    const ssize_t got = read_record(fd, buffer, count);
    int waiting = 0;
    const bool goes_on = got == 0 && (await_events(fd, POLLRDHUP, 0) <= 0 ||
                                      (ioctl(fd, FIONREAD, &waiting) == 0 && waiting));
    return goes_on ? fail_to_read(EINTR) : got;
}

/* That is how the master of a pseudo-terminal ends. */
static bool terminal_has_hung_up(int fd)
{
    const int events = await_events(fd, POLLIN, 0);
    return events > 0 && events & POLLHUP && isatty(fd);
}

/* A device does not tell whether it cut a record. One that fills so long a read either did, or is
 * like /dev/zero or a disk, and those can seek. */
static ssize_t read_device(int fd, void *buffer, size_t count)
{
    const ssize_t got = read(fd, buffer, count);
    if (got < 0 && errno == EIO)
        return terminal_has_hung_up(fd) ? 0 : fail_to_read(EIO);
    return got == (ssize_t)count && lseek(fd, 0, SEEK_CUR) < 0 ? fail_to_read(EMSGSIZE) : got;
}

/* Reads from the block boundary before the position. Turning O_DIRECT off for a while would be
 * simpler, but other threads and processes share the flag. */
static ssize_t read_direct(int fd, void *buffer, size_t count)
{
    const off_t position = lseek(fd, 0, SEEK_CUR);
    const ssize_t skipped = (ssize_t)(position % DIRECT_ALIGN);
    const ssize_t got = position < 0 ? -1 : pread(fd, buffer, count, position - skipped);
    if (got <= skipped)
        return got < 0 ? -1 : 0;
    if (skipped)
        smartcopy_checked_copy(buffer, (char *)buffer + skipped, (size_t)(got - skipped));
    return lseek(fd, got - skipped, SEEK_CUR) < 0 ? -1 : got - skipped;
}

static attempt_fn *attempt_for(enum source_kind kind)
{
    switch (kind) {
    case SOURCE_DIRECT:
        return read_direct;
    case SOURCE_DEVICE:
        return read_device;
    case SOURCE_DATAGRAMS:
        return read_datagram;
    case SOURCE_PACKETS:
        return read_packet;
    default:
        return read;
    }
}

ssize_t smartcopy_source_read(struct source *source, void *buffer, size_t count)
{
    const ssize_t got = persist(attempt_for(source->kind), source->fd, buffer, count);
    source->reads += got > 0;
    if (got < 0 && errno == EINVAL && source->kind == SOURCE_BYTES && source->stated) {
        source->kind = SOURCE_GENERATED; /* it states a size, and yet wants whole steps */
        return fail_to_read(EINTR);
    }
    return got;
}

bool smartcopy_source_restart(struct source *source, size_t total)
{
    if (source->kind != SOURCE_GENERATED || source->reads != 1 || total != source->step ||
        !has_byte_at(source->fd, source->start) ||
        lseek(source->fd, source->start, SEEK_SET) != source->start)
        return false;
    source->step *= 4;
    source->reads = 0;
    return true;
}
