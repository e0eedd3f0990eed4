// Races whole lives, as a program with an arena for each request would see them: make an arena, use
// it, destroy it. `make bench-lives` runs it. An argument keeps the tables whose title contains it.
#include "bench/allocators.hpp"
#include "bench/libraries.hpp"
#include "bench/table.hpp"

#include <condition_variable>
#include <mutex>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <utility>

namespace
{

constexpr size_t KIB = 1 << 10, MIB = 1 << 20, GIB = 1 << 30;

std::string size_name(size_t size)
{
    return size >= GIB   ? std::to_string(size / GIB) + " GiB"
           : size >= MIB ? std::to_string(size / MIB) + " MiB"
                         : std::to_string(size / KIB) + " KiB";
}

// Does a job at the same time as the thread that asks. It lasts, as a server's workers do.
class SecondThread
{
  public:
    ~SecondThread()
    {
        hand_over([this] { stop = true; });
        thread.join();
    }
    void run_in_both(const std::function<void()> &both)
    {
        hand_over(both);
        both();
        std::unique_lock<std::mutex> lock(mutex);
        changed.wait(lock, [this] { return !job; });
    }

  private:
    void hand_over(const std::function<void()> &next)
    {
        const std::lock_guard<std::mutex> lock(mutex);
        job = next;
        changed.notify_all();
    }
    void serve()
    {
        for (std::unique_lock<std::mutex> lock(mutex); !stop; changed.notify_all()) {
            changed.wait(lock, [this] { return job != nullptr; });
            job();
            job = nullptr;
        }
    }

    std::mutex mutex;
    std::condition_variable changed;
    std::function<void()> job;
    bool stop = false;
    std::thread thread{&SecondThread::serve, this};
};

// malloc cannot free in bulk, so its blocks form a list.
struct MallocList {
    void *newest = nullptr;

    ~MallocList()
    {
        while (newest)
            free(std::exchange(newest, *static_cast<void **>(newest)));
    }
};

using Block = Array<4, uint64_t>;

template <class Allocator> void live(size_t size, size_t repeats)
{
    while (repeats--) {
        std::conditional_t<std::is_same_v<Allocator, Malloc>, MallocList, Allocator> allocator;
        for (size_t i = 0; i < size / sizeof(Block); i++) {
            Block *block;
            if constexpr (std::is_same_v<Allocator, Malloc>) {
                block = checked(static_cast<Block *>(malloc(sizeof(Block))));
                *block = {{reinterpret_cast<uintptr_t>(allocator.newest), i, i, i}};
                allocator.newest = block;
            } else {
                block = Jobs<Allocator, false>::template make<Block>(allocator);
                *block = {{i, i, i, i}};
            }
            Jobs<Allocator, false>::escape(block);
        }
    }
}

void race_lives(SecondThread *second, const std::vector<size_t> &sizes)
{
    Table table("life", "ns a block");
    for (const size_t size : sizes) {
        std::vector<Entry> entries = each_allocator([=](auto *type) {
            return [=](size_t repeats) {
                const auto lives = [=] {
                    live<std::remove_pointer_t<decltype(type)>>(size, repeats);
                };
                second ? second->run_in_both(lives) : lives();
            };
        });
        if (size >= GIB) // or malloc's turns would take most of the run
            entries.pop_back();
        table.race_row(size_name(size), entries, size < GIB ? 31 : 9,
                       1e9 * sizeof(Block) / static_cast<double>(size));
    }
}

constexpr size_t PIECE = 4 * KIB;
const char piece[PIECE] = {1};

void append_to_buffer(size_t size)
{
    Smartcopy owner;
    smartcopy_buffer buffer = SMARTCOPY_BUFFER_INIT;
    while (buffer.size < size)
        checked(smartcopy_arena_append(&owner.arena, &buffer, piece, PIECE));
}

void append_by_arena_realloc(size_t size)
{
    Smartcopy owner;
    void *block = nullptr;
    for (size_t done = 0; done < size; done += PIECE) {
        block = checked(smartcopy_arena_realloc(&owner.arena, block, done, done + PIECE, 16));
        memcpy(static_cast<char *>(block) + done, piece, PIECE);
    }
}

// By doubling, as a buffer grows, or at each step.
template <bool Doubling> void append_by_realloc(size_t size)
{
    void *block = nullptr;
    for (size_t done = 0, capacity = 0; done < size; done += PIECE) {
        if (done == capacity)
            block = checked(realloc(block, capacity += Doubling && done ? done : PIECE));
        memcpy(static_cast<char *>(block) + done, piece, PIECE);
        Jobs<Malloc, true>::escape(block);
    }
    free(block);
}

// Does the job once, in a process that has freed nothing yet.
void in_new_process(void (*job)(size_t), size_t size)
{
    const pid_t child = fork();
    if (child == 0) {
        job(size);
        _exit(0);
    }
    if (int status; child < 0 || waitpid(child, &status, 0) < 0 || status != 0)
        abort();
}

void race_growth(bool first_time)
{
    Table table("appending", "ms");
    for (const size_t size : {MIB, 5 * MIB, 20 * MIB, 130 * MIB}) {
        const auto repeated = [=](void (*job)(size_t)) {
            return [=](size_t repeats) {
                while (repeats--)
                    first_time ? in_new_process(job, size) : job(size);
            };
        };
        const auto row = [&](const char *name, void (*ours)(size_t), void (*libcs)(size_t)) {
            table.race_row(size_name(size) + name,
                           {{"smartcopy", repeated(ours)}, {"libc realloc", repeated(libcs)}},
                           size < 20 * MIB ? 21 : 5, 1e3);
        };
        row(", buffer", append_to_buffer, append_by_realloc<true>);
        row(", realloc", append_by_arena_realloc, append_by_realloc<false>);
    }
}

} // namespace

int main(int argc, char **argv)
{
    if (!malloc_is_libcs())
        return 2;
    const std::vector<size_t> sizes = {4 * KIB, 16 * KIB, 64 * KIB, 256 * KIB,
                                       MIB,     4 * MIB,  16 * MIB};
    const std::pair<const char *, std::function<void()>> tables[] = {
        {"Growth by 4 KiB, in a new process", [] { race_growth(true); }},
        {"Growth by 4 KiB, again and again", [] { race_growth(false); }},
        {"Lives in one thread", [&] { race_lives(nullptr, sizes); }},
        {"Lives in two threads",
         [&] {
             SecondThread second;
             race_lives(&second, sizes);
         }},
        {"Libraries, with an arena for each document", race_libraries},
        // Last, since the peers keep their gigabyte.
        {"A vast life", [] { race_lives(nullptr, {GIB}); }},
    };
    size_t shown = 0;
    printf("smartcopy's time; then how many times faster it is than each peer.\n");
    for (const auto &[title, print] : tables) {
        if (argc > 1 && !strcasestr(title, argv[1]))
            continue;
        printf("\n%s:\n\n", title);
        print();
        shown++;
    }
    if (!shown)
        fprintf(stderr, "arena race: no table's title contains '%s'\n", argv[1]);
    return shown && fflush(stdout) == 0 && !ferror(stdout) ? 0 : 2;
}
