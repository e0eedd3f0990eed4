#include "cli/bench/suites.h"

#include "cli/bench/works.h"
#include "cli/host/host.h"
#include "cli/race/calls.h"
#include "cli/race/reads.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <string.h>

#define SIZES(...) ((const size_t[]){__VA_ARGS__, 0})
#define ROUTINES(...) ((const struct routine[]){__VA_ARGS__, {0}})

/* Less than the scheduler's time slice. A turn beside a slow `rep movsb` must last this long, since
 * idle vector units take some 20 us to wake. */
#define TURN_SECONDS 2e-3

/* As far from the cliff, and from 4K aliasing, as a distance can be. */
enum { NEUTRAL_DISTANCE = PAGE_BYTES / 2 };

void table_set_title(struct table *table, const struct request *request, const char *format, ...)
{
    char *const rest = stpcpy(table->title, request->operation == OPERATION_FILL ? "memset: " : "");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(rest, sizeof table->title - strlen(table->title), format, arguments);
    va_end(arguments);
}

static void mix_rows(struct table *table, const struct request *request, size_t size)
{
    (void)size;
    const size_t in_l1 = 8 * KIB, in_l2 = 256 * KIB;
    const size_t *const spans =
        request->working_set ? SIZES(request->working_set) : SIZES(in_l1, in_l2);
    for (const struct mix *mix = request->mixes; mix < request->mixes + request->mix_count; mix++) {
        for (const size_t *span = spans; *span; span++)
            race_add(&table->race, request->working_set ? &roaming_mixed_calls : &mixed_calls,
                     (struct task){.src_span = *span, .dst_span = *span, .input = &mix->histogram},
                     "%s in %s", mix->name, size_label(*span).text);
        if (request->given & OPTION_CHAIN)
            race_add(&table->race, &chained_calls,
                     (struct task){.dst_span = in_l1, .input = &mix->histogram}, "%s in a chain",
                     mix->name);
    }
}

static void size_rows(struct table *table, const struct request *request, size_t size)
{
    const size_t src = request->src_offset;
    const size_t dst =
        request->given & OPTION_DST_OFFSET ? request->dst_offset : src + NEUTRAL_DISTANCE;
    if (request->operation == OPERATION_FILL)
        table_set_title(table, request, "One size repeated, at page + %zu", dst);
    else
        table_set_title(table, request, "One size repeated, page + %zu to page + %zu", src, dst);
    race_add(&table->race, &repeated_calls, (struct task){size, src, .dst = dst}, "%s",
             size_label(size).text);
}

static void distance_rows(struct table *table, const struct request *request, size_t size)
{
    static const size_t quick[] = {0, 1, 15, 16, 64, NEUTRAL_DISTANCE};
    static const size_t full[] = {0,   1,   8,   15,   16,   31,   32,   61,
                                  127, 128, 256, 2053, 3840, 4032, 4080, 4095};
    const bool is_quick = request->given & OPTION_QUICK;
    const size_t *const distances = is_quick ? quick : full, src = request->src_offset;
    table_set_title(table, request, "%s at each %s mod 4096", size_label(size).text,
                    request->operation == OPERATION_FILL ? "dst" : "(dst - src)");
    for (size_t i = 0; i < (is_quick ? COUNT_OF(quick) : COUNT_OF(full)); i++)
        race_add(&table->race, &repeated_calls, (struct task){size, src, .dst = src + distances[i]},
                 "%zu", distances[i]);
}

static void file_rows(struct table *table, const struct request *request, size_t size)
{
    (void)request;
    race_add(&table->race, &whole_file_reads, (struct task){.size = size}, "%s",
             size_label(size).text);
}

static void read_offset_rows(struct table *table, const struct request *request, size_t size)
{
    static const size_t offsets[] = {0, 1, 8, 16, 24, 32, 48, 64, 128, 256, 2048, 4080};
    table_set_title(table, request, "read() of %s into a buffer at page + offset",
                    size_label(size).text);
    for (size_t i = 0; i < COUNT_OF(offsets); i++)
        race_add(&table->race, &buffer_reads, (struct task){size, .dst = offsets[i]}, "%zu",
                 offsets[i]);
}

