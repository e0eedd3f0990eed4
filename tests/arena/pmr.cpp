// arena.hpp: objects, and the standard containers.
#undef NDEBUG
#include <cassert>
#include <cstring>
#include <map>
#include <memory>
#include <smartcopy/arena.hpp>
#include <stdexcept>
#include <string>
#include <vector>

static void an_owned_arena_serves_containers_and_throws_at_its_limit()
{
    smartcopy_arena_options options = {};
    options.limit = 1 << 20;
    smartcopy::arena_resource resource, other;
    assert(smartcopy_arena_init(resource.arena(), &options) == 0);
    const char *early = smartcopy_arena_strdup(resource.arena(), "early");
    assert(resource == resource && resource != other);

    bool refused = false;
    try {
        smartcopy::arena_scope scope(resource);
        std::pmr::vector<std::pmr::string> lines(&resource);
        for (size_t i = 0; i < 1000; i++)
            lines.emplace_back(100, static_cast<char>('a' + i % 26));
        assert(lines[27] == std::pmr::string(100, 'b'));
        assert(smartcopy_arena_bytes_used(resource.arena()) > 100 * 1000);
        assert(reinterpret_cast<uintptr_t>(resource.allocate(1, 512)) % 512 == 0);
        lines.resize(1 << 20);
    } catch (const std::bad_alloc &) {
        refused = true;
    }
    assert(refused && smartcopy_arena_bytes_used(resource.arena()) == sizeof "early");
    assert(std::string(early) == "early");
}

static void only_an_owned_arena_is_destroyed()
{
    const auto count = [](void *calls) { ++*static_cast<int *>(calls); };
    int calls = 0;
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    assert(smartcopy_arena_add_cleanup(&arena, count, &calls) == 0);
    const size_t used = smartcopy_arena_bytes_used(&arena);
    std::memset(smartcopy::arena_resource(&arena).allocate(8, 8), 0, 8);
    assert(calls == 0 && smartcopy_arena_bytes_used(&arena) == used + 8);
    assert(smartcopy_arena_add_cleanup(smartcopy::arena_resource().arena(), count, &calls) == 0);
    assert(calls == 1);
    smartcopy_arena_destroy(&arena);
}

static void the_handler_may_throw()
{
    smartcopy_arena_options options = {};
    options.limit = 8192;
    options.out_of_memory = [](void *, smartcopy_arena *, size_t size) -> int { throw size; };
    smartcopy::arena_resource resource;
    assert(smartcopy_arena_init(resource.arena(), &options) == 0);
    char *text = smartcopy_arena_strdup(resource.arena(), "kept");
    size_t refused = 0;
    try {
        smartcopy_arena_realloc(resource.arena(), text, sizeof "kept", 10000, 1);
    } catch (const size_t size) {
        refused = size;
    }
    std::memset(resource.allocate(100), 0, 100);
    assert(refused == 10000 && std::string(text) == "kept");
}

static void no_bytes_twice_are_two_pointers()
{
    smartcopy::arena_resource resource;
    smartcopy::arena_allocator<char> allocator(resource);
    const void *first = resource.allocate(0), *second = allocator.allocate(0);
    assert(first != resource.allocate(0) && second != allocator.allocate(0));
}

class alignas(64) Named
{
  public:
    Named(std::string &log, std::unique_ptr<char> name) : log_(log), name_(std::move(name))
    {
        if (!name_)
            throw std::invalid_argument("no name");
    }
    ~Named()
    {
        log_ += *name_;
    }

  private:
    std::string &log_;
    std::unique_ptr<char> name_;
};

static void objects_are_destroyed_newest_first_at_rewind_reset_and_destroy()
{
    std::string log;
    {
        smartcopy::arena_resource resource;
        const auto create = [&](char name) {
            const Named *named = resource.create<Named>(log, std::make_unique<char>(name));
            assert(reinterpret_cast<uintptr_t>(named) % alignof(Named) == 0);
        };
        create('a');
        {
            smartcopy::arena_scope scope(resource);
            create('b');
            create('c');
        }
        assert(log == "cb");
        smartcopy_arena_reset(resource.arena());
        assert(log == "cba");
        create('d');
        try {
            resource.create<Named>(log, nullptr);
        } catch (const std::invalid_argument &) {
            log += '!';
        }
    }
    assert(log == "cba!d");
}

static void a_plain_object_costs_only_its_bytes()
{
    struct Point {
        int x, y;
    };
    smartcopy::arena_resource resource;
    assert(smartcopy::create<const Point>(resource.arena(), 1, 2)->y == 2);
    assert(*resource.create<int>() == 0);
    assert(smartcopy_arena_bytes_used(resource.arena()) == sizeof(Point) + sizeof(int));
    assert(*resource.create<const std::string>(3U, 'x') == "xxx");
}

static void an_object_is_destroyed_at_once_if_its_cleanup_finds_no_room()
{
    alignas(Named) char memory[sizeof(Named)];
    smartcopy_arena_options options = {};
    options.buffer = memory;
    options.buffer_size = sizeof memory;
    options.flags = SMARTCOPY_ARENA_NO_HEAP;
    std::string log;
    smartcopy::arena_resource resource;
    assert(smartcopy_arena_init(resource.arena(), &options) == 0);
    try {
        resource.create<Named>(log, std::make_unique<char>('a'));
    } catch (const std::bad_alloc &) {
        log += '!';
    }
    assert(log == "a!");
}

static void the_allocator_serves_containers()
{
    using Numbers = std::vector<int, smartcopy::arena_allocator<int>>;
    smartcopy::arena_resource resource, other;
    Numbers numbers(1000, 7, resource), none(other.arena());
    assert(smartcopy_arena_bytes_used(resource.arena()) == 1000 * sizeof(int));
    assert(numbers.get_allocator() != none.get_allocator());
    swap(numbers, none);
    assert(none[999] == 7 && none.get_allocator().arena() == resource.arena());

    std::map<int, int, std::less<>, smartcopy::arena_allocator<std::pair<const int, int>>> squares(
        other);
    for (int i = 0; i < 100; i++)
        squares[i] = i * i;
    assert(squares[9] == 81 && squares.get_allocator() == numbers.get_allocator());
    try {
        *numbers.get_allocator().allocate(SIZE_MAX / 4 + 2) = 0;
        assert(false);
    } catch (const std::bad_alloc &) {
    }
}

int main() // NOLINT(bugprone-exception-escape): that fails the test
{
    an_owned_arena_serves_containers_and_throws_at_its_limit();
    only_an_owned_arena_is_destroyed();
    the_handler_may_throw();
    no_bytes_twice_are_two_pointers();
    objects_are_destroyed_newest_first_at_rewind_reset_and_destroy();
    a_plain_object_costs_only_its_bytes();
    an_object_is_destroyed_at_once_if_its_cleanup_finds_no_room();
    the_allocator_serves_containers();
}
