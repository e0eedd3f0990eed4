/* What smartcopy_stream is for: filling a ring fast, and sparing what else is in the cache. */
#include "cli/bench/bench.h"
#include "cli/host/host.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <stdlib.h>

/* Ordinary stores leave their write-backs to the next turn, so a turn must outlast the cache. */
enum { RING_TURN_FACTOR = 8 };

/* Between two visits to a hot set, this many times its size goes into the ring. */
enum { BURST_FACTOR = 8 };

/* Each payload starts `dst_offset` bytes past a cache line. */
struct ring {
    char *slots, *source;
    size_t size, payload, src_offset, dst_offset;
    size_t next; /* the slot to fill */
};

/* One repeat is one payload. Contestants share the ring, so that none finds its slots cached. */
struct ring_job {
    struct ring *ring;
    smartcopy_copy_fn *copy;
};

static struct ring ring_make(const struct bench *bench, size_t payload)
{
    if (!payload || bench->dst_offset + payload > bench->ring_size)
        fatal("a ring of %s cannot take payloads of %s at offset %zu",
              size_label(bench->ring_size).text, size_label(payload).text, bench->dst_offset);
    return (struct ring){.slots = touched_alloc(bench->ring_size, 2),
                         .source = touched_alloc(bench->src_offset + payload, 1),
                         .size = bench->ring_size,
                         .payload = payload,
                         .src_offset = bench->src_offset,
                         .dst_offset = bench->dst_offset};
}

static void ring_free(struct ring *ring)
{
    touched_free(ring->slots, ring->size);
    touched_free(ring->source, ring->src_offset + ring->payload);
}

static void run_ring(void *ring_job, size_t repeats)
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

double ring_seconds(const struct bench *bench, struct routine routine, size_t count)
{
    struct ring ring = ring_make(bench, bench->sizes[0]);
    const double seconds = seconds_of(run_ring, &(struct ring_job){&ring, routine.copy}, count);
    ring_free(&ring);
    return seconds;
}

/* For a producer that publishes each payload by itself. */
static void *stream_and_fence(void *dst, const void *src, size_t n)
{
    smartcopy_stream(dst, src, n);
    smartcopy_stream_fence();
    return dst;
}

static void race_payload(struct table *table, const struct bench *bench, size_t payload)
{
    struct ring ring = ring_make(bench, payload);
    struct row *row =
        table_add_row(table, xasprintf("%s", size_label(payload).text), (double)payload);
    struct ring_job jobs[MAX_COLUMNS];
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct routine writer = table->columns.routines[i];
        routine_verify(writer, ring.slots + ring.dst_offset, ring.source + ring.src_offset,
                       payload);
        jobs[i] = (struct ring_job){&ring, writer.copy};
        row->contestants[i] = (struct contestant){.run = run_ring, .job = &jobs[i]};
    }
    table_race(table);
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

static void race_hot_set(struct table *table, struct ring *ring, size_t size)
{
    struct row *row = table_add_row(table, xasprintf("%s", size_label(size).text), LINE_BYTES);
    row->calls = size / LINE_BYTES;
    struct line *lines = hot_set_make(row->calls);
    struct hot_job jobs[MAX_COLUMNS];
    for (size_t i = 0; i < table->columns.count; i++) {
        jobs[i] = (struct hot_job){lines, row->calls, {ring, table->columns.routines[i].copy}};
        row->contestants[i] = (struct contestant){
            .run = visit_hot_set, .job = &jobs[i], .prepare = warm_then_write, .repeats = 1};
    }
    table_race(table);
    touched_free((char *)lines, row->calls * sizeof *lines);
}

static void measure_hot_sets(struct bench *bench, struct columns writers, size_t payload)
{
    const struct cpu *cpu = &host_get()->cpu;
    /* A hypervisor may report any size of cache, or none. */
    const size_t sizes[] = {smaller(larger(cpu->l2 / 2, 128 * KIB), MIB),
                            smaller(larger(cpu->l3 / 8, 2 * MIB), 4 * MIB)};
    writers.routines[1] = (struct routine){.name = "no copies"}; /* a fence changes nothing here */
    struct table *table = bench_add_table(
        bench,
        (struct table){.name = "hot_set",
                       .title = xasprintf("One load from a hot set, after a burst of %s payloads",
                                          size_label(payload).text),
                       .axis = "hot set",
                       .unit = UNIT_NANOSECONDS,
                       .columns = writers,
                       .planned_rows = COUNT_OF(sizes)});
    struct ring ring = ring_make(bench, payload);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        race_hot_set(table, &ring, sizes[i]);
    ring_free(&ring);
}

void suite_ring(struct bench *bench)
{
    static const size_t usual[] = {2 * KIB, 4 * KIB, 8 * KIB};
    const struct list payloads = sizes_or(bench, LIST_OF(usual), LIST_OF(usual));
    struct columns writers = {.count = 2,
                              .routines = {routine_named("stream", OPERATION_COPY),
                                           {.name = "stream+fence", .copy = stream_and_fence}}};
    for (size_t i = 0; i < bench->routines.count; i++)
        writers.routines[writers.count++] = bench->routines.routines[i];
    struct table *table =
        bench_add_table(bench, (struct table){.name = "ring",
                                              .title = xasprintf("Payloads into a ring of %s",
                                                                 size_label(bench->ring_size).text),
                                              .axis = "payload",
                                              .columns = writers,
                                              .planned_rows = payloads.count});
    table->turn_seconds *= RING_TURN_FACTOR;
    for (size_t i = 0; i < payloads.count; i++)
        race_payload(table, bench, payloads.values[i]);
    measure_hot_sets(bench, writers, payloads.values[payloads.count / 2]);
}
