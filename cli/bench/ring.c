/* What smartcopy_stream is for: filling a ring fast, and sparing what else is in the cache. */
#include "cli/bench/ring.h"

#include "cli/bench/suites.h"
#include "cli/host/host.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <stdlib.h>

/* Ordinary stores leave their write-backs to the next turn, so a turn must outlast the cache. */
enum { RING_TURN_FACTOR = 8 };

/* Between two visits to a hot set, this many times its size goes into the ring. */
enum { BURST_FACTOR = 8 };

struct ring ring_make(const struct settings *settings, size_t payload)
{
    if (!payload || settings->dst_offset + payload > settings->ring_size)
        fatal("a ring of %s cannot take payloads of %s at offset %zu",
              size_label(settings->ring_size).text, size_label(payload).text, settings->dst_offset);
    return (struct ring){.slots = touched_alloc(settings->ring_size, 2),
                         .source = touched_alloc(settings->src_offset + payload, 1),
                         .size = settings->ring_size,
                         .payload = payload,
                         .src_offset = settings->src_offset,
                         .dst_offset = settings->dst_offset};
}

void ring_free(struct ring *ring)
{
    touched_free(ring->slots, ring->size);
    touched_free(ring->source, ring->src_offset + ring->payload);
}

void run_ring(void *ring_job, size_t repeats)
{
    const struct ring_job job = *(const struct ring_job *)ring_job;
    const struct ring ring = *job.ring;
    const size_t stride = (ring.payload + LINE_BYTES - 1) / LINE_BYTES * LINE_BYTES;
    size_t next = ring.next;
    for (; repeats--; next += stride) {
        if (next + ring.dst_offset + ring.payload > ring.size)
            next = 0;
        job.copy(ring.slots + next + ring.dst_offset, ring.source + ring.src_offset, ring.payload);
    }
    smartcopy_stream_fence();
    job.ring->next = next;
}

/* For a producer that publishes each payload by itself. */
static void *stream_and_fence(void *dst, const void *src, size_t n)
{
    smartcopy_stream(dst, src, n);
    smartcopy_stream_fence();
    return dst;
}

struct writers {
    struct routine routines[MAX_COLUMNS];
    size_t count;
};

static struct writers list_writers(const struct settings *settings)
{
    struct writers writers = {{routine_named("stream"), {"stream+fence", stream_and_fence}}, 2};
    for (size_t i = 0; i < settings->routine_count; i++)
        writers.routines[writers.count++] = settings->routines[i];
    return writers;
}

static void race_payload(struct table *table, const struct settings *settings,
                         const struct writers *writers, size_t payload)
{
    struct ring ring = ring_make(settings, payload);
    struct ring_job jobs[MAX_COLUMNS];
    struct contestant contestants[MAX_COLUMNS];
    for (size_t i = 0; i < writers->count; i++) {
        routine_verify(writers->routines[i], ring.slots + ring.dst_offset,
                       ring.source + ring.src_offset, payload);
        jobs[i] = (struct ring_job){&ring, writers->routines[i].copy};
        contestants[i] = (struct contestant){.run = run_ring, .job = &jobs[i]};
    }
    struct settings long_turns = *settings;
    long_turns.turn_seconds *= RING_TURN_FACTOR;
    const struct row row = {.label = xasprintf("%s", size_label(payload).text),
                            .bytes = (double)payload};
    table_add_row(table, row, contestants, 1);
    table_race(table, &long_turns);
    ring_free(&ring);
}

struct line {
    _Alignas(LINE_BYTES) struct line *next;
};

/* One cycle through all the lines in a scattered order, which no prefetcher follows. */
static struct line *hot_set_make(size_t count)
{
    struct line *lines = (void *)touched_alloc(count * sizeof *lines, 0);
    unsigned short seed[3] = {1, 2, 3};
    lines[0].next = &lines[0];
    for (size_t i = 1; i < count; i++) {
        struct line *before = &lines[(size_t)nrand48(seed) % i];
        lines[i].next = before->next;
        before->next = &lines[i];
    }
    return lines;
}

