/* A read goes straight into the result if that has the room which the source needs. Otherwise it
 * goes into scratch memory, and the result grows by what came. So a short input keeps little.
 *
 * A reader can be left in two ways besides returning. The thread is cancelled in a system call:
 * those are made within `cancellably`. Or the arena's out_of_memory handler does not return: the
 * arena is never called within `cancellably`, and a cleanup in it holds our loans. */
#include "arena/internal.h"
#include "base/bytes.h"
#include "io/buffer.h"
#include "io/source.h"
#include "io/tools.h"

#include <smartcopy/io.h>

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

/* Doubling without end would ask for far more address space than the input needs. */
#define GROWTH_MAX (256 * MIB)

/* What a reader holds only while it works. */
struct loans {
    int fd; /* that it opened, or -1 */
    char *scratch;
    size_t scratch_size;
};

struct reader {
    const char *path; /* or NULL, and `source.fd` is the caller's */
    size_t limit;
    struct source source;
    struct buffer buffer;
    size_t used;
    bool came_in_scratch;
    struct loans *loans;
    smartcopy_mark before; /* in the buffer's owner */
};

static bool give_up(int error)
{
    errno = error;
    return false;
}

static void return_loans(void *argument)
{
    struct loans *const loans = argument;
    if (loans->fd >= 0) {
        const int error = errno;
        int state; /* close is a cancellation point, at which the descriptor would be lost */
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
        close(loans->fd);
        pthread_setcancelstate(state, &state);
        errno = error;
    }
    smartcopy_io_free(loans->scratch);
    *loans = (struct loans){.fd = -1};
}

static void abandon(void *argument)
{
    struct reader *const reader = argument;
    const int error = errno;
    return_loans(reader->loans);
    smartcopy_arena *const arena = reader->buffer.owner;
    if (arena)
        smartcopy_arena_rewind(arena, reader->before);
    else if (reader->buffer.data)
        smartcopy_io_free(smartcopy_buffer_hand_over(&reader->buffer, reader->buffer.size));
    if (arena && reader->used >= MIB) /* or it would keep the memory of an endless input */
        smartcopy_arena_trim(arena);
    errno = error;
}

static ssize_t cancellably(ssize_t (*step)(struct reader *), struct reader *reader)
{
    volatile ssize_t result; /* pthread_cleanup_push may call setjmp */
    pthread_cleanup_push(abandon, reader);
    result = step(reader);
    pthread_cleanup_pop(0);
    return result;
}

static size_t capacity_of(const struct reader *reader)
{
    return reader->buffer.data ? reader->buffer.size - SMARTCOPY_IO_PADDING : 0;
}

static bool set_capacity(struct reader *reader, size_t capacity)
{
    return smartcopy_buffer_resize(&reader->buffer, reader->used, capacity + SMARTCOPY_IO_PADDING);
}

/* With one byte more, for the read that finds the end. */
static bool expect_bytes(struct reader *reader, uint64_t stated)
{
    const size_t capacity = (size_t)(stated < reader->limit ? stated : reader->limit) + 1;
    return !stated || capacity <= capacity_of(reader) || set_capacity(reader, capacity);
}

/* If the handler does not return, the arena's next rewind or reset returns the loans. A regular
 * file gets its room before it is opened, so that it leaves none waiting. */
static bool prepare_for_handler(struct reader *reader)
{
    smartcopy_arena *const arena = reader->buffer.owner;
    struct loans *const loans = SMARTCOPY_ARENA_NEW(arena, struct loans);
    if (!loans)
        return false;
    *loans = *reader->loans;
    reader->loans = loans;
    if (smartcopy_arena_add_cleanup(arena, return_loans, loans) != 0)
        return false;
    struct stat status;
    return !reader->path || stat(reader->path, &status) != 0 ||
           expect_bytes(reader, smartcopy_source_stated_size(&status, 0));
}

