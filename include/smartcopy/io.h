/* File readers, and buffers placed so that Linux's own copy in read and write is fast. See
 * smartcopy-io(3). Every function is thread-safe. A failure returns NULL or -1, sets errno and
 * leaks nothing. */
#ifndef SMARTCOPY_IO_H
#define SMARTCOPY_IO_H

#include <smartcopy.h>
#include <smartcopy/arena.h>

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* The most that smartcopy_io_place skips. */
#define SMARTCOPY_IO_SLACK 576

/* The zero bytes after what a reader returns. They end a string, and a SIMD parser may load them.
 */
#define SMARTCOPY_IO_PADDING 64

/* The most that smartcopy_read_file takes from a source that states no size: 1 GiB. */
#define SMARTCOPY_IO_UNSIZED_MAX 0x40000000

#ifdef __cplusplus
extern "C" {
#endif

/* An uninitialised buffer whose first byte is to be read from, or written to, `file_offset`. It is
 * 64-byte aligned, and (buffer - file_offset) mod 4096 lies in 256..3840. Release it with
 * smartcopy_io_free. Fails with ENOMEM. */
SMARTCOPY_API void *smartcopy_io_alloc(size_t size, uint64_t file_offset);

/* The same, but aligned to a page, for O_DIRECT. */
SMARTCOPY_API void *smartcopy_io_alloc_direct(size_t size);

/* The first such place for `size` bytes in the `capacity` bytes at `storage`, which stay the
 * caller's and are not touched. A capacity of size + SMARTCOPY_IO_SLACK always has one; a smaller
 * one may fail with ENOBUFS. */
SMARTCOPY_API void *smartcopy_io_place(void *storage, size_t capacity, size_t size,
                                       uint64_t file_offset);

/* The same place in a block from `arena`, which owns it and, as ever, serves one thread at a time.
 * Takes up to SMARTCOPY_IO_SLACK bytes more than `size`. */
SMARTCOPY_API void *smartcopy_io_alloc_in(smartcopy_arena *arena, size_t size,
                                          uint64_t file_offset);

/* All of a file, whatever size it claims, followed by padding that *size does not count. `size` may
 * be NULL, and is set only on success. Release the result with smartcopy_io_free. Fails as open and
 * read do, with ENOMEM, with EFBIG past SMARTCOPY_IO_UNSIZED_MAX, or with EMSGSIZE if a record was
 * cut. A cancellation point, at which nothing leaks. */
SMARTCOPY_API void *smartcopy_read_file(const char *path, size_t *size);

/* The same from the position of `fd`, which stays open, to its end. It waits for that even if `fd`
 * is non-blocking. Fails with EFBIG if there are more than `limit` bytes; SIZE_MAX sets no limit.
 * A failure does not put back what it has read. */
SMARTCOPY_API void *smartcopy_read_fd(int fd, size_t limit, size_t *size);

/* The same two into a block of `arena`, which owns the result. A failure leaves no block there. */
SMARTCOPY_API void *smartcopy_read_file_in(smartcopy_arena *arena, const char *path, size_t *size);
SMARTCOPY_API void *smartcopy_read_fd_in(smartcopy_arena *arena, int fd, size_t limit,
                                         size_t *size);

/* As pread, but continued until `n` bytes or the end of the file. A regular file is read by up to
 * `threads` threads, as in smartcopy_parallel_copy. Returns the count, or -1 with the errno of the
 * earliest part that failed. The descriptor's position stays. Where the file keeps its size, no
 * byte past the count is written or made resident. A cancellation point. */
SMARTCOPY_API ssize_t smartcopy_parallel_read(int fd, void *dst, size_t n, uint64_t offset,
                                              unsigned threads);

/* Does nothing with NULL, and leaves errno as it was. */
SMARTCOPY_API void smartcopy_io_free(void *buffer);

#ifdef __cplusplus
}
#endif

#endif
