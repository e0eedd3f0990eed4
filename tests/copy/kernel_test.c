/* Every kernel, and the public functions, against bytes that no copy has touched. */
#include "tests/copy/plans.h"

#include <signal.h>
#include <smartcopy.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROOM = 64 << 10, MARGIN = 128 };

/* The routine under test. */
static struct plan plan;
static smartcopy_copy_fn *copy;
static bool returns_end;
static size_t stride; /* through the sizes of a sweep */

/* Two areas of ROOM bytes with guard pages around each, and what they hold between copies. */
static uint8_t *low, *high, *mapped;
static uint8_t *pristine;

static void *copy_by_plan(void *dst, const void *src, size_t n)
{
    return smartcopy_plan_copier(plan.kernel)(dst, src, n, &plan);
}

/* A fill is checked as a copy of its first source byte, with junk above it in the int. */
static void *fill_by_plan(void *dst, const void *src, size_t n)
{
    return smartcopy_plan_filler(plan.kernel)(dst, n ? *(const uint8_t *)src - 0x5a00 : 0, n,
                                              &plan);
}

static void *fill_in_public(void *dst, const void *src, size_t n)
{
    return (smartcopy_memset)(dst, n ? *(const uint8_t *)src - 0x5a00 : 0, n);
}

static bool filling(void)
{
    return copy == fill_by_plan || copy == fill_in_public;
}

static bool holds_right_bytes(const uint8_t *dst, const uint8_t *source_was, size_t n)
{
    if (filling())
        return n == 0 || (*dst == *source_was && memcmp(dst, dst + 1, n - 1) == 0);
    return memcmp(dst, source_was, n) == 0;
}

static void use_kernel(void *const *state)
{
    plan = kernel_under_test(state);
    copy = copy_by_plan;
    returns_end = false;
    /* That is avx2's code but for its returns, each of which may cost a signal here. */
    stride = plan.kernel == KERNEL_AVX2RTM ? 31 : 1;
}

static int map_areas(void **state)
{
    (void)state;
    const size_t guard = (size_t)sysconf(_SC_PAGESIZE), size = 2 * ROOM + 3 * guard;
    mapped = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pristine = malloc(size);
    if (mapped == MAP_FAILED || !pristine)
        return -1;
    uint64_t seed = 1;
    for (size_t i = 0; i < size; i++)
        pristine[i] = (uint8_t)random_below(&seed, 256);
    low = mapped + guard;
    high = low + ROOM + guard;
    if (mprotect(low, ROOM, PROT_READ | PROT_WRITE) || mprotect(high, ROOM, PROT_READ | PROT_WRITE))
        return -1;
    memcpy(low, pristine + (low - mapped), ROOM);
    memcpy(high, pristine + (high - mapped), ROOM);
    return 0;
}

static size_t at_most(size_t limit, ptrdiff_t value)
{
    return (size_t)value < limit ? (size_t)value : limit;
}

static void check(uint8_t *dst, const uint8_t *src, size_t n)
{
    const uint8_t *const area = dst < high ? low : high, *const was = pristine + (dst - mapped);
    const size_t before = at_most(MARGIN, dst - area),
                 after = at_most(MARGIN, area + ROOM - (dst + n));
    const void *const result = copy(dst, src, n);
    const char *const fault = result != (returns_end ? dst + n : dst) ? "wrong result"
                              : !holds_right_bytes(dst, pristine + (src - mapped), n)
                                  ? "wrong bytes"
                              : memcmp(dst - before, was - before, before) != 0 ? "wrote before dst"
                              : memcmp(dst + n, was + n, after) != 0            ? "wrote past dst"
                                                                                : NULL;
    memcpy(dst - before, was - before, before + n + after);
    if (fault)
        fail_msg("%s: %zu bytes from %td to %td", fault, n, src - low, dst - low);
}

