#include "cli/bench/works.h"

#include "cli/race/calls.h"
#include "cli/util/memory.h"

#include <sys/mman.h>
#include <unistd.h>

/* Of seven pages, the second may not be touched and the fourth never is. They last to the end. */
static char *map_pages(size_t page)
{
    char *const pages =
        mmap(NULL, 7 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0)
        fatal_errno("cannot map seven pages");
    pages[0] = pages[2 * page] = pages[4 * page] = pages[6 * page] = 1;
    return pages;
}

static uintptr_t address_of(enum edge_place place, size_t size)
{
    static char *pages;
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    if (!pages)
        pages = map_pages(page);
    const size_t offsets[] = {[BEFORE_UNMAPPED] = page - size,
                              [BEFORE_UNTOUCHED] = 3 * page - size,
                              [IN_PAGE] = 4 * page + 64,
                              [FURTHER_IN_PAGE] = 4 * page + 512,
                              [APART] = 6 * page + 64};
    return place == AT_NULL ? 0 : (uintptr_t)(pages + offsets[place]);
}

static void open_edge(struct task *task)
{
    static struct buffers at_null; /* so that offsets are addresses */
    const struct edge *const edge = task->input;
    const uintptr_t src = address_of(edge->src, edge->size),
                    dst = address_of(edge->dst, edge->size);
    task->buffers = &at_null;
    task->size = edge->size;
    struct call *const calls = call_list_open(task, 1 + edge->and_back)->calls;
    calls[0] = (struct call){edge->size, src, dst};
    if (edge->and_back)
        calls[1] = (struct call){edge->size, dst, src};
}

const struct work edge_calls = {open_edge, verify_calls, .run = run_calls,
                                .close = task_free_state};
