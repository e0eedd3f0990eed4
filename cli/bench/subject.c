#include "cli/bench/subject.h"

#include "cli/bench/ring.h"
#include "cli/measure/copies.h"
#include "cli/measure/files.h"
#include "cli/measure/timing.h"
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

struct outcome {
    const char *routine;
    size_t size, count;
    double seconds;
};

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

unsigned subject_options(const struct settings *settings)
{
    const unsigned always = OPTION_ROUTINE | OPTION_COUNT | OPTION_JSON;
    const struct reader *reader = reader_named(settings->routine_name);
    if (reader && !settings->file)
        fatal("--routine %s needs --file", reader->name);
    if (reader)
        return always | OPTION_FILE | (reader->run ? 0 : OPTION_DST_OFFSET);
    if (settings->size_count != 1)
        fatal("--routine %s needs one --size", settings->routine_name);
    return always | OPTION_SIZE | OPTION_OFFSETS | OPTION_RING;
}

static struct outcome time_job(const struct settings *settings, const char *routine, size_t size,
                               void (*run)(void *, size_t), void *job)
{
    const size_t count = settings->count ? settings->count : 1 + USUAL_BYTES / (size + CALL_BYTES);
    const double start = now_seconds();
    run(job, count);
    return (struct outcome){routine, size, count, now_seconds() - start};
}

static struct outcome time_ring(const struct settings *settings, struct routine routine)
{
    struct ring ring = ring_make(settings, settings->sizes[0]);
    struct ring_job job = {&ring, routine.copy};
    const struct outcome outcome = time_job(settings, routine.name, ring.payload, run_ring, &job);
    ring_free(&ring);
    return outcome;
}

static struct outcome time_copies(const struct settings *settings, struct routine routine)
{
    const struct copy_call call = {settings->sizes[0], settings->src_offset, settings->dst_offset};
    const size_t room = call.size + call.src + call.dst + 1;
    char *src = touched_alloc(room, 1), *dst = touched_alloc(room, 2);
    struct copy_job job = {
        .copy = routine.copy, .dst = dst, .src = src, .calls = &call, .count = 1};
    const struct outcome outcome = time_job(settings, routine.name, call.size, run_copies, &job);
    touched_free(src, room);
    touched_free(dst, room);
    return outcome;
}

static struct outcome time_plain_reads(const struct settings *settings, int fd, size_t size)
{
    /* It has huge pages where it can, so that few page faults are counted. */
    char *pages = smartcopy_io_alloc_direct(settings->dst_offset + size);
    if (!pages)
        fatal_errno("cannot allocate %s", size_label(size).text);
    for (size_t i = 0; i < size; i += PAGE_BYTES)
        pages[settings->dst_offset + i] = 0;
    struct read_job job = {fd, pages + settings->dst_offset, size};
    const struct outcome outcome = time_job(settings, "read", size, run_reads, &job);
    smartcopy_io_free(pages);
    return outcome;
}

static struct outcome time_reader(const struct settings *settings, const struct reader *reader)
{
    struct stat status;
    const int fd = open(settings->file, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a FIFO would wait */
    if (fd < 0 || fstat(fd, &status) != 0)
        fatal_errno("cannot read '%s'", settings->file);
    if (!S_ISREG(status.st_mode) || status.st_size == 0)
        fatal("'%s' is empty, or is not a regular file", settings->file);
    const size_t size = (size_t)status.st_size;
    const struct outcome outcome =
        reader->run ? time_job(settings, reader->name, size, reader->run, (void *)settings->file)
                    : time_plain_reads(settings, fd, size);
    close(fd);
    return outcome;
}

static struct outcome time_subject(const struct settings *settings)
{
    const struct reader *reader = reader_named(settings->routine_name);
    if (reader)
        return time_reader(settings, reader);
    const struct routine routine = routine_named(settings->routine_name);
    return (settings->given & OPTION_RING ? time_ring : time_copies)(settings, routine);
}

void subject_run(const struct settings *settings)
{
    const struct outcome outcome = time_subject(settings);
    const double each = outcome.seconds / (double)outcome.count;
    const double gb_per_second = (double)outcome.size / each / 1e9;
    if (!(settings->given & OPTION_JSON)) {
        put_terminal(stdout, outcome.routine);
        printf(": %zu x %s in %s; %s each, %s GB/s\n", outcome.count, size_label(outcome.size).text,
               duration_label(outcome.seconds).text, duration_label(each).text,
               number_label(gb_per_second).text);
        return;
    }
    struct json json = {.out = stdout};
    json_object(&json, NULL);
    json_one_line(&json);
    json_string(&json, "routine", outcome.routine);
    json_uint(&json, "size", outcome.size);
    json_uint(&json, "count", outcome.count);
    json_number(&json, "ns", each * 1e9);
    json_number(&json, "gb_per_s", gb_per_second);
    json_end(&json);
}