static void check_every_alignment(size_t n)
{
    /* The shortest copies get every pair; the others every alignment of each buffer. */
    for (size_t to = 0; to < 64; to++)
        for (size_t from = 0; from < 64; from++)
            if (from == (to * 5 + n) % 64 || (!filling() && (n <= 65 || from == 0)))
                check(high + PAGE_BYTES + to, low + MARGIN + from, n);
}

static void check_beside_guards(size_t n)
{
    for (size_t gap = 0; gap <= 64; gap += n <= 65 ? 1 : 64) {
        const size_t places[] = {gap, PAGE_BYTES - gap, ROOM - n - gap};
        for (size_t to = 0; to < COUNT_OF(places); to++)
            for (size_t from = 0; from < COUNT_OF(places); from++)
                check(high + places[to], low + places[from], n);
    }
}

static void check_overlaps(size_t n)
{
    const size_t gaps[] = {0,  1,  2,  5,   15,  16,  17,    31,      32, 33,
                           63, 64, 65, 127, 128, 129, n / 2, n - !!n, n};
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        uint8_t *const bases[] = {low, low + MARGIN + n % 61, low + ROOM - n - gaps[i]};
        for (size_t b = 0; b < COUNT_OF(bases); b++) {
            check(bases[b] + gaps[i], bases[b], n);
            check(bases[b], bases[b] + gaps[i], n);
        }
    }
}

static void check_sizes(void (*check_size)(size_t))
{
    static const size_t further[] = {PLAN_MIN_THRESHOLD, 2113, 4096, 8192, 16384, 24576};
    for (size_t n = 0; n <= 1024; n += stride)
        check_size(n);
    for (size_t i = 0; i < COUNT_OF(further); i++)
        for (size_t n = further[i] - 1; n <= further[i] + 1; n++)
            check_size(n);
}

static void check_random_plans(void)
{
    uint64_t seed = 2;
    for (size_t round = 0; round < 3000; round += stride) {
        randomise_plan(&plan, &seed);
        plan.prefault_min = round % 50 ? PLAN_NEVER : PLAN_MIN_THRESHOLD;
        const size_t n = random_size(&plan, &seed);
        check_beside_guards(n);
        check(high + random_below(&seed, 8192), low + random_below(&seed, 8192), n);
        check(low + random_below(&seed, 8192), low + random_below(&seed, 8192), n);
    }
}

/* The lanes' length steps with each 8 or 16 KiB, and what they leave takes every value in between.
 */
static void check_every_length_of_lane(void)
{
    plan.rep_movsb_min = plan.rep_stosb_min = PLAN_NEVER;
    plan.prefetch_min = PLAN_NEVER;
    plan.lanes_min = PLAN_MIN_THRESHOLD;
    for (size_t n = plan.lanes_min; n < ROOM - PAGE_BYTES; n += 61) {
        plan.stream_min = plan.fill_stream_min = n % 2 ? PLAN_MIN_THRESHOLD : PLAN_NEVER;
        check(high + n % 67, low + n % 59, n);
        check(high + ROOM - n, low + ROOM - n, n);
    }
}

static void check_kernel(void)
{
    check_sizes(check_every_alignment);
    check_sizes(check_beside_guards);
    check_sizes(check_overlaps);
    assert_null(copy(NULL, NULL, 0));
    assert_ptr_equal(copy((void *)1, (void *)8, 0), (void *)1);
    check_random_plans();
    check_every_length_of_lane();
}

TEST_FOR_EACH_KERNEL(copies_any_size_anywhere_by_any_plan)
{
    check_kernel();
}

TEST_FOR_EACH_KERNEL(fills_any_size_anywhere_by_any_plan)
{
    copy = fill_by_plan;
    check_kernel();
}

static const uint8_t *middle;

enum { FAULT_IN_FIRST_HALF = 10, FAULT_IN_SECOND_HALF };

static void exit_on_fault(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)context;
    _exit((uint8_t *)info->si_addr < middle ? FAULT_IN_FIRST_HALF : FAULT_IN_SECOND_HALF);
}

