/* A descriptor that is being read to its end, and what it minds about the size of a read. Many
 * sources drop the part of a record that a read has no room for, and do not say so. */
#ifndef IO_SOURCE_H
#define IO_SOURCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum source_kind {
    SOURCE_FILE,      /* states its size; files grow and shrink, and those in /sys state any */
    SOURCE_GENERATED, /* a regular file that states none, as in /proc */
    SOURCE_STREAM,    /* a pipe, a device or a stream socket */
    SOURCE_DATAGRAMS,
    SOURCE_PACKETS, /* SOCK_SEQPACKET */
};

struct source {
    int fd;
    off_t position; /* where the reading began; 0 if it has no positions */
    enum source_kind kind;
    uint64_t expected; /* a guess at the bytes to come */
    size_t step;       /* the room in which a read loses nothing, unless each record has its own */
};

/* Given `fd` and `position`, fills in the rest. False, with errno, if `fd` is not open. */
bool smartcopy_source_inspect(struct source *source);

/* Whether it is known, without consuming any, that more than `limit` bytes are to come. */
bool smartcopy_source_exceeds(const struct source *source, size_t limit);

/* The room that the next read needs. On a socket of records it waits for the next, and can fail as
 * read does. */
ssize_t smartcopy_source_room(const struct source *source);

/* As read, but 0 is only ever the end. Fails with EMSGSIZE if a record was cut, and with EINTR
 * whenever it is to be called again. */
ssize_t smartcopy_source_read(const struct source *source, void *buffer, size_t room);

/* Some files in /proc/sys give what fits to the first read, and nothing to the next. Call this at
 * the end if one read gave all, and filled its room. True if the source has gone back to its
 * beginning, to be read again in larger steps. */
bool smartcopy_source_restart(struct source *source);

#endif
