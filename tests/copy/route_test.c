/* What smartcopy_explain says is what the machine code does. */
#include "ifunc/route.h"
#include "ifunc/x86/kernels.h"
#include "tests/copy/plans.h"

#include <cpuid.h>
#include <sys/mman.h>

static _Alignas(PAGE_BYTES) uint8_t area[8 * PAGE_BYTES];
static struct plan plan;
static planned_copy_fn *copier;
static planned_fill_fn *filler;

static void *copy_by_plan(void *dst, const void *src, size_t n)
{
    return copier(dst, src, n, &plan);
}

static void *fill_by_plan(void *dst, const void *src, size_t n)
{
    (void)src;
    return filler(dst, 1, n, &plan);
}

static void use_kernel(void *const *state)
{
    plan = kernel_under_test(state);
    copier = smartcopy_plan_copier(plan.kernel);
    filler = smartcopy_plan_filler(plan.kernel);
}

static struct trace trace_or_skip(smartcopy_copy_fn *copy, void *dst, const void *src, size_t n)
{
    const struct trace trace = trace_copy(copy, dst, src, n);
    if (!trace.steps)
        SKIP("the trap flag does not work here");
    return trace;
}

static const char *traced_path(smartcopy_copy_fn *copy, void *dst, const void *src, size_t n)
{
    const struct trace trace = trace_or_skip(copy, dst, src, n);
    assert_false(trace.unfenced);
    const struct {
        bool seen;
        const char *path;
    } signs[] = {{trace.rep_movsb, "rep_movsb"}, {trace.rep_stosb, "rep_stosb"},
                 {trace.streamed, "stream"},     {trace.prefetched, "prefetch"},
                 {trace.laned, "lanes"},         {trace.backward, "backward"},
                 {trace.looped, "forward"}};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (signs[i].seen)
            return signs[i].path;
    return "short";
}

static const char *named_path(const uint8_t *dst, const uint8_t *src, size_t n)
{
    return smartcopy_path_name(smartcopy_route(&plan, (uintptr_t)dst, (uintptr_t)src, n).path);
}

static void expect_path(const char *path, uint8_t *dst, const uint8_t *src, size_t n)
{
    assert_string_equal(named_path(dst, src, n), path);
    assert_string_equal(traced_path(copy_by_plan, dst, src, n), path);
}

TEST_FOR_EACH_KERNEL(any_plan_takes_the_path_that_it_names)
{
    uint64_t seed = 3;
    for (int round = 0; round < 80; round++) {
        randomise_plan(&plan, &seed);
        const size_t n = random_size(&plan, &seed);
        const size_t edges[] = {0, plan.slow_min, plan.slow_max, ALIASING_MAX,
                                random_below(&seed, 4096)};
        const size_t distance =
            edges[random_below(&seed, COUNT_OF(edges))] + random_below(&seed, 3);
        uint8_t *const src = area + 2 * PAGE_BYTES + 65;
        uint8_t *const dst = area + (1 + random_below(&seed, 4)) * PAGE_BYTES + 64 + distance;
        if (dst != src) /* which a trace cannot tell from a short copy */
            expect_path(named_path(dst, src, n), dst, src, n);
        assert_string_equal(traced_path(fill_by_plan, dst, NULL, n),
                            smartcopy_path_name(smartcopy_fill_path(&plan, n)));
    }
}

TEST_FOR_EACH_KERNEL(only_a_plan_that_prefaults_calls_linux)
{
    enum { SIZE = 3 * PAGE_BYTES };
    smartcopy_copy_fn *const routines[] = {copy_by_plan, fill_by_plan};
    for (size_t i = 0; i < COUNT_OF(routines); i++) {
        uint8_t *const dst = area + 4 * PAGE_BYTES;
        plan.prefault_min = SIZE + 1;
        assert_false(trace_or_skip(routines[i], dst, area, SIZE).called_linux);
        plan.prefault_min = SIZE;
        assert_true(trace_copy(routines[i], dst, area, SIZE).called_linux);
    }
}