static void add_call(struct table *table, size_t size, size_t src, size_t dst)
{
    race_add(&table->race, table->suite->traits & OVERLAPS ? &overlapping_calls : &repeated_calls,
             (struct task){size, src, .dst = dst}, "%s, +%zu to +%zu", size_label(size).text, src,
             dst);
}

static void grid_rows(struct table *table, const struct request *request, size_t size)
{
    (void)request;
    add_call(table, size, 0, 0);
    add_call(table, size, 0, 1);  /* on the cliff */
    add_call(table, size, 0, 16); /* on it too, as from mmap to malloc */
    add_call(table, size, 5, 2058);
    add_call(table, size, 1040, 0);
}

static void move_rows(struct table *table, const struct request *request, size_t size)
{
    (void)request;
    for (const size_t *shift = SIZES(1, 5, 64, 4097); *shift; shift++) {
        add_call(table, size, 0, *shift);
        add_call(table, size, *shift, 0);
    }
}

static void large_rows(struct table *table, const struct request *request, size_t size)
{
    (void)size;
    add_call(table, 64 * MIB, 0, 0);
    add_call(table, 64 * MIB, 0, 16);
    if (!(request->given & OPTION_QUICK))
        add_call(table, 512 * MIB, 5, 2058);
}

static void thread_rows(struct table *table, const struct request *request, size_t size)
{
    (void)request;
    static const struct transfer transfers[] = {
        {"copy, warm", false, false, 0},        {"copy, fresh", false, true, 0},
        {"read, warm", true, false, 0},         {"read, fresh", true, true, 0},
        {"read, warm at +16", true, false, 16}, /* on the cliff, as from malloc */
    };
    for (const struct transfer *row = transfers; row < transfers + COUNT_OF(transfers); row++)
        race_add(&table->race, &large_transfers, (struct task){size, .dst = row->dst, .input = row},
                 "%s %s", size_label(size).text, row->label);
}

/* The usual working set is several times any L3 cache that one core has. */
static void cold_rows(struct table *table, const struct request *request, size_t size)
{
    static const size_t turn_bytes = 128 * MIB;
    static const char *const ways[COLD_WAYS] = {[WARM_TO_COLD] = "warm to cold",
                                                [COLD_TO_COLD] = "cold to cold",
                                                [COLD_TO_WARM] = "cold to warm"};
    const size_t span = request->working_set ? request->working_set : 512 * MIB;
    const bool filling = request->operation == OPERATION_FILL;
    table_set_title(table, request, "One size, at random places in %s", size_label(span).text);
    for (enum cold_way way = 0; way < (filling ? 1 : COLD_WAYS); way++)
        race_add(&table->race, &scattered_calls, cold_task(way, size, span, &turn_bytes), "%s %s",
                 size_label(size).text, filling ? "to cold" : ways[way]);
}

static void edge_rows(struct table *table, const struct request *request, size_t size)
{
    (void)size;
    static const struct edge edges[] = {
        {{"8 B from before an unmapped page", "8 B"}, 8, BEFORE_UNMAPPED, APART, false},
        {{"8 B to before an untouched page", "8 B before an untouched page"},
         8,
         IN_PAGE,
         BEFORE_UNTOUCHED,
         false},
        {{"0 B from NULL", "0 B"}, 0, AT_NULL, APART, false},
        {{"0 B from NULL to NULL", "0 B at NULL"}, 0, AT_NULL, AT_NULL, false},
        {{"16 B there and back", "16 B here and there"}, 16, IN_PAGE, FURTHER_IN_PAGE, true},
    };
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        race_add(&table->race, &edge_calls, (struct task){.input = &edges[i]}, "%s",
                 edges[i].labels[request->operation]);
}

static struct task ring_task(const struct request *request, size_t payload, size_t hot_set)
{
    return (struct task){payload, request->src_offset, request->dst_offset, hot_set,
                         .dst_span = request->ring_size};
}

