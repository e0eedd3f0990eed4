// Races the arena against its peers and prints Markdown tables. `make bench-arena` runs it.
// An argument keeps only the rows whose name contains it.
#include "bench/allocators.hpp"
#include "bench/table.hpp"

#include <random>

using Job = void (*)(void *input, size_t repeats);
extern "C" Job bumpalo_job(const char *row, bool clobber);
extern "C" void *bumpalo_new(size_t first_chunk);

namespace
{

constexpr size_t FIRST_CHUNK = 2 << 20; // holds any repeat
constexpr double TURN_SECONDS = 100e-6;

struct Row {
    const char *name;
    Job job;
    uint16_t shortest = 0, longest = 0; // of what it copies, in elements
};

template <class Allocator, bool Clobber> std::vector<Row> rows()
{
    using J = Jobs<Allocator, Clobber>;
    return {
        {"u8", J::template scalars<uint8_t>},
        {"u16", J::template scalars<uint16_t>},
        {"u32", J::template scalars<uint32_t>},
        {"u64", J::template scalars<uint64_t>},
        {"u64, a call each", J::calls},
        {"4 u64 in a row", J::template scalars<uint64_t, uint64_t, uint64_t, uint64_t>},
        {"u8, u64, u16, u32", J::template scalars<uint8_t, uint64_t, uint16_t, uint32_t>},
        {"struct 13 B", J::template structs<13, uint8_t>},
        {"struct 24 B", J::template structs<3, uint64_t>},
        {"struct 64 B", J::template structs<8, uint64_t>},
        {"struct 256 B", J::template structs<32, uint64_t>},
        {"struct 1 KiB", J::template structs<128, uint64_t>},
        {"slice of 4 u32", J::template copies<uint32_t>, 4, 4},
        {"slice of 1-64 u32", J::template copies<uint32_t>, 1, 64},
        {"slice of 256 u32", J::template copies<uint32_t>, 256, 256},
        {"string 11 B", J::template copies<char>, 11, 11},
        {"string 1-40 B", J::template copies<char>, 1, 40},
        {"string 100 B", J::template copies<char>, 100, 100},
        {"reset every 16", J::resets},
        {"new arena", J::fresh},
        {"syntax tree", J::tree, 1, 16},
    };
}

struct Entrant {
    const char *name;
    void *allocator;
    std::vector<Row> rows;
};

template <class Allocator, bool Clobber> Entrant enter(const char *name)
{
    static Allocator allocator(FIRST_CHUNK);
    return {name, &allocator, rows<Allocator, Clobber>()};
}

// The arena comes first.
template <bool Clobber> std::vector<Entrant> field()
{
    std::vector<Entrant> all = {enter<Smartcopy, Clobber>("smartcopy")};
#ifdef HAVE_BUMPALO
    all.push_back({"bumpalo", bumpalo_new(FIRST_CHUNK), all[0].rows});
    for (Row &row : all.back().rows)
        row.job = bumpalo_job(row.name, Clobber);
#endif
    all.push_back(enter<Monotonic, Clobber>("pmr"));
#ifdef HAVE_OBSTACK
    all.push_back(enter<Obstack, Clobber>("obstack"));
#endif
#ifdef HAVE_APR
    all.push_back(enter<Apr, Clobber>("APR"));
#endif
#ifdef HAVE_MIMALLOC
    all.push_back(enter<Mimalloc, Clobber>("mimalloc"));
#endif
    all.push_back(enter<Malloc, Clobber>("malloc"));
    all.push_back(enter<Floor, Clobber>("(floor)"));
    return all;
}

void race_row(Table &table, const std::vector<Entrant> &entrants, size_t index)
{
    alignas(64) static char source[1024];
    std::fill(std::begin(source), std::end(source), 'x');
    const Row &row = entrants[0].rows[index];
    std::mt19937 random; // NOLINT(cert-msc*): the same lengths in every run
    uint16_t lengths[BLOCKS];
    for (uint16_t &length : lengths)
        length = static_cast<uint16_t>(row.shortest + random() % (row.longest - row.shortest + 1U));

    std::vector<Entry> entries;
    for (const Entrant &entrant : entrants) {
        const Job job = entrant.rows[index].job;
        Input input = {entrant.allocator, source, lengths};
        entries.push_back({entrant.name, [=](size_t repeats) mutable { job(&input, repeats); }});
    }
    table.race_row(row.name, entries, MAX_ROUNDS, 1e9 / BLOCKS);
}

void print_table(const char *title, const std::vector<Entrant> &entrants,
                 const std::vector<size_t> &chosen)
{
    printf("\n%s\n\n", title);
    Table table("row", "smartcopy", TURN_SECONDS);
    for (const size_t index : chosen)
        race_row(table, entrants, index);
    table.summarise();
}

} // namespace

int main(int argc, char **argv)
{
    if (!malloc_is_libcs())
        return 2;
    const char *filter = argc > 1 ? argv[1] : "";
    const std::vector<Row> all = rows<Smartcopy, false>();
    std::vector<size_t> chosen;
    for (size_t i = 0; i < all.size(); i++)
        if (strstr(all[i].name, filter))
            chosen.push_back(i);
    if (chosen.empty()) {
        fprintf(stderr, "arena race: no row's name contains '%s'\n", filter);
        return 2;
    }

    pin_to_core();
    printf(
        "smartcopy in ns a block, with the %s kernel; then how many times faster than each peer.\n",
        smartcopy_kernel_name());
    print_table("The address escapes into a register:", field<false>(), chosen);
    print_table("The escape also clobbers memory:", field<true>(), chosen);
    return fflush(stdout) == 0 && !ferror(stdout) ? 0 : 2;
}
