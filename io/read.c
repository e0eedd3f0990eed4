#include "config.h"

#include "base/bytes.h"
#include "io/source.h"
#include "io/store.h"

#include <smartcopy/io.h>

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

/* Doubling without end would ask for far more address space than the input needs. */
#define GROWTH_MAX (256 * MIB)

struct reader {
    struct source source;
    struct store store;
    size_t limit;
    bool owns_fd;
};

static bool fail(int error)
{
    errno = error;
    return false;
}

/* Makes room for the next read, and returns how much to ask for, or -1. That is never more than
 * one byte past the limit: a read that gets so far fails the whole, so it may cut a record. */
static ssize_t next_count(struct reader *reader)
{
    struct store *const store = &reader->store;
    const ssize_t room = smartcopy_source_room(&reader->source);
    if (room < 0)
        return -1;
    const size_t used = store->used, most = reader->limit + 1 - used;
    const size_t needed = smaller((size_t)room, most);
    if (store->capacity - used < needed) {
        const size_t growth = larger(needed, smaller(used + PAGE_BYTES, GROWTH_MAX));
        if (!smartcopy_store_resize(store, used + smaller(growth, most)))
            return -1;
    }
    /* Whole steps, since some files and devices take only multiples of their record's size. */
    const size_t count = store->capacity - used;
    return (ssize_t)(count - (count > reader->source.step ? count % reader->source.step : 0));
}

static bool read_to_end(struct reader *reader)
{
    struct source *const source = &reader->source;
    struct store *const store = &reader->store;
    if (smartcopy_source_exceeds(source, reader->limit))
        return fail(EFBIG);
    /* The one byte more shows whether the input goes on. */
    const uint64_t expected = source->expected < reader->limit ? source->expected : reader->limit;
    if (!smartcopy_store_resize(store, (size_t)expected + 1))
        return false;

    for (bool one_full_read = false;;) {
        const ssize_t count = next_count(reader);
        const ssize_t got =
            count < 0 ? -1
                      : smartcopy_source_read(source, store->data + store->used, (size_t)count);
        if (got > 0) {
            one_full_read = store->used == 0 && got == count;
            store->used += (size_t)got;
            if (store->used > reader->limit)
                return fail(EFBIG);
        } else if (got == 0) {
            if (!one_full_read || !smartcopy_source_restart(source))
                return true;
            store->used = 0;
            one_full_read = false;
        } else if (errno == EMSGSIZE && count > 0 && store->used + (size_t)count > reader->limit) {
            return fail(EFBIG);
        } else if (errno != EINTR) {
            return false;
        }
    }
}

/* close is a cancellation point, at which the descriptor and the data would both be lost. */
static void close_if_owned(const struct reader *reader)
{
    if (!reader->owns_fd)
        return;
    const int error = errno;
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    close(reader->source.fd);
    pthread_setcancelstate(state, &state);
    errno = error;
}

static void abandon(void *argument)
{
    struct reader *const reader = argument;
    smartcopy_store_discard(&reader->store);
    close_if_owned(reader);
}

/* Abandons the reader on failure, and if the thread is cancelled. */
static bool read_or_abandon(struct reader *reader)
{
    volatile bool done; /* pthread_cleanup_push may call setjmp */
    pthread_cleanup_push(abandon, reader);
    done = smartcopy_source_inspect(&reader->source) && read_to_end(reader);
    pthread_cleanup_pop(!done);
    return done;
}

static void *read_all(smartcopy_arena *arena, int fd, bool owns_fd, size_t limit, size_t *size)
{
    const off_t position = owns_fd ? 0 : lseek(fd, 0, SEEK_CUR);
    struct reader reader = {.source = {.fd = fd, .position = position < 0 ? 0 : position},
                            .store.arena = arena,
                            .limit = smaller(limit, PTRDIFF_MAX - 1),
                            .owns_fd = owns_fd};
    reader.store.file_offset = (uint64_t)reader.source.position;
    if (!read_or_abandon(&reader))
        return NULL;
    close_if_owned(&reader);
    if (size)
        *size = reader.store.used;
    return smartcopy_store_finish(&reader.store);
}

static void *read_path(smartcopy_arena *arena, const char *path, size_t *size)
{
    int fd;
    do
        fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    while (fd < 0 && errno == EINTR);
    return fd < 0 ? NULL : read_all(arena, fd, true, SIZE_MAX, size);
}

void *smartcopy_read_file(const char *path, size_t *size)
{
    return read_path(NULL, path, size);
}

void *smartcopy_read_file_in(smartcopy_arena *arena, const char *path, size_t *size)
{
    return read_path(arena, path, size);
}

void *smartcopy_read_fd(int fd, size_t limit, size_t *size)
{
    return read_all(NULL, fd, false, limit, size);
}

void *smartcopy_read_fd_in(smartcopy_arena *arena, int fd, size_t limit, size_t *size)
{
    return read_all(arena, fd, false, limit, size);
}
