// Real libraries over each allocator, with a new arena, pool or heap for each document. Only on
// malloc is a parsed document freed piece by piece.
#ifndef BENCH_LIBRARIES_HPP
#define BENCH_LIBRARIES_HPP

#include "bench/allocators.hpp"
#include "bench/table.hpp"

#include <random>

// Records of the kind that a web service returns.
inline std::string json_document(size_t size)
{
    std::mt19937 random; // NOLINT(cert-msc*): the same document in every run
    std::string text = "[";
    while (text.size() < size)
        text += R"({"id":)" + std::to_string(random() % 100000) + R"(,"name":"user)" +
                std::to_string(random()) + R"(","tags":["red","green"],"active":true},)";
    text.back() = ']';
    return text;
}

// The allocators that are installed, each with the job that `make` returns for a pointer to its
// type.
template <class Make> std::vector<Entry> each_allocator(Make make)
{
    std::vector<Entry> entries = {{"smartcopy", make(static_cast<Smartcopy *>(nullptr))}};
#ifdef HAVE_APR
    entries.push_back({"APR", make(static_cast<Apr *>(nullptr))});
#endif
#ifdef HAVE_MIMALLOC
    entries.push_back({"mimalloc", make(static_cast<Mimalloc *>(nullptr))});
#endif
    entries.push_back({"malloc", make(static_cast<Malloc *>(nullptr))});
    return entries;
}

#ifdef HAVE_CJSON
#include <cJSON.h>

// cJSON's hooks have no context, so a peer needs a current allocator too.
template <class Allocator> void parse_json(const std::string &text)
{
    if constexpr (std::is_same_v<Allocator, Malloc>) {
        cJSON_InitHooks(nullptr);
        cJSON_Delete(checked(cJSON_Parse(text.c_str())));
    } else {
        static thread_local Allocator *current;
        Allocator allocator;
        cJSON_Hooks hooks = {[](size_t size) { return current->alloc(size, 16); }, [](void *) {}};
        current = &allocator;
        if constexpr (std::is_same_v<Allocator, Smartcopy>) {
            hooks = {smartcopy_hook_malloc, smartcopy_hook_free};
            smartcopy_arena_set_current(&allocator.arena);
        }
        cJSON_InitHooks(&hooks);
        checked(cJSON_Parse(text.c_str()));
        smartcopy_arena_set_current(nullptr);
        current = nullptr;
    }
}
#endif

#ifdef HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>

template <class Allocator> void deflate_text(const std::string &text)
{
    static std::vector<Bytef> out;
    out.resize(compressBound(text.size()));
    Allocator allocator;
    z_stream stream = {};
    if constexpr (!std::is_same_v<Allocator, Malloc>) {
        stream.opaque = &allocator;
        stream.zalloc = [](void *opaque, uInt count, uInt size) {
            return static_cast<Allocator *>(opaque)->alloc(size_t{count} * size, 16);
        };
        stream.zfree = [](void *, void *) {};
    }
    stream.next_in = reinterpret_cast<const Bytef *>(text.data());
    stream.avail_in = static_cast<uInt>(text.size());
    stream.next_out = out.data();
    stream.avail_out = static_cast<uInt>(out.size());
    if (deflateInit(&stream, Z_BEST_SPEED) != Z_OK || deflate(&stream, Z_FINISH) != Z_STREAM_END)
        abort();
    deflateEnd(&stream);
}
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): `job` names a template
#define EACH_ALLOCATOR(job, text)                                 \
    each_allocator([&](auto *type) {                              \
        return [&](size_t repeats) {                              \
            while (repeats--)                                     \
                job<std::remove_pointer_t<decltype(type)>>(text); \
        };                                                        \
    })
// NOLINTEND(bugprone-macro-parentheses)

inline void race_libraries()
{
    [[maybe_unused]] Table table("document", "µs");
    for (const size_t kib : {1U, 32U, 1024U}) {
        const std::string text = json_document(kib << 10), size = std::to_string(kib) + " KiB";
#ifdef HAVE_CJSON
        table.race_row("cJSON parses " + size, EACH_ALLOCATOR(parse_json, text), 31, 1e6);
#endif
#ifdef HAVE_ZLIB
        table.race_row("zlib deflates " + size, EACH_ALLOCATOR(deflate_text, text), 31, 1e6);
#endif
    }
}

#endif
