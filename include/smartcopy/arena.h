/* A bump allocator with nested scopes. See smartcopy-arena(3).
 *
 * An arena has one owner at a time and takes no locks. It owns every block that it returns, until
 * a rewind, a reset or its destruction. A call that fails returns NULL (or -1), sets errno to
 * ENOMEM or, for an alignment that is not a power of two, EINVAL, and leaves the arena and its
 * blocks as they were. Names that end in an underscore are private. */
#ifndef SMARTCOPY_ARENA_H
#define SMARTCOPY_ARENA_H

#include <smartcopy.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#if __cplusplus >= 201103L
extern "C++" {
#include <type_traits>
}
#endif
extern "C" {
#endif

/* The library exports a copy of each public inline function, for bindings and function pointers. */
#define SMARTCOPY_ARENA_HELPER_ extern __inline__ __attribute__((__gnu_inline__, __always_inline__))
#ifndef SMARTCOPY_ARENA_INLINE_
#define SMARTCOPY_ARENA_INLINE_ SMARTCOPY_API SMARTCOPY_ARENA_HELPER_
/* One whose address is taken: the caller's own copy reads a thread's variable without a call. */
#define SMARTCOPY_ARENA_LOCAL_ static __inline__ __attribute__((__unused__))
#endif

/* All zero is an empty arena. It may be moved by value, even into one of its own blocks. */
typedef struct smartcopy_arena {
    /* The free bytes of the current chunk; bottom_ is a multiple of 16 or equals top_. The type is
     * one that neither a pointer nor a uint64_t nor a size_t aliases on 64-bit Linux, so that top_
     * stays in a register while the caller stores those. */
    unsigned long long top_, bottom_;
    unsigned long long private_[30];
} smartcopy_arena;

/* clang-format off */
#define SMARTCOPY_ARENA_INIT {0, 0, {0}}
#define SMARTCOPY_BUFFER_INIT {NULL, 0, 0, 0}
/* clang-format on */

/* Zero in any field asks for its default. */
typedef struct smartcopy_arena_options {
    void *buffer; /* used first; must outlive smartcopy_arena_destroy */
    size_t buffer_size;
    size_t first_chunk; /* 4 KiB; each further chunk is twice the last, up to max_chunk */
    size_t max_chunk;   /* 1 MiB; or, with no backing allocator or limit, an eighth of the arena */
    size_t limit;       /* on smartcopy_arena_bytes_held */
    /* The backing allocator, in place of malloc, mappings and the cache. `release` may be NULL. */
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *chunk, size_t size);
    /* Called before each ENOMEM. Returns nonzero to try again; need not return. */
    int (*out_of_memory)(void *context, smartcopy_arena *arena, size_t size);
    void *context;
    size_t flags;
    size_t reserved_[6];
} smartcopy_arena_options;

#define SMARTCOPY_ARENA_NO_HEAP 1U /* a flag: never call the backing allocator */

/* Makes *arena an empty arena with a copy of the options, which may be NULL. Allocates nothing.
 * Returns 0, or -1 with EINVAL if the options contradict each other or are unknown. */
SMARTCOPY_API int smartcopy_arena_init(smartcopy_arena *arena,
                                       const smartcopy_arena_options *options);

/* Frees every block and keeps chunks for reuse: at most 3 times the most ever used, and 4 MiB. */
SMARTCOPY_API void smartcopy_arena_reset(smartcopy_arena *arena);

/* Frees the chunks that hold no block. They do not go to the cache. */
SMARTCOPY_API void smartcopy_arena_trim(smartcopy_arena *arena);

/* Frees every block, lets go of the caller's buffer, and gives the chunks to the backing allocator
 * or, without one, to the cache. The arena may be used again. */
SMARTCOPY_API void smartcopy_arena_destroy(smartcopy_arena *arena);

/* Held: taken from the backing allocator. Used: by blocks, their padding and room, and cleanups. */
SMARTCOPY_API size_t smartcopy_arena_bytes_held(const smartcopy_arena *arena);
SMARTCOPY_API size_t smartcopy_arena_bytes_used(const smartcopy_arena *arena);

