#include "config.h"

#include "io/source.h"

#include "base/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* A device does not tell how long its records are. A packet from /dev/net/tun, with its headers, is
 * a little over 64 KiB at most. */
#define DEVICE_STEP (128 * KIB)

/* For a function with a buffer on its stack at a cancellation point. ASan does not see a thread's
 * cancellation skip the frame, and would take the poison that is left there for an error. */
#define CANCELLABLE __attribute__((no_sanitize("address")))

/* Whether a pipe holds packets is the writer's choice, which the reader cannot see. No packet is
 * cut by a read that has room for all that the pipe can hold. */
static size_t pipe_step(int fd)
{
    const int capacity = fcntl(fd, F_GETPIPE_SZ);
    return capacity > 0 ? (size_t)capacity : DEVICE_STEP;
}

static enum source_kind socket_kind(int fd)
{
    int type = SOCK_STREAM;
    (void)getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    return type == SOCK_STREAM      ? SOURCE_STREAM
           : type == SOCK_SEQPACKET ? SOURCE_PACKETS
                                    : SOURCE_DATAGRAMS;
}

static bool has_records(const struct source *source)
{
    return source->kind == SOURCE_DATAGRAMS || source->kind == SOURCE_PACKETS;
}

bool smartcopy_source_inspect(struct source *source)
{
    const int fd = source->fd;
    struct stat status;
    if (fstat(fd, &status) != 0)
        return false;
    source->step = 1;
    if (S_ISREG(status.st_mode) && status.st_size > source->position) {
        source->kind = SOURCE_FILE;
        source->expected = (uint64_t)(status.st_size - source->position);
        return true;
    }
    if (S_ISREG(status.st_mode)) {
        source->kind = SOURCE_GENERATED;
        source->step = PAGE_BYTES;
    } else if (S_ISSOCK(status.st_mode)) {
        source->kind = socket_kind(fd);
    } else {
        source->kind = SOURCE_STREAM;
        source->step = S_ISFIFO(status.st_mode) ? pipe_step(fd) : DEVICE_STEP;
    }
    /* A step's worth of data, and the step that finds the end. */
    source->expected = 2 * (uint64_t)larger(source->step, PAGE_BYTES);
    return true;
}

CANCELLABLE static bool has_byte_at(int fd, off_t offset)
{
    char byte;
    return pread(fd, &byte, 1, offset) == 1;
}

bool smartcopy_source_exceeds(const struct source *source, size_t limit)
{
    return source->kind == SOURCE_FILE && source->expected > larger(limit, PAGE_BYTES) &&
           has_byte_at(source->fd, source->position + (off_t)limit);
}

CANCELLABLE ssize_t smartcopy_source_room(const struct source *source)
{
    if (!has_records(source))
        return (ssize_t)source->step;
    /* With MSG_TRUNC the answer is the record's whole length. Where a protocol ignores or
     * refuses that flag, a record may be cut, and is then reported. */
    char byte;
    const ssize_t length = recv(source->fd, &byte, 1, MSG_PEEK | MSG_TRUNC);
    return length < 0 && errno != EOPNOTSUPP ? -1 : length > PAGE_BYTES ? length : PAGE_BYTES;
}

/* read gives 0 for an empty record too. A connection ends when it is shut down and drained.
 * Datagrams have no end, so an empty one stands for it, unless another is waiting. */
CANCELLABLE static bool records_have_ended(const struct source *source)
{
    char byte;
    if (source->kind == SOURCE_DATAGRAMS)
        return recv(source->fd, &byte, 1, MSG_PEEK | MSG_DONTWAIT) < 0;
    struct pollfd shut_down = {.fd = source->fd, .events = POLLRDHUP};
    int waiting = 0;
    return poll(&shut_down, 1, 0) > 0 && (ioctl(source->fd, FIONREAD, &waiting) != 0 || !waiting);
}

CANCELLABLE static ssize_t read_record(const struct source *source, void *buffer, size_t room)
{
    struct msghdr message = {.msg_iov = &(struct iovec){buffer, room}, .msg_iovlen = 1};
    const ssize_t got = recvmsg(source->fd, &message, 0);
    if (got >= 0 && message.msg_flags & MSG_TRUNC)
        errno = EMSGSIZE;
    else if (got == 0 && !records_have_ended(source))
        errno = EINTR;
    else
        return got;
    return -1;
}

ssize_t smartcopy_source_read(const struct source *source, void *buffer, size_t room)
{
    return has_records(source) ? read_record(source, buffer, room) : read(source->fd, buffer, room);
}

bool smartcopy_source_restart(struct source *source)
{
    if (source->kind != SOURCE_GENERATED || !has_byte_at(source->fd, source->position) ||
        lseek(source->fd, source->position, SEEK_SET) != source->position)
        return false;
    source->step *= 4;
    return true;
}
