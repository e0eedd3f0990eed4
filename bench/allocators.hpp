// Each contestant behind one interface. Given a size, a constructor sets up a first chunk of that
// size, so that no repeat calls malloc; without one it takes the allocator's defaults.
#ifndef BENCH_ALLOCATORS_HPP
#define BENCH_ALLOCATORS_HPP

#include "bench/jobs.hpp"

#include <cstdio>
#include <memory_resource>
#include <smartcopy/arena.h>
#include <vector>

template <class Self> struct CopiesWithLibc {
    INLINE void *copy(const void *source, size_t size, size_t align)
    {
        void *block = static_cast<Self *>(this)->alloc(size, align);
        return block ? memcpy(block, source, size) : nullptr;
    }
};

struct Smartcopy {
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;

    Smartcopy() = default;
    explicit Smartcopy(size_t first_chunk)
    {
        smartcopy_arena_options options = {};
        options.first_chunk = first_chunk;
        smartcopy_arena_init(&arena, &options);
    }
    ~Smartcopy()
    {
        smartcopy_arena_destroy(&arena);
    }
    INLINE void *alloc(size_t size, size_t align)
    {
        return smartcopy_arena_alloc(&arena, size, align);
    }
    INLINE void *copy(const void *source, size_t size, size_t align)
    {
        return smartcopy_arena_memdup(&arena, source, size, align);
    }
    INLINE void reset()
    {
        smartcopy_arena_reset(&arena);
    }
};

// No peer, but a floor to measure them by: a pointer that steps down, with no test and no rounding.
struct Floor : CopiesWithLibc<Floor> {
    static inline Array<BLOCKS, Array<128, uint64_t>> memory;
    unsigned long long top = reinterpret_cast<uintptr_t>(&memory + 1);

    explicit Floor(size_t = 0)
    {
    }
    INLINE void *alloc(size_t size, size_t)
    {
        if (!(top -= size))
            __builtin_unreachable();
        return reinterpret_cast<void *>(top);
    }
    INLINE void reset()
    {
        *this = Floor();
    }
};

// It cannot free in bulk, so it pays for a list of its blocks.
struct Malloc : CopiesWithLibc<Malloc> {
    void *blocks[2 * BLOCKS];
    size_t count = 0;

    explicit Malloc(size_t = 0)
    {
    }
    ~Malloc()
    {
        reset();
    }
    INLINE void *alloc(size_t size, size_t)
    {
        return blocks[count++] = malloc(size);
    }
    INLINE void reset()
    {
        while (count)
            free(blocks[--count]);
    }
};

struct Monotonic : CopiesWithLibc<Monotonic> {
    std::vector<char> buffer;
    std::pmr::monotonic_buffer_resource resource;

    Monotonic() = default;
    explicit Monotonic(size_t first_chunk)
        : buffer(first_chunk), resource(buffer.data(), first_chunk)
    {
    }
    INLINE void *alloc(size_t size, size_t align)
    {
        return resource.allocate(size, align);
    }
    INLINE void reset()
    {
        resource.release();
    }
};

#ifdef HAVE_OBSTACK
#define obstack_chunk_alloc malloc
#define obstack_chunk_free free
#include <obstack.h>

struct Obstack : CopiesWithLibc<Obstack> {
    struct obstack stack;
    void *base;

    explicit Obstack(size_t first_chunk = 0)
    {
        obstack_begin(&stack, static_cast<int>(first_chunk));
        base = obstack_alloc(&stack, 0);
    }
    ~Obstack()
    {
        obstack_free(&stack, nullptr);
    }
    INLINE void *alloc(size_t size, size_t)
    {
        return obstack_alloc(&stack, static_cast<int>(size));
    }
    INLINE void reset()
    {
        obstack_free(&stack, base);
    }
};
#endif

#ifdef HAVE_APR
#include <apr_general.h>
#include <apr_pools.h>

// A pool takes no first size; its allocator keeps the chunks of a cleared pool instead.
struct Apr : CopiesWithLibc<Apr> {
    apr_pool_t *pool;

    // Each thread has a parent with an allocator of its own, which needs no lock.
    static apr_pool_t *new_parent()
    {
        static const apr_status_t started = apr_initialize();
        apr_pool_t *parent;
        if (started != APR_SUCCESS ||
            apr_pool_create_unmanaged_ex(&parent, nullptr, nullptr) != APR_SUCCESS)
            abort();
        return parent;
    }
    explicit Apr(size_t = 0)
    {
        static thread_local apr_pool_t *const parent = new_parent();
        if (apr_pool_create(&pool, parent) != APR_SUCCESS)
            abort();
    }
    ~Apr()
    {
        apr_pool_destroy(pool);
    }
    INLINE void *alloc(size_t size, size_t)
    {
        return apr_palloc(pool, size);
    }
    INLINE void reset()
    {
        apr_pool_clear(pool);
    }
};
#endif

#ifdef HAVE_MIMALLOC
#include <mimalloc.h>

// A heap of its own, which frees in bulk.
struct Mimalloc : CopiesWithLibc<Mimalloc> {
    mi_heap_t *heap = mi_heap_new();

    explicit Mimalloc(size_t = 0)
    {
    }
    ~Mimalloc()
    {
        mi_heap_destroy(heap);
    }
    INLINE void *alloc(size_t size, size_t)
    {
        return mi_heap_malloc(heap, size);
    }
    INLINE void reset()
    {
        mi_heap_destroy(heap);
        heap = mi_heap_new();
    }
};
#endif

inline bool malloc_is_libcs()
{
#ifdef HAVE_MIMALLOC
    if (const std::vector<char> probe(1); mi_is_in_heap_region(probe.data())) {
        fputs("arena race: mimalloc has replaced malloc, so the race would be unfair\n", stderr);
        return false;
    }
#endif
    return true;
}

#endif
