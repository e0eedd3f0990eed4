/* A descriptor that is being read to its end, and what it minds about a read. Many sources drop the
 * part of a record that a read has no room for, and do not say so. Others refuse a read whose size
 * or alignment they do not like. */
#ifndef IO_SOURCE_H
#define IO_SOURCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

enum source_kind {
    SOURCE_BYTES,     /* takes any read: a file that states its size, or a stream socket */
    SOURCE_PIPE,      /* may hold packets, which is the writer's choice and cannot be seen */
    SOURCE_GENERATED, /* a regular file that states no size, as in /proc and /sys */
    SOURCE_DIRECT,    /* a file or a disk that is open with O_DIRECT */
    SOURCE_DEVICE,
    SOURCE_DATAGRAMS,
    SOURCE_PACKETS, /* SOCK_SEQPACKET */
};

struct source {
    int fd;
    enum source_kind kind;
    off_t start;     /* the position where the reading began; 0 if it has no positions */
    uint64_t stated; /* the bytes to come by its own account, or 0. Files grow and shrink */
    size_t step;     /* a size of read that it takes, and in which it loses nothing */
    uint64_t reads;  /* that gave bytes */
};

/* What `stated` would be for such a file, read from `start`. */
uint64_t smartcopy_source_stated_size(const struct stat *status, off_t start);

/* `just_opened` spares asking for the position and the flags. False with errno on failure. */
bool smartcopy_source_inspect(struct source *source, int fd, bool just_opened);

/* Whether it is known, without consuming any, that more than `limit` bytes are to come. */
bool smartcopy_source_exceeds(const struct source *source, size_t limit);

/* How much the next read must ask for, given the `spare` room at hand, and that `too_many` bytes
 * fail the whole. On a socket of records it waits for the next, and can fail as read does. */
ssize_t smartcopy_source_next_count(const struct source *source, size_t spare, size_t too_many);

/* As read, but it waits even on a non-blocking descriptor, and 0 is only ever the end. EINTR
 * means: ask for the count again, and go on. EMSGSIZE means that a record was cut. SOURCE_DIRECT
 * needs a buffer that is aligned to a page. */
ssize_t smartcopy_source_read(struct source *source, void *buffer, size_t count);

/* Some files in /proc/sys give what fits to the first read, and nothing to the next. Call this at
 * the end, with the bytes that came. True if the source has gone back to its beginning, to be read
 * again in larger steps. */
bool smartcopy_source_restart(struct source *source, size_t total);

#endif
