/* The list of suites, and those that need no timed code of their own. */
#include "cli/bench/bench.h"
#include "cli/race/reads.h"

/* As far from the cliff, and from 4K aliasing, as a distance can be. */
enum { NEUTRAL_DISTANCE = PAGE_BYTES / 2 };

/* A short call comes eight times over, so that the loop weighs less. */
static struct task repeated(size_t size, size_t src, size_t dst)
{
    return (struct task){&same_calls, size, src, dst, .calls = size < MIB ? 8 : 1};
}

static void add_at_offsets(struct race *race, struct task task)
{
    race_add(race, task,
             formatted("%s, +%zu to +%zu", size_label(task.size).text, task.src, task.dst));
}

static const char *mix_rows(struct race *race, size_t size)
{
    (void)size;
    const size_t in_l1 = 8 * KIB, in_l2 = 256 * KIB;
    const size_t *const spans =
        request.working_set ? SIZES(request.working_set) : SIZES(in_l1, in_l2);
    for (const struct mix *mix = request.mixes; mix < request.mixes + request.mix_count; mix++) {
        for (const size_t *span = spans; *span; span++)
            race_add(race,
                     (struct task){request.working_set ? &roaming_mixed_calls : &mixed_calls,
                                   .src_span = *span, *span, .input = &mix->histogram},
                     formatted("%s in %s", mix->name, size_label(*span).text));
        if (request.given & OPTION_CHAIN)
            race_add(race, chain_task(&mix->histogram), formatted("%s in a chain", mix->name));
    }
    return "One call of a mix of sizes";
}

static const char *size_rows(struct race *race, size_t size)
{
    const size_t src = request.src_offset;
    const size_t dst =
        request.given & OPTION_DST_OFFSET ? request.dst_offset : src + NEUTRAL_DISTANCE;
    race_add(race, repeated(size, src, dst), size_label(size).text);
    return request.operation == OPERATION_FILL
               ? formatted("One size repeated, at page + %zu", dst)
               : formatted("One size repeated, page + %zu to page + %zu", src, dst);
}

static const char *distance_rows(struct race *race, size_t size)
{
    static const size_t quick[] = {0, 1, 15, 16, 64, NEUTRAL_DISTANCE};
    static const size_t full[] = {0,   1,   8,   15,   16,   31,   32,   61,
                                  127, 128, 256, 2053, 3840, 4032, 4080, 4095};
    const size_t *const distances = request.quick ? quick : full, src = request.src_offset;
    for (size_t i = 0; i < (request.quick ? COUNT_OF(quick) : COUNT_OF(full)); i++)
        race_add(race, repeated(size, src, src + distances[i]), formatted("%zu", distances[i]));
    return formatted("%s at each %s mod 4096", size_label(size).text,
                     request.operation == OPERATION_FILL ? "dst" : "(dst - src)");
}

static const char *file_rows(struct race *race, size_t size)
{
    race_add(race, (struct task){&whole_file_reads, .size = size}, size_label(size).text);
    return "A whole cached file, from open to free";
}

static const char *read_offset_rows(struct race *race, size_t size)
{
    static const size_t offsets[] = {0, 1, 8, 16, 24, 32, 48, 64, 128, 256, 2048, 4080};
    for (size_t i = 0; i < COUNT_OF(offsets); i++)
        race_add(race, (struct task){&buffer_reads, size, .dst = offsets[i]},
                 formatted("%zu", offsets[i]));
    return formatted("read() of %s into a buffer at page + offset", size_label(size).text);
}

static const char *grid_rows(struct race *race, size_t size)
{
    add_at_offsets(race, repeated(size, 0, 0));
    add_at_offsets(race, repeated(size, 0, 1));  /* on the cliff */
    add_at_offsets(race, repeated(size, 0, 16)); /* on it too, as from mmap to malloc */
    add_at_offsets(race, repeated(size, 5, 2058));
    add_at_offsets(race, repeated(size, 1040, 0));
    return "One size repeated, at offsets from two page boundaries";
}

static const char *move_rows(struct race *race, size_t size)
{
    for (const size_t *shift = SIZES(1, 5, 64, 4097); *shift; shift++) {
        struct task up = repeated(size, 0, *shift), down = repeated(size, *shift, 0);
        up.in_one_buffer = down.in_one_buffer = true;
        add_at_offsets(race, up);
        add_at_offsets(race, down);
    }
    return "One size repeated, moved up or down within a buffer";
}

static const char *large_rows(struct race *race, size_t size)
{
    (void)size;
    add_at_offsets(race, repeated(64 * MIB, 0, 0));
    add_at_offsets(race, repeated(64 * MIB, 0, 16));
    if (!request.quick)
        add_at_offsets(race, repeated(512 * MIB, 5, 2058));
    return "One call that no cache holds";
}