static void ring_rows(struct table *table, const struct request *request, size_t size)
{
    table_set_title(table, request, "Payloads into a ring of %s",
                    size_label(request->ring_size).text);
    race_add(&table->race, &ring_writes, ring_task(request, size, 0), "%s", size_label(size).text);
}

static void hot_set_rows(struct table *table, const struct request *request, size_t size)
{
    (void)size;
    const size_t payload = request->size_count ? request->sizes[request->size_count / 2] : 4 * KIB;
    const struct cpu *const cpu = &host_get()->cpu;
    /* A hypervisor may report any size of cache, or none. */
    const size_t *const hot_sets = SIZES(smaller(larger((size_t)cpu->l2 / 2, 128 * KIB), MIB),
                                         smaller(larger((size_t)cpu->l3 / 8, 2 * MIB), 4 * MIB));
    table_set_title(table, request, "One load from a hot set, after a burst of %s payloads",
                    size_label(payload).text);
    for (const size_t *hot_set = hot_sets; *hot_set; hot_set++)
        race_add(&table->race, &hot_set_loads, ring_task(request, payload, *hot_set), "%s",
                 size_label(*hot_set).text);
}

static void gather_rows(struct table *table, const struct request *request, size_t size)
{
    (void)request;
    for (const size_t *pool = SIZES(256 * KIB, 8 * MIB, 512 * MIB); *pool; pool++)
        race_add(&table->race, &scattered_pieces, (struct task){size, .src_span = *pool},
                 "1 B to %s, from %s", size_label(size).text, size_label(*pool).text);
}