struct hot_job {
    const struct line *lines;
    size_t count;
    struct ring_job writer; /* its `copy` is NULL to leave the cache alone */
};

static void visit_hot_set(void *hot_job, size_t repeats)
{
    const struct hot_job *job = hot_job;
    const volatile struct line *line = job->lines;
    for (size_t loads = repeats * job->count; loads; loads--)
        line = line->next;
}

static void warm_then_write(void *hot_job)
{
    struct hot_job *job = hot_job;
    const size_t burst = BURST_FACTOR * job->count * LINE_BYTES;
    visit_hot_set(job, 2);
    if (job->writer.copy)
        run_ring(&job->writer, 1 + burst / job->writer.ring->payload);
}

static void race_hot_set(struct table *table, const struct settings *settings,
                         const struct writers *writers, struct ring *ring, size_t size)
{
    const size_t count = size / LINE_BYTES;
    struct line *lines = hot_set_make(count);
    struct hot_job jobs[MAX_COLUMNS];
    struct contestant contestants[MAX_COLUMNS];
    for (size_t i = 0; i < writers->count; i++) {
        jobs[i] = (struct hot_job){lines, count, {ring, writers->routines[i].copy}};
        contestants[i] = (struct contestant){
            .run = visit_hot_set, .job = &jobs[i], .prepare = warm_then_write, .repeats = 1};
    }
    const struct row row = {.label = xasprintf("%s", size_label(size).text), .bytes = LINE_BYTES};
    table_add_row(table, row, contestants, count);
    table_race(table, settings);
    touched_free((char *)lines, count * sizeof *lines);
}

static struct table *start_table(struct bench *bench, const struct writers *writers,
                                 struct table heading)
{
    struct table *table = table_start(bench, heading);
    for (size_t i = 0; i < writers->count; i++)
        table_add_column(table, writers->routines[i].name);
    return table;
}

/* A hypervisor may report any size of cache, or none. */
static size_t within(uint64_t size, size_t low, size_t high)
{
    return size < low ? low : size > high ? high : (size_t)size;
}

static void measure_hot_sets(struct bench *bench, struct writers writers, size_t payload)
{
    const struct cpu *cpu = &host_get()->cpu;
    const size_t sizes[] = {within(cpu->l2 / 2, 128 * KIB, MIB),
                            within(cpu->l3 / 8, 2 * MIB, 4 * MIB)};
    writers.routines[1] = (struct routine){"no copies", NULL}; /* a fence changes nothing here */
    struct table *table = start_table(
        bench, &writers,
        (struct table){.name = "hot_set",
                       .title = xasprintf("One load from a hot set, after a burst of %s payloads",
                                          size_label(payload).text),
                       .axis = "hot set",
                       .unit = UNIT_NANOSECONDS,
                       .planned_rows = COUNT_OF(sizes)});
    struct ring ring = ring_make(bench->settings, payload);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        race_hot_set(table, bench->settings, &writers, &ring, sizes[i]);
    ring_free(&ring);
}

void suite_ring(struct bench *bench)
{
    static const size_t usual[] = {2 * KIB, 4 * KIB, 8 * KIB};
    const struct settings *settings = bench->settings;
    const struct list payloads = sizes_or(settings, LIST_OF(usual));
    const struct writers writers = list_writers(settings);
    struct table *table =
        start_table(bench, &writers,
                    (struct table){.name = "ring",
                                   .title = xasprintf("Payloads into a ring of %s",
                                                      size_label(settings->ring_size).text),
                                   .axis = "payload",
                                   .planned_rows = payloads.count});
    for (size_t i = 0; i < payloads.count; i++)
        race_payload(table, settings, &writers, payloads.values[i]);
    measure_hot_sets(bench, writers, payloads.values[payloads.count / 2]);
}
