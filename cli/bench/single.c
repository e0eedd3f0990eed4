/* --routine: one routine alone, for perf or a profiler to look at. */
#include "cli/bench/bench.h"
#include "cli/measure/reads.h"
#include "cli/util/escape.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <fcntl.h>
#include <smartcopy/io.h>
#include <sys/stat.h>
#include <unistd.h>

/* Unless --count says otherwise, about this many bytes are moved, a short call counting as more. */
enum { USUAL_BYTES = 1 << 30, CALL_BYTES = 64 };

/* `run` is NULL for the plain read(), which goes to a buffer at --dst-offset. */
static const struct reader {
    const char *name;
    void (*run)(void *path, size_t repeats);
} readers[] = {{"read", NULL}, {"read_malloc", run_read_malloc}, {"read_file", run_read_file}};

static const struct reader *reader_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (routine_is_called(name, readers[i].name))
            return &readers[i];
    return NULL;
}

unsigned single_options(const struct bench *bench)
{
    const unsigned always = OPTION_ROUTINE | OPTION_COUNT | OPTION_JSON;
    const struct reader *reader = reader_named(bench->routine_name);
    if (reader && !bench->file)
        fatal("--routine %s needs --file", reader->name);
    if (reader)
        return always | OPTION_FILE | (reader->run ? 0 : OPTION_DST_OFFSET);
    if (bench->size_count != 1)
        fatal("--routine %s needs one --size", bench->routine_name);
    return always | OPTION_SIZE | OPTION_OFFSETS | OPTION_RING | OPTION_MEMSET;
}

static double time_copies(const struct bench *bench, struct routine routine, size_t count)
{
    if (bench->given & OPTION_RING)
        return ring_seconds(bench, routine, count);
    struct call call = {bench->sizes[0], bench->src_offset, bench->dst_offset};
    struct calls_job job = {one_call(buffers_make(call.size + call.src + call.dst + 1), &call),
                            routine};
    const double seconds = seconds_of(run_calls, &job, count);
    buffers_free(job.workload.buffers);
    return seconds;
}

static size_t size_of_file(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        fatal_errno("cannot read '%s'", path);
    if (!S_ISREG(status.st_mode) || status.st_size == 0)
        fatal("'%s' is empty, or is not a regular file", path);
    return (size_t)status.st_size;
}

static double time_plain_reads(const struct bench *bench, size_t size, size_t count)
{
    /* It has huge pages where it can, so that few page faults are counted. */
    char *pages = smartcopy_io_alloc_direct(bench->dst_offset + size);
    if (!pages)
        fatal_errno("cannot allocate %s", size_label(size).text);
    for (size_t i = 0; i < size; i += PAGE_BYTES)
        pages[bench->dst_offset + i] = 0;
    struct read_job job = {open(bench->file, O_RDONLY | O_CLOEXEC), pages + bench->dst_offset,
                           size};
    if (job.fd < 0)
        fatal_errno("cannot read '%s'", bench->file);
    const double seconds = seconds_of(run_reads, &job, count);
    close(job.fd);
    smartcopy_io_free(pages);
    return seconds;
}

static void report(const struct bench *bench, const char *name, size_t size, size_t count,
                   double seconds)
{
    const double each = seconds / (double)count, gb_per_second = (double)size / each / 1e9;
    if (!(bench->given & OPTION_JSON)) {
        put_terminal(stdout, name);
        printf(": %zu x %s in %s; %s each, %s GB/s\n", count, size_label(size).text,
               duration_label(seconds).text, duration_label(each).text,
               number_label(gb_per_second).text);
        return;
    }
    struct json json = {.out = stdout};
    json_object(&json, NULL);
    json_one_line(&json);
    json_string(&json, "routine", name);
    json_uint(&json, "size", size);
    json_uint(&json, "count", count);
    json_number(&json, "ns", each * 1e9);
    json_number(&json, "gb_per_s", gb_per_second);
    json_end(&json);
}

void single_run(const struct bench *bench)
{
    const struct reader *reader = reader_named(bench->routine_name);
    const size_t size = reader ? size_of_file(bench->file) : bench->sizes[0];
    const size_t count = bench->count ? bench->count : 1 + USUAL_BYTES / (size + CALL_BYTES);
    if (reader) {
        report(bench, reader->name, size, count,
               reader->run ? seconds_of(reader->run, (void *)bench->file, count)
                           : time_plain_reads(bench, size, count));
    } else {
        const struct routine routine = routine_named(bench->routine_name, bench->operation);
        report(bench, routine.name, size, count, time_copies(bench, routine, count));
    }
}
