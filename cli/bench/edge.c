/* Short calls where a masked move is slow: beside an absent page, at NULL, and when a load must
 * wait for the store before it. The buffers stay at NULL, so that offsets are addresses. */
#include "cli/bench/bench.h"

#include <sys/mman.h>
#include <unistd.h>

/* A second call goes back. */
static void open_edge(struct task *task)
{
    struct call *const calls = calls_open(task, task->calls);
    calls[0] = (struct call){task->size, task->src, task->dst};
    if (task->calls > 1)
        calls[1] = (struct call){task->size, task->dst, task->src};
}

static void add_edge(struct race *race, struct call call, size_t calls, const char *as_copy,
                     const char *as_fill)
{
    static const struct work work = {open_edge, run_calls, .verify = verify_calls};
    race_add(race, (struct task){&work, call.size, call.src, call.dst, .calls = calls},
             request.operation == OPERATION_FILL ? as_fill : as_copy);
}

static const char *edge_rows(struct race *race, size_t size)
{
    (void)size;
    /* Of seven pages, the second may not be touched and the fourth never is. */
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *const pages =
        mmap(NULL, 7 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0)
        fatal_errno("cannot map seven pages");
    pages[0] = pages[2 * page] = pages[4 * page] = pages[6 * page] = 1;
    const uintptr_t unmapped = (uintptr_t)pages + page, untouched = unmapped + 2 * page;
    const uintptr_t here = untouched + page + 64, there = here + 448, apart = here + 2 * page;

    add_edge(race, (struct call){8, unmapped - 8, apart}, 1, "8 B from before an unmapped page",
             "8 B");
    add_edge(race, (struct call){8, here, untouched - 8}, 1, "8 B to before an untouched page",
             "8 B before an untouched page");
    add_edge(race, (struct call){0, 0, apart}, 1, "0 B from NULL", "0 B");
    add_edge(race, (struct call){0, 0, 0}, 1, "0 B from NULL to NULL", "0 B at NULL");
    add_edge(race, (struct call){16, here, there}, 2, "16 B there and back", "16 B here and there");
    return "One short call in an awkward place";
}

const struct suite edge_suite = {"edge",
                                 "short calls beside an absent page, at NULL, and there and back",
                                 "case",
                                 edge_rows,
                                 .traits = IN_NANOSECONDS,
                                 .options = OPTION_PEERS | OPTION_MEMSET};
