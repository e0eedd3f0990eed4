/* smartcopy_gather. A short piece costs less in bytes than in a call and a mispredicted branch. So
 * there is no call, and one class takes every size from 0 to 64: a piece under 32 bytes is moved as
 * if it had 32, and the next piece overwrites the excess.
 *
 *   Bytes         Moved as
 *   0 to 64       32 from each end; by memmove if that would leave the piece's page or the buffer
 *   65 to 128     64 from each end
 *   129 to 256    128 from each end
 *   257 to 512    256 from each end
 *   513 to 2048   a loop of aligned stores
 *   more          by memmove
 *
 * One body is compiled for each width of vector. */
#include "base/bytes.h"
#include "base/near.h"
#include "base/poison.h"
#include "ifunc/pieces.h"
#include "ifunc/x86/kernels.h"

enum {
    LEAST_MOVE = 32,
    SHORT_PIECE = 2 * LEAST_MOVE,
    LOOP_STEP = 128,
    LOOP_MAX = PLAN_MIN_THRESHOLD, /* beyond it the plan may know better than a plain loop */
    PIECES_AHEAD = 20,             /* of the prefetch; on Zen 4, 12 to 24 measured alike */
};

/* Inlined always, so that each width's target applies and `width` and `bytes` are constants. */
#define GATHER_STEP static inline __attribute__((always_inline))

#define USUALLY(condition) __builtin_expect(condition, true)

#define MOVE_VECTOR(width, to, from)                                                    \
    do {                                                                                \
        typedef char vector __attribute__((vector_size(width), aligned(1), may_alias)); \
        *(vector *)(to) = *(const vector *)(from);                                      \
    } while (0)

GATHER_STEP void move_vectors(char *to, const char *from, size_t bytes, size_t width)
{
    const size_t step = width < bytes ? width : bytes;
#pragma GCC unroll 16
    for (size_t at = 0; at < bytes; at += step) {
        if (step == 64)
            MOVE_VECTOR(64, to + at, from + at);
        else if (step == 32)
            MOVE_VECTOR(32, to + at, from + at);
        else
            MOVE_VECTOR(16, to + at, from + at);
    }
}

GATHER_STEP void move_both_ends(char *to, const char *from, size_t size, size_t bytes, size_t width)
{
    move_vectors(to, from, bytes, width);
    move_vectors(to + size - bytes, from + size - bytes, bytes, width);
}

GATHER_STEP void move_in_loop(char *to, const char *from, size_t size, size_t width)
{
    const size_t last = size - LOOP_STEP;
    move_vectors(to, from, width, width);
    size_t at = width - (uintptr_t)to % width;
    do {
        move_vectors(to + at, from + at, LOOP_STEP, width);
        at += LOOP_STEP;
        __asm__("" : "+r"(at)); /* or the compiler may make a call to memcpy of the loop */
    } while (at < last);
    move_vectors(to + last, from + last, LOOP_STEP, width);
}

/* An empty piece may point anywhere, so zeros stand in for it. In C this would be a branch. */
GATHER_STEP const char *readable_start(const char *start, size_t size)
{
    static const _Alignas(LEAST_MOVE) char zeros[LEAST_MOVE] = {0};
    __asm__("test %1, %1; cmovz {%2, %0|%0, %2}" : "+r"(start) : "r"(size), "r"(zeros) : "cc");
    return start;
}

GATHER_STEP void prefetch_end(const struct iovec *piece)
{
    __builtin_prefetch((const void *)((uintptr_t)piece->iov_base + piece->iov_len));
}

/* The caller's buffer. Its bounds are numbers, so that no capacity makes them wrong. */
struct output {
    char *top;
    uintptr_t end;
    uintptr_t roomy_below; /* while top is, any short piece fits with its excess */
};