/* ---- The process's cache of chunks. Both functions are thread-safe ---- */

/* Sets the most bytes that it may hold, and returns the bound before. That is 64 MiB at first, or
 * what SMARTCOPY_ARENA_CACHE says. Lowering it empties the cache; 0 turns the cache off. */
SMARTCOPY_API size_t smartcopy_arena_cache_limit(size_t limit);

/* Frees all that it holds, and returns how many bytes that was. */
SMARTCOPY_API size_t smartcopy_arena_cache_release(void);

/* ---- Blocks ---- */

/* An uninitialised block. Any size is safe; 0 gives a pointer that is not NULL. */
SMARTCOPY_ARENA_INLINE_ void *smartcopy_arena_alloc(smartcopy_arena *arena, size_t size,
                                                    size_t align);
SMARTCOPY_ARENA_INLINE_ void *smartcopy_arena_calloc(smartcopy_arena *arena, size_t count,
                                                     size_t size, size_t align);
SMARTCOPY_ARENA_INLINE_ void *smartcopy_arena_memdup(smartcopy_arena *arena, const void *src,
                                                     size_t size, size_t align);

/* Returns the block at its new size, perhaps elsewhere; `block` may be NULL. The old address is
 * then dead, unless the block is older than a mark: a rewind finds that one where it was, at its
 * old size. Growing is linear in total, whatever comes between the steps. */
SMARTCOPY_API void *smartcopy_arena_realloc(smartcopy_arena *arena, void *block, size_t old_size,
                                            size_t new_size, size_t align);

/* An uninitialised T; `count` of them; a T with `count` elements in its flexible array `member`.
 * In C++ they warn of a T that needs a constructor: arena.hpp has create<T> for that. */
#define SMARTCOPY_ARENA_NEW(arena, T) SMARTCOPY_ARENA_NEW_(arena, T, sizeof(T))
#define SMARTCOPY_ARENA_NEW_ARRAY(arena, T, count) \
    SMARTCOPY_ARENA_NEW_(arena, T, smartcopy_arena_size_(0, count, sizeof(T)))
#define SMARTCOPY_ARENA_NEW_FLEX(arena, T, member, count) \
    SMARTCOPY_ARENA_NEW_(                                 \
        arena, T, smartcopy_arena_size_(sizeof(T), count, sizeof(SMARTCOPY_NULL_(T)->member[0])))

/* ---- Strings: each result ends in a NUL ---- */

SMARTCOPY_ARENA_INLINE_ char *smartcopy_arena_strdup(smartcopy_arena *arena, const char *text);

/* Copies exactly `length` bytes, whether or not a NUL is among them. */
SMARTCOPY_ARENA_INLINE_ char *smartcopy_arena_strdup_len(smartcopy_arena *arena, const char *text,
                                                         size_t length);

/* These also fail where vsnprintf does, with its errno. */
SMARTCOPY_API char *smartcopy_arena_printf(smartcopy_arena *arena, const char *format, ...)
    __attribute__((__format__(__printf__, 2, 3)));
SMARTCOPY_API char *smartcopy_arena_vprintf(smartcopy_arena *arena, const char *format,
                                            va_list arguments)
    __attribute__((__format__(__printf__, 2, 0)));

/* ---- Growable buffers: linear in total, however many grow at once ---- */

typedef struct smartcopy_buffer {
    void *data;      /* moves as the buffer grows */
    size_t size;     /* in bytes; the caller may lower it */
    size_t capacity; /* in bytes */
    size_t align;    /* of data; 0 means 16. Set it before the first byte goes in */
} smartcopy_buffer;

/* Both add `size` bytes to the end and return their address. `src` may lie in the buffer. */
SMARTCOPY_ARENA_INLINE_ void *smartcopy_arena_extend(smartcopy_arena *arena,
                                                     smartcopy_buffer *buffer, size_t size);