/* clang-format off */
const struct suite suites[] = {
    {"mix", "calls of mixed sizes, as programs make them",
     "One call of a mix of sizes", "mix", mix_rows,
     .traits = USUAL | SHOWS_REP | IN_NANOSECONDS,
     .options = OPTION_ROUTINES | OPTION_MIXES},

    {"sizes", "one size repeated, from 1 B to 64 MiB",
     "", "size", size_rows,
     .sizes = SIZES(1, 8, 16, 32, 64, 100, 200, 400, KIB, 2113, 4 * KIB, 8 * KIB, 16 * KIB,
                    64 * KIB, 256 * KIB, 2 * MIB, 8 * MIB, 64 * MIB),
     .quick_sizes = SIZES(16, 200, 2113, 64 * KIB, 8 * MIB),
     .turn.seconds = TURN_SECONDS,
     .traits = USUAL | SHOWS_REP | AT_OFFSETS,
     .options = OPTION_ROUTINES | OPTION_SIZE | OPTION_OFFSETS},

    {"distances", "one size at each (dst - src) mod 4096, where the cliff shows",
     "", "distance", distance_rows,
     .sizes = SIZES(12 * KIB), /* in L1, and glibc with AVX2 has turned to rep movsb */
     .turn.seconds = TURN_SECONDS,
     .traits = USUAL | SHOWS_REP | AT_OFFSETS | TABLE_PER_SIZE,
     .options = OPTION_ROUTINES | OPTION_SIZE | OPTION_SRC_OFFSET},

    {"read", "a cached file: smartcopy_read_file, and read() at each buffer offset",
     "A whole cached file, from open to free", "file size", file_rows,
     .sizes = SIZES(100, 4 * KIB, 64 * KIB, MIB, 8 * MIB, 64 * MIB),
     .quick_sizes = SIZES(64 * MIB),
     .routines = ROUTINES({"read_file", .run = run_read_file},
                          {"read_malloc", .run = run_read_malloc}),
     .turn.seconds = TURN_SECONDS,
     .traits = USUAL | COPIES_ONLY,
     .options = OPTION_SIZE},
    {"read_offsets", NULL,
     "", "offset", read_offset_rows,
     .sizes = SIZES(256 * KIB), /* cached, so that memory's own limit hides nothing */
     .routines = ROUTINES({"io_place", .run = run_placed_read}, {"read", .run = run_read}),
     .turn.seconds = TURN_SECONDS,
     .traits = AT_OFFSETS | TABLE_PER_SIZE | NOT_QUICK,
     .options = OPTION_SIZE},

    {"grid", "20 sizes from 1 B to 8 MiB, each at five pairs of offsets",
     "One size repeated, at offsets from two page boundaries", "size and offsets", grid_rows,
     .sizes = SIZES(1, 7, 16, 31, 48, 64, 100, 200, 400, 777, 1500, 2113, 4096, 8193, 16384, 65536,
                    262145, 524287, 2 * MIB, 8 * MIB),
     .quick_sizes = SIZES(16, 200, 2113, 65536),
     .traits = AT_OFFSETS,
     .options = OPTION_ROUTINES | OPTION_SIZE},

    {"cold", "1 KB to 5 MB, to and from memory that is in no cache",
     "", "size", cold_rows,
     .sizes = SIZES(1000, 4100, 16400, 66000, 300000, 1100000, 5000000),
     .quick_sizes = SIZES(4100, 300000),
     .traits = LONG_TURNS,
     .options = OPTION_ROUTINES | OPTION_SIZE | OPTION_WORKING_SET},

    {"move", "between buffers that overlap",
     "One size repeated, moved up or down within a buffer", "size and offsets", move_rows,
     .sizes = SIZES(24, 300, 2113, 8193, 262145, 8 * MIB),
     .quick_sizes = SIZES(24, 2113),
     .traits = COPIES_ONLY | AT_OFFSETS | OVERLAPS,
     .options = OPTION_ROUTINES | OPTION_SIZE},

    {"large", "64 MiB and 512 MiB",
     "One call that no cache holds", "size and offsets", large_rows,
     .traits = LONG_TURNS | AT_OFFSETS,
     .options = OPTION_ROUTINES},

    {"threads", "smartcopy_parallel_copy and _read, into warm and fresh memory",
     "One copy or read on several threads", "size and work", thread_rows,
     .sizes = SIZES(2 * MIB, 8 * MIB, 48 * MIB, 256 * MIB),
     .quick_sizes = SIZES(48 * MIB),
     .routines = ROUTINES({"parallel", .run = run_on_threads},
                          {"one_thread", .run = run_on_one_thread}, {"libc", .run = run_in_libc}),
     .turn.repeats = 1,
     .traits = COPIES_ONLY | LONG_TURNS | ALL_CORES,
     .options = OPTION_SIZE},

    {"edge", "short calls beside an absent page, at NULL, and there and back",
     "One short call in an awkward place", "case", edge_rows,
     .traits = IN_NANOSECONDS,
     .options = OPTION_ROUTINES},

    {"ring", "smartcopy_stream beside memcpy: throughput, and the harm to a hot working set",
     "", "payload", ring_rows,
     .sizes = SIZES(2 * KIB, 4 * KIB, 8 * KIB),
     .routines = ROUTINES({"stream", .copy = smartcopy_stream},
                          {"stream+fence", .copy = stream_and_fence}),
     .turn.seconds = 8 * TURN_SECONDS, /* plain stores leave their write-backs to the next turn */
     .traits = COPIES_ONLY | SHOWS_REP,
     .options = OPTION_ROUTINES | OPTION_SIZE | OPTION_OFFSETS | OPTION_RING},
    {"hot_set", NULL,
     "", "hot set", hot_set_rows,
     .routines = ROUTINES({"stream", .copy = smartcopy_stream}, {.name = "no copies"}),
     .turn.repeats = 1,
     .traits = SHOWS_REP | IN_NANOSECONDS,
     .options = OPTION_ROUTINES},

    {"gather", "smartcopy_gather beside a loop of memcpy, and of 16-byte moves that overrun",
     "One piece of many, at random places in a pool", "pieces and pool", gather_rows,
     .sizes = SIZES(16, 64, 256, 1000),
     .quick_sizes = SIZES(64),
     .routines = ROUTINES({"gather", .run = run_gather}, {"memcpy", .run = run_memcpy_loop},
                          {"overrun", .run = run_overrunning_loop}),
     .turn.repeats = 1,
     .traits = COPIES_ONLY | IN_NANOSECONDS,
     .options = OPTION_SIZE},

    {0},
};
/* clang-format on */