/* 0, or -1 with errno. */
static ssize_t open_source(struct reader *reader)
{
    int fd = reader->source.fd;
    if (reader->path) {
        do
            fd = open(reader->path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
        while (fd < 0 && errno == EINTR);
        if (fd < 0)
            return -1;
        reader->loans->fd = fd;
    }
    if (!smartcopy_source_inspect(&reader->source, fd, reader->path != NULL))
        return -1;
    reader->buffer.file_offset = (uint64_t)reader->source.start;
    if (reader->path && !reader->source.stated)
        reader->limit = SMARTCOPY_IO_UNSIZED_MAX;
    if (!smartcopy_source_exceeds(&reader->source, reader->limit))
        return 0;
    errno = EFBIG;
    return -1;
}

static char *scratch_of_size(struct loans *loans, size_t size)
{
    if (loans->scratch_size < size) {
        smartcopy_io_free(loans->scratch);
        loans->scratch = smartcopy_io_alloc_direct(size);
        loans->scratch_size = size;
    }
    return loans->scratch;
}

/* As read. The bytes are at the end of the buffer, or in the scratch memory. */
static ssize_t read_more(struct reader *reader)
{
    struct source *const source = &reader->source;
    const size_t spare = capacity_of(reader) - reader->used;
    const size_t too_many = reader->limit + 1 - reader->used;
    const ssize_t count = smartcopy_source_next_count(source, spare, too_many);
    if (count < 0)
        return -1;
    reader->came_in_scratch = (size_t)count > spare || source->kind == SOURCE_DIRECT;
    char *const place = reader->came_in_scratch ? scratch_of_size(reader->loans, (size_t)count)
                                                : reader->buffer.data + reader->used;
    const ssize_t got = place ? smartcopy_source_read(source, place, (size_t)count) : -1;
    if (got < 0 && errno == EMSGSIZE && (size_t)count >= too_many)
        errno = EFBIG;
    return got;
}

static ssize_t read_more_or_anew(struct reader *reader)
{
    for (;;) {
        const ssize_t got = read_more(reader);
        if (got == 0 && smartcopy_source_restart(&reader->source, reader->used))
            reader->used = 0;
        else if (got >= 0 || errno != EINTR)
            return got;
    }
}

/* An arena gives a growing block room by itself, and its handler is to hear only of real needs. */
static bool grow_to(struct reader *reader, size_t needed)
{
    const size_t doubled =
        smaller(reader->used + smaller(reader->used, GROWTH_MAX), reader->limit + 1);
    return (!reader->buffer.owner && doubled > needed && set_capacity(reader, doubled)) ||
           set_capacity(reader, needed);
}

static bool append_scratch(struct reader *reader, size_t size)
{
    const size_t used = reader->used;
    if (used + size > capacity_of(reader) && !grow_to(reader, used + size))
        return false;
    smartcopy_checked_copy(reader->buffer.data + used, reader->loans->scratch, size);
    return true;
}

static bool read_to_end(struct reader *reader)
{
    smartcopy_arena *const arena = reader->buffer.owner;
    if ((arena && smartcopy_arena_has_handler(arena) && !prepare_for_handler(reader)) ||
        cancellably(open_source, reader) < 0 || !expect_bytes(reader, reader->source.stated))
        return false;
    for (ssize_t got; (got = cancellably(read_more_or_anew, reader)) != 0;) {
        if (got < 0)
            return false;
        if ((size_t)got > reader->limit - reader->used)
            return give_up(EFBIG);
        if (reader->came_in_scratch && !append_scratch(reader, (size_t)got))
            return false;
        reader->used += (size_t)got;
    }
    return_loans(reader->loans);
    if (capacity_of(reader) - reader->used > SMARTCOPY_IO_SLACK)
        (void)set_capacity(reader, reader->used);
    return reader->buffer.data || set_capacity(reader, 0);
}

static void *read_all(smartcopy_arena *arena, const char *path, int fd, size_t limit, size_t *size)
{
    struct loans loans = {.fd = -1};
    struct reader reader = {.path = path,
                            .limit = smaller(limit, PTRDIFF_MAX - 1),
                            .source.fd = fd,
                            .buffer.owner = arena,
                            .loans = &loans};
    if (arena)
        reader.before = smartcopy_arena_mark(arena);
    if (!read_to_end(&reader)) {
        abandon(&reader);
        return NULL;
    }
    smartcopy_checked_fill(reader.buffer.data + reader.used, 0, SMARTCOPY_IO_PADDING);
    if (size) {
        *size = reader.used;
        tell_tools(size, sizeof *size, ACCESS_DEFINED);
    }
    return smartcopy_buffer_hand_over(&reader.buffer, reader.used + SMARTCOPY_IO_PADDING);
}

void *smartcopy_read_file(const char *path, size_t *size)
{
    return read_all(NULL, path, -1, SIZE_MAX, size);
}

void *smartcopy_read_file_in(smartcopy_arena *arena, const char *path, size_t *size)
{
    return read_all(arena, path, -1, SIZE_MAX, size);
}

void *smartcopy_read_fd(int fd, size_t limit, size_t *size)
{
    return read_all(NULL, NULL, fd, limit, size);
}

void *smartcopy_read_fd_in(smartcopy_arena *arena, int fd, size_t limit, size_t *size)
{
    return read_all(arena, NULL, fd, limit, size);
}
