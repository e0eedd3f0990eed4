#include "preload/io/stream.h"

#include "preload/common/libc.h"
#include "preload/common/next.h"

#include <pthread.h>
#include <unistd.h>

#undef fread_unlocked

extern __attribute__((weak, visibility("default"))) void _IO_doallocbuf(FILE *stream);

/* pthread_cleanup_push would need glibc 2.34, libpthread or libgcc. These are what it once called;
 * an older glibc lacks them only in a program without libpthread. They also run on longjmp. */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*run)(void *), void *data);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);

DEFINE_NEXT(_pthread_cleanup_push);
DEFINE_NEXT(_pthread_cleanup_pop);
DEFINE_NEXT(fread_unlocked);
DEFINE_NEXT(read);

enum {
    FLAGS2_NO_CANCEL = 2, /* fopen's mode "c" */
    BLOCK_MIN = 128,      /* with a smaller buffer, glibc reads everything directly */
};

/* Nothing is pushed back, unwritten or wide, and the end has not been seen. */
static bool is_plainly_reading(const FILE *stream)
{
    return !stream->_IO_save_base && stream->_IO_write_ptr == stream->_IO_write_base &&
           stream->_mode <= 0 && !(stream->_flags & _IO_EOF_SEEN) &&
           !(stream->_flags2 & FLAGS2_NO_CANCEL);
}

/* Or a seek would take the buffer's old contents for the bytes before the offset. */
static void forget_buffer(FILE *stream)
{
    stream->_IO_read_base = stream->_IO_read_ptr = stream->_IO_read_end = stream->_IO_buf_base;
    stream->_IO_write_base = stream->_IO_write_ptr = stream->_IO_write_end = stream->_IO_buf_base;
}

/* One read from the descriptor, and the stream's record of it. 0 at the end or on an error. */
static size_t read_directly(char *data, size_t size, FILE *stream)
{
    forget_buffer(stream);
    const ssize_t result = may_steer(data, size, stream_offset(stream))
                               ? steer_read(stream->_fileno, data, size, CURRENT_OFFSET)
                               : NEXT(read)(stream->_fileno, data, size);
    if (result <= 0) {
        stream->_flags |= result ? _IO_ERR_SEEN : _IO_EOF_SEEN;
        return 0;
    }
    if (stream->_offset >= 0)
        stream->_offset += result;
    return (size_t)result;
}

/* Asks Linux for the same sizes as glibc would. */
static size_t read_unlocked(char *data, size_t size, FILE *stream)
{
    size_t done = 0;
    if (stream_reads_its_descriptor(stream) && is_plainly_reading(stream)) {
        _IO_doallocbuf(stream);
        const size_t block = (size_t)(stream->_IO_buf_end - stream->_IO_buf_base);
        done = NEXT(fread_unlocked)(data, 1, smaller(size, stream_buffered(stream)), stream);
        while (size - done >= block) {
            const size_t left = size - done, last_part = block < BLOCK_MIN ? 0 : left % block;
            const size_t got = read_directly(data + done, left - last_part, stream);
            if (!got)
                return done;
            done += got;
        }
    }
    return done + NEXT(fread_unlocked)(data + done, 1, size - done, stream);
}

static void unlock(void *stream)
{
    funlockfile(stream);
}

static size_t read_locked(char *data, size_t size, FILE *stream)
{
    struct _pthread_cleanup_buffer cleanup;
    const bool threaded = NEXT(_pthread_cleanup_push) && NEXT(_pthread_cleanup_pop);
    flockfile(stream);
    if (threaded)
        NEXT(_pthread_cleanup_push)(&cleanup, unlock, stream);
    const size_t done = read_unlocked(data, size, stream);
    if (threaded)
        NEXT(_pthread_cleanup_pop)(&cleanup, false);
    funlockfile(stream);
    return done;
}

size_t steer_fread(void *data, size_t size, size_t count, FILE *stream, bool locking)
{
    const size_t done = locking && !(stream->_flags & _IO_USER_LOCK)
                            ? read_locked(data, size * count, stream)
                            : read_unlocked(data, size * count, stream);
    return done / size;
}