SMARTCOPY_API void *smartcopy_arena_append(smartcopy_arena *arena, smartcopy_buffer *buffer,
                                           const void *src, size_t size);

/* Returns the contents with a NUL after them, gives back what spare capacity it can, and leaves the
 * buffer empty. */
SMARTCOPY_API void *smartcopy_arena_finish(smartcopy_arena *arena, smartcopy_buffer *buffer);

/* ---- Scopes ---- */

typedef struct smartcopy_mark {
    uint64_t private_[5];
} smartcopy_mark;

/* A rewind frees what was allocated since the mark and keeps the chunks for reuse. The mark stays
 * good until a rewind to an earlier one, a reset or destroy. Neither call can fail, but a rewind
 * aborts with a message when it sees a stale mark or another arena's. Compile with
 * -DSMARTCOPY_ARENA_CHECKED, and it sees every one. */
SMARTCOPY_ARENA_INLINE_ smartcopy_mark smartcopy_arena_mark(smartcopy_arena *arena);
SMARTCOPY_ARENA_INLINE_ void smartcopy_arena_rewind(smartcopy_arena *arena, smartcopy_mark mark);

/* A declaration: marks here, and rewinds when control leaves the block, except by longjmp. */
#define SMARTCOPY_ARENA_SCOPE(arena)                                               \
    __extension__ __attribute__((__cleanup__(smartcopy_arena_leave_), __unused__)) \
    const smartcopy_scope_                                                         \
    SMARTCOPY_JOIN_(smartcopy_scope_at_, __COUNTER__) = smartcopy_arena_enter_(arena)

/* Has cleanup(data) called by the rewind, reset or destroy that passes this point: newest first,
 * and before any block is freed. Returns 0, or -1 and then it is never called. */
SMARTCOPY_API int smartcopy_arena_add_cleanup(smartcopy_arena *arena, void (*cleanup)(void *data),
                                              void *data);

/* ---- For other libraries' allocator hooks, which pass no sizes ---- */

/* realloc for a hook that has a context. With `block` NULL it allocates; otherwise size 0 frees and
 * returns NULL. A block is aligned to 16, has a header of 16 bytes, and may be resized or freed
 * only by the functions of this section. With `arena` NULL the memory is malloc's, and must be
 * freed. A block of malloc's stays so; another arena's is copied. */
SMARTCOPY_API void *smartcopy_arena_resize(smartcopy_arena *arena, void *block, size_t size);

/* Sets the calling thread's current arena, which is NULL at first, and returns the one before. An
 * arena must stay where it is while it is current. */
SMARTCOPY_API smartcopy_arena *smartcopy_arena_set_current(smartcopy_arena *arena);

/* For hooks that have no context: smartcopy_arena_resize on the current arena. */
SMARTCOPY_ARENA_LOCAL_ void *smartcopy_hook_malloc(size_t size);
SMARTCOPY_API void *smartcopy_hook_calloc(size_t count, size_t size);
SMARTCOPY_API void *smartcopy_hook_realloc(void *block, size_t size);
SMARTCOPY_API void smartcopy_hook_free(void *block);

/* ---- The inline paths. Private, but compiled into callers and therefore ABI ---- */

#define SMARTCOPY_JOIN_(a, b) SMARTCOPY_JOIN_NOW_(a, b)
#define SMARTCOPY_JOIN_NOW_(a, b) a##b
#define SMARTCOPY_KNOWN_(condition) (__builtin_constant_p(condition) && (condition))
/* NOLINTBEGIN(bugprone-macro-parentheses): see smartcopy_plain_ */
#define SMARTCOPY_ARENA_NEW_(arena, T, size) \
    SMARTCOPY_CAST_(__typeof__(T) *,         \
                    smartcopy_arena_alloc(SMARTCOPY_CHECK_TYPE_(T) arena, size, __alignof__(T)))
/* NOLINTEND(bugprone-macro-parentheses) */
#define SMARTCOPY_ARENA_LARGE_ 0x20000 /* from here a calloc clears without touching a page */

