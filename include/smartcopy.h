/* smartcopy: memory copies and fills tuned to the CPU at load time. See smartcopy(3). */
#ifndef SMARTCOPY_H
#define SMARTCOPY_H

#include <stddef.h>
#include <sys/uio.h>

/* The static library and the amalgamation export nothing from the program that embeds them. */
#ifdef SMARTCOPY_EMBEDDED_
#define SMARTCOPY_API __attribute__((__visibility__("hidden")))
#else
#define SMARTCOPY_API __attribute__((__visibility__("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The three copies take any size and alignment, and the buffers may overlap in all three. They
 * touch no byte outside the buffers, and with n == 0 the pointers may be NULL. They cannot fail,
 * and are safe in threads, in signal handlers, after fork and before constructors have run.
 * smartcopy_mempcpy returns dst + n, the other two dst. */
SMARTCOPY_API void *smartcopy_memcpy(void *dst, const void *src, size_t n);
SMARTCOPY_API void *smartcopy_memmove(void *dst, const void *src, size_t n);
SMARTCOPY_API void *smartcopy_mempcpy(void *dst, const void *src, size_t n);

/* Sets `n` bytes to `byte`, as memset does, with the guarantees of the copies. Returns dst. */
SMARTCOPY_API void *smartcopy_memset(void *dst, int byte, size_t n);

/* Joins the pieces at dst, in order, and returns the sum of their sizes, or SIZE_MAX if that
 * overflows. If the sum is above `capacity`, what dst holds is unspecified: try again with more.
 * Any byte of dst[0..capacity) may be written, and no other; no piece may overlap that range. A
 * piece of size 0 may be NULL. It may load bytes past a piece's end, but never from another page.
 * Safe in threads and signal handlers. */
SMARTCOPY_API size_t smartcopy_gather(void *dst, size_t capacity, const struct iovec *pieces,
                                      size_t count);

/* As smartcopy_memmove, on up to `threads` threads, the caller's among them. 0 leaves the number to
 * us: within the affinity mask and the cgroup's quota, and no more than pays. The threads start in
 * the call, block every signal, and have ended when it returns. Returns dst, and cannot fail: where
 * no thread starts, or the buffers overlap, the caller does the work. Not for signal handlers. */
SMARTCOPY_API void *smartcopy_parallel_copy(void *dst, const void *src, size_t n, unsigned threads);

/* Says that all `n` bytes at `dst` are about to be overwritten, so that Linux can supply the absent
 * pages at once. Only advice: it changes no byte and not errno, and takes any range. Safe in
 * threads and signal handlers. It makes system calls: use it from about 1 MiB. */
SMARTCOPY_API void smartcopy_prefault(void *dst, size_t n);

/* Copies past the cache, for payloads of a few KiB that go into a ring far larger than it. Returns
 * dst. The buffers must not overlap. The calling thread sees the bytes at once; another thread or a
 * device may read them only after this thread has called smartcopy_stream_fence. */
SMARTCOPY_API void *smartcopy_stream(void *dst, const void *src, size_t n);
SMARTCOPY_API void smartcopy_stream_fence(void);

/* The functions below are thread-safe, and the strings that they return are static. */

/* The kernel in use: "sse2", "erms", "avx2", "avx2rtm", "evex", "avx512", or "libc" off x86-64.
 * Later releases may add more. */
SMARTCOPY_API const char *smartcopy_kernel_name(void);

/* The name of each kernel that this CPU can run, from index 0; NULL past the last. */
SMARTCOPY_API const char *smartcopy_kernel_list(size_t index);

/* That kernel's memmove, whichever is in use; NULL unless smartcopy_kernel_list gives the name. */
typedef void *smartcopy_copy_fn(void *dst, const void *src, size_t n);
SMARTCOPY_API smartcopy_copy_fn *smartcopy_kernel_find(const char *name);

/* The path that smartcopy_memcpy would take: "short", "forward", "backward", "lanes", "rep_movsb",
 * "prefetch", "stream", "none", or "libc" off x86-64; later releases may add more. Unless `reason`
 * is NULL, *reason is set to a sentence that says why. Neither buffer is touched. */
SMARTCOPY_API const char *smartcopy_explain(const void *dst, const void *src, size_t n,
                                            const char **reason);

#ifdef __cplusplus
}
#endif

/* The three copies and the fill are also macros. They inline a constant size of up to 256 bytes,
 * and keep the checks of _FORTIFY_SOURCE and the sanitizers. (smartcopy_memcpy)(...) is always a
 * plain call. */
#include <smartcopy/inline.h>

#endif
