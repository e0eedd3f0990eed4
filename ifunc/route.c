/* The choices in x86/copy.inc and x86/fill.inc, in words. */
#include "ifunc/route.h"

static bool within(size_t value, size_t min, size_t max)
{
    return min <= value && value <= max;
}

static bool is_short(const struct plan *plan, size_t n)
{
    return n <= (smartcopy_kernel_width(plan->kernel) == 16 ? SHORT_MAX_SSE2 : SHORT_MAX);
}

/* Why a copy between separate buffers does not get `rep movsb`, or NULL when it does. */
static const char *why_vectors(const struct plan *plan, uintptr_t dst, uintptr_t src, size_t n)
{
    if (plan->rep_movsb_min > plan->rep_movsb_max)
        return "the plan never uses rep movsb";
    if (!within(n, plan->rep_movsb_min, plan->rep_movsb_max))
        return "the size is outside the plan's range for rep movsb";
    if (within((uint32_t)(src - dst), 1, FSRM_SLOW_MAX))
        return "rep movsb is slow when the destination lies just below the source, modulo 4 GiB";
    if (within(distance_between(dst, src), plan->slow_min, plan->slow_max))
        return "rep movsb is slow at this distance between the buffers' page offsets";
    return NULL;
}

struct route smartcopy_route(const struct plan *plan, uintptr_t dst, uintptr_t src, size_t n)
{
    if (plan->kernel == KERNEL_LIBC)
        return (struct route){PATH_LIBC, "there are kernels for x86-64 only"};
    if (is_short(plan, n))
        return (struct route){PATH_SHORT, "a few moves cover it, with no loop"};
    if (dst == src)
        return (struct route){PATH_NONE, "the destination is the source"};
    if (dst - src < n)
        return (struct route){PATH_BACKWARD, "the destination starts inside the source"};
    if (src - dst < n)
        return (struct route){PATH_FORWARD, "the source starts inside the destination"};
    if (n < PLAN_MIN_THRESHOLD)
        return (struct route){PATH_FORWARD, "it is too short for any other method to pay"};

    const char *const why = why_vectors(plan, dst, src, n);
    if (!why)
        return (struct route){PATH_REP_MOVSB,
                              "the plan trusts rep movsb at this size and distance"};
    if (n >= plan->stream_min)
        return (struct route){PATH_STREAM, "the plan sends copies of this size past the cache"};
    if (n >= plan->prefetch_min)
        return (struct route){PATH_PREFETCH, why};
    if (within(distance_between(dst, src), 1, ALIASING_MAX))
        return (struct route){PATH_BACKWARD, why};
    return (struct route){n >= plan->lanes_min ? PATH_LANES : PATH_FORWARD, why};
}

enum path smartcopy_fill_path(const struct plan *plan, size_t n)
{
    if (plan->kernel == KERNEL_LIBC)
        return PATH_LIBC;
    if (is_short(plan, n))
        return PATH_SHORT;
    if (n < PLAN_MIN_THRESHOLD)
        return PATH_FORWARD;
    if (n >= plan->fill_stream_min)
        return PATH_STREAM;
    if (n >= plan->rep_stosb_min)
        return PATH_REP_STOSB;
    return n >= plan->lanes_min ? PATH_LANES : PATH_FORWARD;
}

const char *smartcopy_path_name(enum path path)
{
    static const char names[PATH_COUNT][12] = {
        [PATH_SHORT] = "short",         [PATH_NONE] = "none",
        [PATH_FORWARD] = "forward",     [PATH_BACKWARD] = "backward",
        [PATH_REP_MOVSB] = "rep_movsb", [PATH_PREFETCH] = "prefetch",
        [PATH_STREAM] = "stream",       [PATH_LANES] = "lanes",
        [PATH_REP_STOSB] = "rep_stosb", [PATH_LIBC] = "libc",
    };
    return names[path];
}