#if defined __cplusplus && __cplusplus >= 201103L
extern "C++" {
/* Assigning an arena to one of these gives the arena. g++ hides a warning that arises in a system
 * header's macro, unless the last token that it read is the caller's: hence an operator. */
/* NOLINTBEGIN(misc-unconventional-assign-operator) */
struct smartcopy_plain_ {
    smartcopy_arena *operator=(smartcopy_arena *arena) const
    {
        return arena;
    }
};

struct smartcopy_constructed_ {
    __attribute__((__deprecated__(
        "SMARTCOPY_ARENA_NEW does not construct: use smartcopy::create<T>"))) smartcopy_arena *
    operator=(smartcopy_arena *arena) const
    {
        return arena;
    }
};
/* NOLINTEND(misc-unconventional-assign-operator) */

/* A type is plain if raw memory can become one without a constructor or a destructor. */
template <class Array,
          class T = typename std::remove_cv<typename std::remove_all_extents<Array>::type>::type>
typename std::conditional<std::is_trivially_default_constructible<T>::value ||
                              std::is_trivially_move_constructible<T>::value,
                          smartcopy_plain_, smartcopy_constructed_>::type
smartcopy_kind_of_(Array *)
{
    return {};
}
}
#define SMARTCOPY_NULL_(T) (static_cast<__typeof__(T) *>(nullptr))
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define SMARTCOPY_CHECK_TYPE_(T) ::smartcopy_kind_of_(SMARTCOPY_NULL_(T)) =
#else
#define SMARTCOPY_NULL_(T) SMARTCOPY_CAST_(__typeof__(T) *, 0)
#define SMARTCOPY_CHECK_TYPE_(T)
#endif

#ifdef __cplusplus
#define SMARTCOPY_BITS_(type, value) reinterpret_cast<type>(value)
#else
#define SMARTCOPY_BITS_(type, value) ((type)(value))
#endif

/* Takes any request. On success top_ is a multiple of `align` or of 8. */
SMARTCOPY_API void *smartcopy_arena_alloc_slow_(smartcopy_arena *arena, size_t size, size_t align)
    __attribute__((__cold__));
SMARTCOPY_API void *smartcopy_arena_calloc_large_(smartcopy_arena *arena, size_t size,
                                                  size_t align);
SMARTCOPY_API void *smartcopy_arena_extend_slow_(smartcopy_arena *arena, smartcopy_buffer *buffer,
                                                 size_t size);
SMARTCOPY_API void smartcopy_arena_mark_words_(smartcopy_arena *arena, uint64_t *words,
                                               int checked);
SMARTCOPY_API void smartcopy_arena_rewind_words_(smartcopy_arena *arena, uint64_t, uint64_t,
                                                 uint64_t, uint64_t, uint64_t);

/* Whether the block fits below top_, in one comparison. */
SMARTCOPY_ARENA_HELPER_ int smartcopy_arena_fits_(const smartcopy_arena *arena, size_t size,
                                                  size_t align)
{
    /* Rounding to 16 or less cannot pass bottom_, so it is left until after the test. */
    const int rounds_late = SMARTCOPY_KNOWN_(align <= 16);
    const unsigned long long top = (arena->top_ - size) & (rounds_late ? ~0ULL : ~(align - 1ULL));
    const unsigned long long room = arena->top_ - arena->bottom_, step = arena->top_ - top;
    const unsigned valid = (align ^ (align - 1)) > align - 1;
    /* So small a size can wrap only in an arena with no chunk, and is then negative. */
    if (SMARTCOPY_KNOWN_(valid & (size - 1 < 4096)))
        return SMARTCOPY_CAST_(long long, top) >= SMARTCOPY_CAST_(long long, arena->bottom_);
    /* `<` keeps size 0 from an arena with no chunk. */
    if (SMARTCOPY_KNOWN_(valid & (align <= 16)))
        return size < room;
    /* The step is less than the size only if it wrapped. Size 0 is not worth any padding. */
    return (step > size - 1 ? step : size - 1) < room * valid;
}