static int status_of_copy(uint8_t *dst, const uint8_t *src, size_t n)
{
    const pid_t child = fork();
    if (child == 0) {
        const struct sigaction action = {.sa_sigaction = exit_on_fault, .sa_flags = SA_SIGINFO};
        sigaction(SIGSEGV, &action, NULL);
        copy(dst, src, n);
        _exit(EXIT_SUCCESS);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* Only the two ends are writable, so a loop soon faults and shows from which end it started. A
 * kernel that lost n's upper bits would return, or miss the overlap. */
TEST_FOR_EACH_KERNEL(sizes_past_4_gib_keep_their_upper_bits)
{
    enum { GAP = PAGE_BYTES + 1000 };
    const size_t base = (size_t)UINT32_MAX + 1, size = base + ROOM / 2;
    uint8_t *const area = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED)
        SKIP("4 GiB of addresses are not to be had");
    assert_int_equal(mprotect(area, ROOM, PROT_READ | PROT_WRITE), 0);
    assert_int_equal(mprotect(area + size - ROOM, ROOM, PROT_READ | PROT_WRITE), 0);
    middle = area + size / 2;
    for (size_t rest = 0; rest <= SHORT_MAX; rest = 4 * rest + 9) {
        assert_int_equal(status_of_copy(area, area + GAP, base + rest), FAULT_IN_FIRST_HALF);
        assert_int_equal(status_of_copy(area + GAP, area, base + rest), FAULT_IN_SECOND_HALF);
        copy = fill_by_plan;
        assert_int_not_equal(status_of_copy(area, area, base + rest), EXIT_SUCCESS);
        copy = copy_by_plan;
    }
    munmap(area, size);
}

static void check_every_way(size_t n)
{
    check(high + MARGIN + n % 67, low + n % 59, n);
    check_beside_guards(n);
    if (copy != smartcopy_stream)
        check_overlaps(n);
}

static void check_public(smartcopy_copy_fn *function)
{
    copy = function;
    stride = 1;
    returns_end = function == smartcopy_mempcpy;
    check_sizes(check_every_way);
    assert_null(copy(NULL, NULL, 0));
}

TEST(public_functions_copy_and_return_the_right_pointer)
{
    check_public(smartcopy_memcpy);
    check_public(smartcopy_memmove);
    check_public(smartcopy_mempcpy);
    check_public(fill_in_public);
    check_public(smartcopy_stream);
    smartcopy_stream_fence();
}

TEST(listed_kernels_can_be_called_and_no_others)
{
    bool active_is_listed = false;
    const char *name;
    for (size_t i = 0; (name = smartcopy_kernel_list(i)); i++) {
        active_is_listed |= strcmp(name, smartcopy_kernel_name()) == 0;
        check_public(smartcopy_kernel_find(name));
    }
    assert_true(active_is_listed);
    assert_null(smartcopy_kernel_find("avx"));
    assert_null(smartcopy_kernel_find(strcmp(smartcopy_kernel_name(), "libc") ? "libc" : "sse2"));
    assert_null(smartcopy_kernel_find(NULL));
}

TEST(mempcpy_past_the_cache_stops_at_the_end)
{
    const size_t n = (24 << 20) + 77; /* streamed by default, unless L3 has over 32 MiB */
    uint8_t *const src = malloc(2 * n + MARGIN), *const dst = src + n;
    assert_non_null(src);
    for (size_t i = 0; i < n; i += ROOM - 1)
        memcpy(src + i, low, at_most(ROOM - 1, (ptrdiff_t)(n - i)));
    memcpy(dst + n, high, MARGIN);
    assert_ptr_equal((smartcopy_mempcpy)(dst, src, n), dst + n);
    assert_int_equal(memcmp(dst, src, n), 0);
    assert_memory_equal(dst + n, high, MARGIN);
    free(src);
}

SUITE(map_areas, NULL)