TEST_FOR_EACH_KERNEL(rep_movsb_stops_exactly_at_its_bounds)
{
    plan.rep_movsb_min = 2100, plan.rep_movsb_max = 3000, plan.slow_min = 1, plan.slow_max = 127;
    uint8_t *const dst = area + 4 * PAGE_BYTES;
    expect_path("forward", dst, area, 2099);
    expect_path("rep_movsb", dst, area, 2100);
    expect_path("rep_movsb", dst, area, 3000);
    expect_path("forward", dst, area, 3001);
    expect_path("backward", dst + 1, area, 2113);
    expect_path("backward", dst + 127, area, 2113);
    expect_path("rep_movsb", dst + 128, area, 2113);
    expect_path("forward", area, area + 5, 2113);

    const size_t apart = (size_t)4 << 30;
    uint8_t *const far = mmap(NULL, apart + sizeof area, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (far == MAP_FAILED)
        SKIP("4 GiB of addresses are not to be had");
    /* Intel's cliff. */
    expect_path("forward", far + apart, far + 1, 2113);
    expect_path("forward", far + apart, far + FSRM_SLOW_MAX, 2113);
    expect_path("rep_movsb", far + apart, far + FSRM_SLOW_MAX + 1, 2113);
    munmap(far, apart + sizeof area);
}

TEST_FOR_EACH_KERNEL(a_long_copy_onto_itself_touches_nothing)
{
    uint8_t *const absent = mmap(NULL, sizeof area, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(absent, MAP_FAILED);
    for (size_t n = SHORT_MAX + 1; n <= sizeof area; n *= 4) {
        assert_string_equal(smartcopy_explain(absent, absent, n, NULL), "none");
        assert_ptr_equal(copy_by_plan(absent, absent, n), absent);
    }
    munmap(absent, sizeof area);
}

static void *copy_nothing(void *dst, const void *src, size_t n)
{
    (void)src, (void)n;
    return dst;
}

/* It tries several times, since a task switch may mark clean state as in use. */
static bool dirties_upper_halves(smartcopy_copy_fn *copy, void *dst, const void *src, size_t n)
{
    enum { UPPER_HALVES = 1 << 2 | 1 << 6, TRIES = 5 };
    unsigned always_dirty = UPPER_HALVES;
    for (int try = 0; try < TRIES && always_dirty; try++) {
        unsigned in_use, high;
        __asm__ volatile("vzeroupper");
        copy(dst, src, n);
        __asm__ volatile("xgetbv" : "=a"(in_use), "=d"(high) : "c"(1));
        always_dirty &= in_use;
    }
    return always_dirty != 0;
}

/* Dirty upper halves slow down the caller's SSE code. */
TEST_FOR_EACH_KERNEL(leaves_the_upper_vector_state_clean)
{
    enum { XGETBV_IN_USE = 1 << 2 };
    unsigned eax = 0, ebx, ecx, edx;
    __get_cpuid_count(0xd, 1, &eax, &ebx, &ecx, &edx);
    if (!(eax & XGETBV_IN_USE) || !CPU_HAS(smartcopy_cpu_identify(), CPU_AVX2) ||
        dirties_upper_halves(copy_nothing, NULL, NULL, 0))
        SKIP("this CPU does not tell which registers are in use");
    uint64_t seed = 4;
    for (size_t n = 0; n < 5000; n++) {
        randomise_plan(&plan, &seed);
        uint8_t *const dst = area + random_below(&seed, 3 * PAGE_BYTES);
        assert_false(dirties_upper_halves(copy_by_plan, dst, area + PAGE_BYTES, n));
        assert_false(dirties_upper_halves(fill_by_plan, dst, NULL, n));
    }
}

TEST_FOR_KERNEL(avx2rtm, runs_no_vzeroupper_in_a_transaction)
{
    uint64_t seed = 6;
    for (int round = 0; round < 30; round++) {
        randomise_plan(&plan, &seed);
        plan.rep_movsb_min = plan.rep_stosb_min = PLAN_NEVER; /* which would end the trace */
        const size_t n =
            round % 3 ? 65 + random_below(&seed, 300) : 2048 + random_below(&seed, 2000);
        smartcopy_copy_fn *const routine = round % 2 ? copy_by_plan : fill_by_plan;
        trace_in_transaction = true;
        const struct trace inside = trace_or_skip(routine, area + 2 * PAGE_BYTES, area, n);
        trace_in_transaction = false;
        assert_false(inside.vzeroupper);
        assert_true(trace_copy(routine, area + 2 * PAGE_BYTES, area, n).vzeroupper);
    }
}

TEST(explain_describes_the_public_copy)
{
    const char *reason = NULL;
    assert_string_equal(smartcopy_explain(NULL, NULL, 0, NULL), "short");
    assert_string_equal(smartcopy_explain(area + 1, area, 5000, &reason), "backward");
    assert_non_null(strstr(reason, "inside the source"));
    (smartcopy_memcpy)(area, area, 0); /* binds it */
    for (size_t n = 1; n <= 4 * PAGE_BYTES; n *= 128)
        assert_string_equal(smartcopy_explain(area + 4 * PAGE_BYTES, area, n, NULL),
                            traced_path(smartcopy_memcpy, area + 4 * PAGE_BYTES, area, n));
}

static void *stream_and_fence(void *dst, const void *src, size_t n)
{
    smartcopy_stream(dst, src, n);
    smartcopy_stream_fence();
    return dst;
}

TEST(stream_goes_past_the_cache_and_leaves_the_fence_to_the_caller)
{
    struct trace trace = trace_or_skip(smartcopy_stream, area + PAGE_BYTES + 3, area, 2048);
    assert_true(trace.streamed && trace.unfenced);
    trace = trace_copy(stream_and_fence, area + PAGE_BYTES + 3, area, 2048);
    assert_true(trace.streamed && !trace.unfenced);
}

SUITE(NULL, NULL)
