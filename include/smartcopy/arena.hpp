// The arena for C++17: objects, an allocator, a polymorphic memory resource and a scope guard. See
// smartcopy-arena(3). A failure throws std::bad_alloc, or aborts where there are no exceptions.
#ifndef SMARTCOPY_ARENA_HPP
#define SMARTCOPY_ARENA_HPP

#include <cstdlib>
#include <memory>
#include <memory_resource>
#include <new>
#include <smartcopy/arena.h>
#include <type_traits>
#include <utility>

namespace smartcopy
{

namespace detail
{

[[noreturn]] inline void out_of_memory()
{
#ifdef __cpp_exceptions
    throw std::bad_alloc();
#else
    std::abort();
#endif
}

// The standard wants two requests for no bytes to give two pointers.
__attribute__((__always_inline__)) inline void *allocate(smartcopy_arena *arena, std::size_t size,
                                                         std::size_t align)
{
    if (void *block = smartcopy_arena_alloc(arena, size ? size : 1, align))
        return block;
    out_of_memory();
}

template <class T> void destroy(void *object)
{
    static_cast<T *>(object)->~T();
}

} // namespace detail

// Constructs a T in the arena, from T(args...) or else T{args...}. The rewind, reset or destroy
// that frees it runs its destructor, newest first; one that does nothing costs nothing. If the
// constructor throws, the bytes stay used.
template <class T, class... Args> T *create(smartcopy_arena *arena, Args &&...args)
{
    static_assert(!std::is_array_v<T>, "wrap an array in std::array");
    void *const block = detail::allocate(arena, sizeof(T), alignof(T));
    T *object;
    if constexpr (std::is_aggregate_v<T> && !std::is_constructible_v<T, Args...>)
        object = ::new (block) T{std::forward<Args>(args)...};
    else
        object = ::new (block) T(std::forward<Args>(args)...);
    if constexpr (!std::is_trivially_destructible_v<T>) {
        // The arena's out_of_memory handler may throw too.
        std::unique_ptr<void, void (*)(void *)> unclaimed(block, detail::destroy<T>);
        if (smartcopy_arena_add_cleanup(arena, detail::destroy<T>, block) != 0)
            detail::out_of_memory();
        static_cast<void>(unclaimed.release());
    }
    return object;
}

// Allocates from an arena: its own, which it destroys, or a borrowed one. Like the standard's
// resources it is neither copied nor moved, since containers point at it. Deallocation does
// nothing.
class arena_resource final : public std::pmr::memory_resource
{
  public:
    arena_resource() noexcept = default;

    // Borrows an arena, which must stay where it is for as long as the resource is used.
    explicit arena_resource(smartcopy_arena *arena) noexcept : arena_(arena)
    {
    }

    arena_resource(const arena_resource &) = delete;
    arena_resource &operator=(const arena_resource &) = delete;

    ~arena_resource() override
    {
        smartcopy_arena_destroy(&own_);
    }

    // For the C functions, smartcopy_arena_init among them.
    smartcopy_arena *arena() noexcept
    {
        return arena_;
    }

    template <class T, class... Args> T *create(Args &&...args)
    {
        return smartcopy::create<T>(arena_, std::forward<Args>(args)...);
    }

  private:
    void *do_allocate(std::size_t size, std::size_t align) override
    {
        return detail::allocate(arena_, size, align);
    }

    void do_deallocate(void *, std::size_t, std::size_t) override
    {
    }

    bool do_is_equal(const std::pmr::memory_resource &other) const noexcept override
    {
        return this == &other;
    }

    smartcopy_arena own_{};
    smartcopy_arena *const arena_ = &own_;
};

// An allocator for the standard containers that allocates inline, with no virtual call. It borrows
// the arena, which must stay where it is. A container keeps its arena when it is assigned to, and
// takes it along in a swap. Deallocation does nothing.
template <class T> class arena_allocator
{
  public:
    using value_type = T;
    using propagate_on_container_swap = std::true_type;

    // Not explicit, so that a container can be given the arena itself.
    arena_allocator(smartcopy_arena *arena) noexcept : arena_(arena)
    {
    }

    arena_allocator(arena_resource &resource) noexcept : arena_(resource.arena())
    {
    }

    template <class U>
    arena_allocator(const arena_allocator<U> &other) noexcept : arena_(other.arena())
    {
    }

    [[nodiscard]] T *allocate(std::size_t count)
    {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): T may well be a pointer
        const std::size_t size = smartcopy_arena_size_(0, count, sizeof(T));
        return static_cast<T *>(detail::allocate(arena_, size, alignof(T)));
    }

    void deallocate(T *, std::size_t) noexcept
    {
    }

    smartcopy_arena *arena() const noexcept
    {
        return arena_;
    }

  private:
    smartcopy_arena *arena_;
};

template <class T, class U>
bool operator==(const arena_allocator<T> &a, const arena_allocator<U> &b) noexcept
{
    return a.arena() == b.arena();
}

template <class T, class U>
bool operator!=(const arena_allocator<T> &a, const arena_allocator<U> &b) noexcept
{
    return !(a == b);
}

// Marks when it is made and rewinds when it is destroyed. Declare it before the containers that it
// is to free; one from outside the scope must not grow inside it.
class arena_scope
{
  public:
    explicit arena_scope(smartcopy_arena *arena) noexcept
        : arena_(arena), mark_(smartcopy_arena_mark(arena))
    {
    }

    explicit arena_scope(arena_resource &resource) noexcept : arena_scope(resource.arena())
    {
    }

    arena_scope(const arena_scope &) = delete;
    arena_scope &operator=(const arena_scope &) = delete;

    ~arena_scope()
    {
        smartcopy_arena_rewind(arena_, mark_);
    }

  private:
    smartcopy_arena *const arena_;
    const smartcopy_mark mark_;
};

} // namespace smartcopy

#endif
