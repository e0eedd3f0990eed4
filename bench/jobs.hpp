// The rows of the arena race, written once for every C and C++ allocator. bumpalo.rs is their twin.
//
// Each job gets its allocator through a pointer, checks for NULL, stores a value in every block and
// lets the block's address escape. A repeat ends by freeing all that it allocated.
#ifndef BENCH_JOBS_HPP
#define BENCH_JOBS_HPP

#include <cstdint>
#include <cstdlib>
#include <cstring>

#define IN_PLACE __attribute__((always_inline))
#define INLINE IN_PLACE inline

constexpr size_t BLOCKS = 1024;   // in a repeat
constexpr size_t TREE_DEPTH = 10; // just under BLOCKS nodes

// What a job is given. `lengths` has BLOCKS entries, so that no compiler knows them.
struct Input {
    void *allocator;
    const void *source;
    const uint16_t *lengths;
};

template <size_t N, class T> struct Array {
    T items[N];
};

struct Node {
    const Node *left, *right;
    const char *name;
    uint32_t kind, length;
};

template <class T> INLINE T *checked(T *block)
{
    if (!block)
        abort();
    return block;
}

template <class Allocator, bool Clobber> struct Jobs {
    // clang takes either form for a clobber, so only g++ tells them apart.
    static INLINE void escape(const void *block)
    {
        if constexpr (Clobber)
            asm volatile("" : : "r"(block) : "memory");
        else
            asm volatile("" : : "r"(block));
    }

    template <class T> static INLINE T *make(Allocator &allocator)
    {
        return static_cast<T *>(checked(allocator.alloc(sizeof(T), alignof(T))));
    }

    template <class T> static INLINE void put(Allocator &allocator, size_t value)
    {
        T *block = make<T>(allocator);
        *block = static_cast<T>(value);
        escape(block);
    }

    template <size_t Steps, class Step>
    static INLINE void repeat(void *job, size_t repeats, Step step)
    {
        const Input input = *static_cast<const Input *>(job);
        Allocator &allocator = *static_cast<Allocator *>(input.allocator);
        while (repeats--) {
            for (size_t i = 0; i < Steps; i++)
                step(allocator, input, i);
            allocator.reset();
        }
    }

    template <class... T> static void scalars(void *job, size_t repeats)
    {
        repeat<BLOCKS / sizeof...(T)>(job, repeats,
                                      [](Allocator &a, const Input &, size_t i)
                                          IN_PLACE { (put<T>(a, i), ...); });
    }

    template <size_t N, class T> static void structs(void *job, size_t repeats)
    {
        repeat<BLOCKS>(job, repeats, [](Allocator &a, const Input &, size_t i) IN_PLACE {
            auto *block = make<Array<N, T>>(a);
            if constexpr (sizeof(T) == 1) {
                memset(block, static_cast<T>(i), N);
            } else {
#pragma GCC unroll 128
                for (T &item : block->items)
                    item = static_cast<T>(i);
            }
            escape(block);
        });
    }

    template <class T> static void copies(void *job, size_t repeats)
    {
        repeat<BLOCKS>(job, repeats, [](Allocator &a, const Input &input, size_t i) IN_PLACE {
            escape(checked(a.copy(input.source, input.lengths[i] * sizeof(T), alignof(T))));
        });
    }

    __attribute__((noinline)) static void put_out_of_line(Allocator &allocator, size_t value)
    {
        put<uint64_t>(allocator, value);
    }

    static void calls(void *job, size_t repeats)
    {
        repeat<BLOCKS>(job, repeats, [](Allocator &a, const Input &, size_t i) IN_PLACE {
            put_out_of_line(a, i);
        });
    }

    static void resets(void *job, size_t repeats)
    {
        constexpr size_t BETWEEN = 16;
        repeat<BETWEEN>(job, repeats * (BLOCKS / BETWEEN),
                        [](Allocator &a, const Input &, size_t i)
                            IN_PLACE { put<uint64_t>(a, i); });
    }

    static void fresh(void *, size_t repeats)
    {
        while (repeats--) {
            Allocator allocator;
            for (size_t i = 0; i < BLOCKS; i++)
                put<uint64_t>(allocator, i);
        }
    }

    // As a recursive-descent parser would: children first, and each leaf copies its name.
    static const Node *parse(Allocator &allocator, const Input &input, size_t depth, size_t id)
    {
        Node node = {nullptr, nullptr, nullptr, static_cast<uint32_t>(depth), 0};
        if (depth > 1) {
            node.left = parse(allocator, input, depth - 1, 2 * id);
            node.right = parse(allocator, input, depth - 1, 2 * id + 1);
        } else {
            node.length = input.lengths[id];
            node.name = static_cast<char *>(checked(allocator.copy(input.source, node.length, 1)));
        }
        Node *block = make<Node>(allocator);
        *block = node;
        escape(block);
        return block;
    }

    static void tree(void *job, size_t repeats)
    {
        repeat<1>(job, repeats, [](Allocator &a, const Input &input, size_t) IN_PLACE {
            parse(a, input, TREE_DEPTH, 0);
        });
    }
};

#endif