/* Each compiler has one shape in which it keeps top_ in a register from call to call, and drops the
 * caller's test for NULL from the fast path. tests/arena/codegen.sh holds them to it. */
SMARTCOPY_ARENA_INLINE_ void *smartcopy_arena_alloc(smartcopy_arena *arena, size_t size,
                                                    size_t align)
{
    const unsigned long long mask = align - 1ULL;
    unsigned long long top = arena->top_ - size;
    void *block;
    if (__builtin_expect(smartcopy_arena_fits_(arena, size, align), 1)) {
        top &= ~mask;
        block = SMARTCOPY_BITS_(void *, SMARTCOPY_CAST_(uintptr_t, top));
#ifdef __clang__
        __asm__("" : "+r"(block));
        top = SMARTCOPY_BITS_(uintptr_t, block);
#endif
        if (!block)
            __builtin_unreachable();
    } else {
        /* With both paths overwriting top_, a run of allocations stores it once, at its end. The
         * asm hides that this store changes nothing. */
        if (SMARTCOPY_KNOWN_(align <= 16)) {
            __asm__("" : "+r"(top));
            arena->top_ = top + size;
        }
        block = smartcopy_arena_alloc_slow_(arena, size, align);
#ifdef __clang__
        __builtin_assume(!block | !(arena->top_ & mask & 7));
        return block;
#else
        if (!block)
            return block;
        top = arena->top_ & ~(mask & 7); /* already so, which saves the next call its rounding */
#endif
    }
    arena->top_ = top;
    return block;
}

/* head + count * size; on overflow SIZE_MAX, which no arena grants. */
SMARTCOPY_ARENA_HELPER_ size_t smartcopy_arena_size_(size_t head, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || __builtin_add_overflow(total, head, &total))
        return __SIZE_MAX__;
    return total;
}

SMARTCOPY_ARENA_HELPER_ void smartcopy_arena_copy_(void *block, const void *src, size_t size)
{
#if defined SMARTCOPY_ARENA_LIBRARY_
    smartcopy_checked_copy(block, src, size);
#elif defined SMARTCOPY_SANITIZED_
    if (size > __SIZE_MAX__ / 2)         /* No block is so large, but gcc would warn of the copy. */
        __builtin_unreachable();
    if (size) /* A sanitizer sees into libc's memcpy, but not into a kernel. */
        __builtin_memcpy(block, src, size);
#else
    (smartcopy_memcpy)(block, src, size);
#endif
}

SMARTCOPY_ARENA_HELPER_ void *smartcopy_arena_clear_(void *block, size_t size)
{
#ifdef SMARTCOPY_ARENA_LIBRARY_
    return smartcopy_checked_fill(block, 0, size);
#else
    return smartcopy_memset(block, 0, size);
#endif
}

SMARTCOPY_ARENA_INLINE_ void *smartcopy_arena_calloc(smartcopy_arena *arena, size_t count,
                                                     size_t size, size_t align)
{
    const size_t total = smartcopy_arena_size_(0, count, size);
    void *block;
    if (__builtin_expect(total >= SMARTCOPY_ARENA_LARGE_, 0))
        return smartcopy_arena_calloc_large_(arena, total, align);
    block = smartcopy_arena_alloc(arena, total, align);
    return block ? smartcopy_arena_clear_(block, total) : block;
}

SMARTCOPY_ARENA_INLINE_ void *smartcopy_arena_memdup(smartcopy_arena *arena, const void *src,
                                                     size_t size, size_t align)
{
    void *block = smartcopy_arena_alloc(arena, size, align);
    if (block)
        smartcopy_arena_copy_(block, src, size);
    return block;
}

SMARTCOPY_ARENA_INLINE_ char *smartcopy_arena_strdup(smartcopy_arena *arena, const char *text)
{
    return SMARTCOPY_CAST_(char *,
                           smartcopy_arena_memdup(arena, text, __builtin_strlen(text) + 1, 1));
}