/* Returns false if the piece does not fit. */
GATHER_STEP bool append_piece(struct output *out, const struct iovec *piece, bool looks_ahead,
                              size_t width)
{
    char *const to = out->top;
    const size_t size = piece->iov_len;
    const char *const from = readable_start(piece->iov_base, size);

    if (looks_ahead)
        __builtin_prefetch(piece[PIECES_AHEAD].iov_base);
    if (size <= SHORT_PIECE && USUALLY((uintptr_t)to < out->roomy_below) &&
        USUALLY(((uintptr_t)from + LEAST_MOVE) % PAGE_BYTES >= LEAST_MOVE)) {
        move_both_ends(to, from, larger(size, LEAST_MOVE), LEAST_MOVE, width);
        out->top += size;
        return true;
    }

    /* A long piece suggests more of them. Among short ones this would cost more than it gains. */
    if (looks_ahead)
        prefetch_end(&piece[PIECES_AHEAD]);
    if (!USUALLY(size <= out->end - (uintptr_t)to))
        return false;
    if (size > SHORT_PIECE && size <= 128)
        move_both_ends(to, from, size, 64, width);
    else if (size > 128 && size <= 256)
        move_both_ends(to, from, size, 128, width);
    else if (size > 256 && size <= 512)
        move_both_ends(to, from, size, 256, width);
    else if (USUALLY(size > 512 && size <= LOOP_MAX))
        move_in_loop(to, from, size, width);
    else
        (smartcopy_memmove)(to, from, size);
    out->top += size;
    return true;
}

GATHER_STEP size_t gather_by_width(char *dst, size_t capacity, const struct iovec *pieces,
                                   size_t count, size_t width)
{
    const uintptr_t end = (uintptr_t)dst + capacity;
    struct output out = {dst, end, end - smaller(capacity, SHORT_PIECE - 1)};

    const struct iovec *piece = pieces;
    if (count > PIECES_AHEAD)
        for (; piece != pieces + count - PIECES_AHEAD; piece++)
            if (!append_piece(&out, piece, true, width))
                return pieces_size(pieces, count);
    for (size_t left = smaller(count, PIECES_AHEAD); left; left--, piece++)
        if (!append_piece(&out, piece, false, width))
            return pieces_size(pieces, count);

    /* What lay behind the last piece may be a secret. With less room, no excess is left. */
    if (end - (uintptr_t)out.top >= LEAST_MOVE)
        move_vectors(out.top, readable_start(NULL, 0), LEAST_MOVE, width);
    return (uintptr_t)out.top - (uintptr_t)dst;
}

/* The version that does the work. It is NULL until the constructor has run, and for good under
 * valgrind or a sanitizer, which would report the excess. */
static NEAR_CODE __typeof__(&smartcopy_gather) gather_in_use;

/* After the plan is made. */
__attribute__((constructor(102))) static void choose_gather(void)
{
    if (!smartcopy_heap_checked())
        gather_in_use = KERNEL_PART(smartcopy_active_plan.kernel, gather);
}

/* The loader may have bound another version than the plan names. That one passes the call on. */
#define DEFINE_GATHER(name, width)                                                           \
    size_t smartcopy_##name##_gather(void *dst, size_t capacity, const struct iovec *pieces, \
                                     size_t count)                                           \
    {                                                                                        \
        if (USUALLY(gather_in_use == smartcopy_##name##_gather))                             \
            return gather_by_width(dst, capacity, pieces, count, width);                     \
        return gather_in_use ? gather_in_use(dst, capacity, pieces, count)                   \
                             : pieces_join(dst, capacity, pieces, count);                    \
    }
#define SHARE_GATHER(name, owner)                          \
    __typeof__(smartcopy_gather) smartcopy_##name##_gather \
        __attribute__((alias("smartcopy_" #owner "_gather")))

/* clang-format off */
DEFINE_GATHER(sse2, 16)
__attribute__((target("avx2"))) DEFINE_GATHER(avx2, 32)
__attribute__((target("avx512f"))) DEFINE_GATHER(avx512, 64)
SHARE_GATHER(erms, sse2);
SHARE_GATHER(evex, avx2);
SHARE_GATHER(avx2rtm, sse2); /* AVX code ends in vzeroupper, which aborts a transaction */
/* clang-format on */
