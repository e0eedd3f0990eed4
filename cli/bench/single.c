/* --routine: one routine, run a fixed number of times with next to no other work, for perf or a
 * profiler to look at. */
#include "cli/bench/bench.h"
#include "cli/race/reads.h"

#include <stdlib.h>

/* Unless --count says otherwise, about this many bytes are moved, a short call counting as more. */
enum { USUAL_BYTES = 1 << 30, CALL_BYTES = 64 };

static const struct routine *reader_asked_for(void)
{
    static const struct routine readers[] = {{"read", .run = run_read},
                                             {"read_malloc", .run = run_read_malloc},
                                             {"read_file", .run = run_read_file}};
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (routine_is_called(request.routine_name, readers[i].name))
            return &readers[i];
    return NULL;
}

unsigned single_options(void)
{
    const struct routine *const reader = reader_asked_for();
    if (reader ? !request.file : request.size_count != 1)
        fatal("--routine %s needs %s", request.routine_name, reader ? "--file" : "one --size");
    if (reader)
        return OPTION_FILE | (reader->run == run_read ? OPTION_DST_OFFSET : 0);
    return OPTION_SIZE | OPTION_OFFSETS | OPTION_RING | OPTION_MEMSET;
}

void single_run(void)
{
    const struct routine *const reader = reader_asked_for();
    const struct routine routine =
        reader ? *reader : routine_named(request.routine_name, request.operation);
    struct task task = {&same_calls, request.sizes[0], request.src_offset,
                        .dst = request.dst_offset};
    if (reader) {
        buffers_open_file(request.file);
        buffers.huge_pages = true; /* so that perf counts few faults for setting it up */
        task.work = reader->run == run_read ? &buffer_reads : &whole_file_reads;
        task.size = buffers.file_size;
    } else if (request.given & OPTION_RING) {
        task = ring_task(task.size);
    }
    const size_t count = request.count ? request.count : 1 + USUAL_BYTES / (task.size + CALL_BYTES);
    pin_to_core();
    task_open(&task);
    const double seconds = task_seconds(&task, routine, count), each = seconds / (double)count;
    const double gb_per_second = (double)task.size / each / 1e9;
    free(task.state);

    struct report *const report = report_new();
    report_string(report, "routine", NULL, routine.name);
    report_count(report, "size", NULL, task.size);
    report_count(report, "count", NULL, count);
    report_number(report, "ns", NULL, each * 1e9);
    report_number(report, "gb_per_s", NULL, gb_per_second);
    report_note(report, "%s: %zu x %s in %s; %s each, %s GB/s", routine.name, count,
                size_label(task.size).text, duration_label(seconds).text, duration_label(each).text,
                number_label(gb_per_second).text);
    report_finish(report, stdout, request.as_json);
}