/* The usual working set is several times any L3 cache that one core has. */
static const char *cold_rows(struct race *race, size_t size)
{
    static const char *const ways[COLD_WAYS] = {"warm to cold", "cold to cold", "cold to warm"};
    const size_t span = request.working_set ? request.working_set : 512 * MIB;
    const bool filling = request.operation == OPERATION_FILL;
    for (enum cold_way way = 0; way < (filling ? 1 : COLD_WAYS); way++)
        race_add(race, cold_task(way, size, span, 128 * MIB),
                 formatted("%s %s", size_label(size).text, filling ? "to cold" : ways[way]));
    return formatted("One size, at random places in %s", size_label(span).text);
}

/* clang-format off */
const struct suite *const suites[] = {
    &(const struct suite){
        "mix", "calls of mixed sizes, as programs make them", "mix", mix_rows,
        .traits = USUAL | SHOWS_REP | IN_NANOSECONDS,
        .options = OPTION_PEERS | OPTION_MEMSET | OPTION_OF_MIX},
    &(const struct suite){
        "sizes", "one size repeated, from 1 B to 64 MiB", "size", size_rows,
        SIZES(1, 8, 16, 32, 64, 100, 200, 400, KIB, 2113, 4 * KIB, 8 * KIB, 16 * KIB, 64 * KIB,
              256 * KIB, 2 * MIB, 8 * MIB, 64 * MIB),
        SIZES(16, 200, 2113, 64 * KIB, 8 * MIB),
        .turn.seconds = TURN_SECONDS, .traits = USUAL | SHOWS_REP | AT_OFFSETS,
        .options = OPTION_PEERS | OPTION_MEMSET | OPTION_SIZE | OPTION_OFFSETS},
    &(const struct suite){
        "distances", "one size at each (dst - src) mod 4096, where the cliff shows", "distance",
        distance_rows, SIZES(12 * KIB), /* in L1, and glibc with AVX2 has turned to rep movsb */
        .turn.seconds = TURN_SECONDS, .traits = USUAL | SHOWS_REP | AT_OFFSETS | TABLE_PER_SIZE,
        .options = OPTION_PEERS | OPTION_MEMSET | OPTION_SIZE | OPTION_SRC_OFFSET},
    &(const struct suite){
        "read", "a cached file: smartcopy_read_file, and read() at each buffer offset", "file size",
        file_rows, SIZES(100, 4 * KIB, 64 * KIB, MIB, 8 * MIB, 64 * MIB), SIZES(64 * MIB),
        ROUTINES({"read_file", .run = run_read_file}, {"read_malloc", .run = run_read_malloc}),
        .turn.seconds = TURN_SECONDS, .traits = USUAL, .options = OPTION_SIZE,
        .then = &(const struct suite){
            "read_offsets", NULL, "offset", read_offset_rows,
            SIZES(256 * KIB), /* cached, so that memory's own limit hides nothing */
            .routines = ROUTINES({"io_place", .run = run_placed_read}, {"read", .run = run_read}),
            .turn.seconds = TURN_SECONDS, .traits = AT_OFFSETS | TABLE_PER_SIZE | NOT_QUICK,
            .options = OPTION_SIZE}},
    &(const struct suite){
        "grid", "20 sizes from 1 B to 8 MiB, each at five pairs of offsets", "size and offsets",
        grid_rows, SIZES(1, 7, 16, 31, 48, 64, 100, 200, 400, 777, 1500, 2113, 4096, 8193, 16384,
                         65536, 262145, 524287, 2 * MIB, 8 * MIB), SIZES(16, 200, 2113, 65536),
        .traits = AT_OFFSETS, .options = OPTION_PEERS | OPTION_MEMSET | OPTION_SIZE},
    &(const struct suite){
        "cold", "1 KB to 5 MB, to and from memory that is in no cache", "size", cold_rows,
        SIZES(1000, 4100, 16400, 66000, 300000, 1100000, 5000000), SIZES(4100, 300000),
        .traits = LONG_TURNS,
        .options = OPTION_PEERS | OPTION_MEMSET | OPTION_SIZE | OPTION_WORKING_SET},
    &(const struct suite){
        "move", "between buffers that overlap", "size and offsets", move_rows,
        SIZES(24, 300, 2113, 8193, 262145, 8 * MIB), SIZES(24, 2113),
        .traits = AT_OFFSETS | OVERLAPS, .options = OPTION_PEERS | OPTION_SIZE},
    &(const struct suite){
        "large", "64 MiB and 512 MiB", "size and offsets", large_rows,
        .traits = LONG_TURNS | AT_OFFSETS, .options = OPTION_PEERS | OPTION_MEMSET},
    &threads_suite,
    &edge_suite,
    &ring_suite,
    &gather_suite,
    NULL,
};
/* clang-format on */