SMARTCOPY_ARENA_INLINE_ char *smartcopy_arena_strdup_len(smartcopy_arena *arena, const char *text,
                                                         size_t length)
{
    char *copy = SMARTCOPY_CAST_(
        char *, smartcopy_arena_alloc(arena, smartcopy_arena_size_(1, length, 1), 1));
    if (copy) {
        smartcopy_arena_clear_(copy + length, 1);
        smartcopy_arena_copy_(copy, text, length);
    }
    return copy;
}

SMARTCOPY_ARENA_INLINE_ void *smartcopy_arena_extend(smartcopy_arena *arena,
                                                     smartcopy_buffer *buffer, size_t size)
{
    const size_t offset = buffer->size;
    /* `<` keeps a byte for the NUL. */
    if (__builtin_expect(size >= buffer->capacity - offset, 0))
        return smartcopy_arena_extend_slow_(arena, buffer, size);
    buffer->size = offset + size;
    return SMARTCOPY_CAST_(char *, buffer->data) + offset;
}

SMARTCOPY_ARENA_INLINE_ smartcopy_mark smartcopy_arena_mark(smartcopy_arena *arena)
{
    smartcopy_mark mark = {{0}}; /* MemorySanitizer does not see the library fill it in */
#ifdef SMARTCOPY_ARENA_CHECKED
    smartcopy_arena_mark_words_(arena, mark.private_, 1);
#else
    smartcopy_arena_mark_words_(arena, mark.private_, 0);
#endif
    return mark;
}

/* A struct argument is copied by wide loads, which would wait for the mark's narrow stores. */
SMARTCOPY_ARENA_INLINE_ void smartcopy_arena_rewind(smartcopy_arena *arena, smartcopy_mark mark)
{
    smartcopy_arena_rewind_words_(arena, mark.private_[0], mark.private_[1], mark.private_[2],
                                  mark.private_[3], mark.private_[4]);
}

SMARTCOPY_API extern __thread smartcopy_arena *smartcopy_arena_current_;

typedef struct __attribute__((__aligned__(16))) smartcopy_hook_header_ {
    size_t size;                  /* with the header */
    const smartcopy_arena *owner; /* NULL for malloc. Only compared, since an arena may move */
} smartcopy_hook_header_;

/* Fills the header in, and returns the block after it; or passes a NULL on. */
SMARTCOPY_ARENA_HELPER_ void *smartcopy_hook_block_(void *memory, size_t size,
                                                    const smartcopy_arena *owner)
{
    smartcopy_hook_header_ *header = SMARTCOPY_CAST_(smartcopy_hook_header_ *, memory);
    if (!header)
        return memory;
    header->size = size;
    header->owner = owner;
    return header + 1;
}

SMARTCOPY_ARENA_LOCAL_ void *smartcopy_hook_malloc(size_t size)
{
    smartcopy_arena *arena = smartcopy_arena_current_;
    const size_t total = smartcopy_arena_size_(sizeof(smartcopy_hook_header_), size, 1);
    if (__builtin_expect(!arena || !smartcopy_arena_fits_(arena, total, 16), 0))
        return smartcopy_arena_resize(arena, NULL, size);
    return smartcopy_hook_block_(smartcopy_arena_alloc(arena, total, 16), total, arena);
}

typedef struct smartcopy_scope_ {
    smartcopy_mark mark;
    smartcopy_arena *arena;
} smartcopy_scope_;

SMARTCOPY_ARENA_HELPER_ smartcopy_scope_ smartcopy_arena_enter_(smartcopy_arena *arena)
{
    const smartcopy_scope_ scope = {smartcopy_arena_mark(arena), arena};
    return scope;
}

SMARTCOPY_ARENA_HELPER_ void smartcopy_arena_leave_(const smartcopy_scope_ *scope)
{
    smartcopy_arena_rewind(scope->arena, scope->mark);
}

#ifdef __cplusplus
}
#endif

#endif
