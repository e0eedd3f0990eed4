#include "cli/bench/single.h"

#include "cli/bench/works.h"
#include "cli/race/calls.h"
#include "cli/race/reads.h"
#include "cli/report/report.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <sys/stat.h>

/* Unless --count says otherwise, about this many bytes are moved, a short call counting as more. */
enum { USUAL_BYTES = 1 << 30, CALL_BYTES = 64 };

static const struct reader {
    struct routine routine;
    const struct work *work;
} readers[] = {{{"read", .run = run_read}, &buffer_reads},
               {{"read_malloc", .run = run_read_malloc}, &whole_file_reads},
               {{"read_file", .run = run_read_file}, &whole_file_reads}};

static const struct reader *reader_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (routine_is_called(name, readers[i].routine.name))
            return &readers[i];
    return NULL;
}

unsigned single_options(const struct request *request)
{
    const unsigned always = OPTION_ROUTINE | OPTION_COUNT | OPTION_JSON;
    const struct reader *const reader = reader_named(request->routine_name);
    if (reader && !request->file)
        fatal("--routine %s needs --file", reader->routine.name);
    if (reader)
        return always | OPTION_FILE | (reader->work == &buffer_reads ? OPTION_DST_OFFSET : 0);
    if (request->size_count != 1)
        fatal("--routine %s needs one --size", request->routine_name);
    return always | OPTION_SIZE | OPTION_OFFSETS | OPTION_RING | OPTION_MEMSET;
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

void single_run(const struct request *request)
{
    const struct reader *const reader = reader_named(request->routine_name);
    const struct work *const work = reader                         ? reader->work
                                    : request->given & OPTION_RING ? &ring_writes
                                                                   : &one_call;
    const struct routine routine =
        reader ? reader->routine : routine_named(request->routine_name, request->operation);
    const size_t size = reader ? size_of_file(request->file) : request->sizes[0];
    const size_t count = request->count ? request->count : 1 + USUAL_BYTES / (size + CALL_BYTES);

    /* With huge pages, few of the faults that set up a read's buffer are counted. */
    struct buffers buffers = {.huge_pages = reader};
    struct task task = {size, request->src_offset, request->dst_offset,
                        .dst_span = request->ring_size, .input = request->file};
    task_open(&task, work, &buffers);
    const double seconds = seconds_of(job_run, &(struct job){&task, routine, work}, count);
    task_close(&task, work);
    buffers_free(&buffers);

    const double each = seconds / (double)count, gb_per_second = (double)size / each / 1e9;
    struct report *const report = report_new();
    report_string(report, "routine", NULL, routine.name);
    report_count(report, "size", NULL, size);
    report_count(report, "count", NULL, count);
    report_number(report, "ns", NULL, each * 1e9);
    report_number(report, "gb_per_s", NULL, gb_per_second);
    report_note(report, "%s: %zu x %s in %s; %s each, %s GB/s", routine.name, count,
                size_label(size).text, duration_label(seconds).text, duration_label(each).text,
                number_label(gb_per_second).text);
    report_finish(report, stdout, request->given & OPTION_JSON);
}
