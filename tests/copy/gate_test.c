/* What another thread sees of a call, and does to it: single steps through the gates. */
#include "ifunc/x86/kernels.h"
#include "tests/copy/plans.h"

enum { ROOM = 512 };

smartcopy_copy_fn plain_copy;
fill_fn plain_fill;

/* Every byte of the source is 1, and so is every fill's. */
static _Alignas(PAGE_BYTES) uint8_t source[3 * PAGE_BYTES], target[3 * PAGE_BYTES];
static enum kernel kernel;
static fill_fn *fill;

static void *fill_with_ones(void *dst, const void *src, size_t n)
{
    (void)src;
    return fill(dst, 1, n);
}

static void shut_gates(void)
{
#define SHUT(id, name, ...) smartcopy_##name##_gate = (struct gate){0};
    EACH_KERNEL(SHUT, )
}

static void use_kernel(void *const *state)
{
    kernel = kernel_under_test(state).kernel;
    trace_between = NULL;
    if (!trace_copy(plain_copy, NULL, NULL, 0).steps)
        SKIP("the trap flag does not work here");
    memset(source, 1, sizeof source);
    shut_gates();
}

static void trace_and_check(smartcopy_copy_fn *copy, uint8_t *dst, const uint8_t *src, size_t n)
{
    static const uint8_t zeros[ROOM];
    memset(target, 0, sizeof target);
    trace_copy(copy, dst, src, n);
    assert_memory_equal(dst - ROOM, zeros, ROOM);
    assert_memory_equal(dst, source, n);
    assert_memory_equal(dst + n, zeros, ROOM);
}

static size_t opening_step;

static void open_gate_in_time(size_t steps)
{
    if (steps == opening_step)
        smartcopy_gate_open(kernel);
}

/* A thread that another library started may be in a copy while our constructor runs. */
TEST_FOR_EACH_KERNEL(a_gate_may_open_at_any_point_of_a_call)
{
    enum { STEPS_TO_A_STORE = 30 };
    trace_between = open_gate_in_time;
    for (size_t n = 1; n < ROOM; n = 3 * n + 1)
        for (opening_step = 1; opening_step <= STEPS_TO_A_STORE; opening_step++)
            for (int plain = 0; plain < 2; plain++) {
                shut_gates();
                trace_and_check(plain ? plain_copy : KERNEL_PART(kernel, memmove),
                                target + PAGE_BYTES, source, n);
                shut_gates();
                fill = plain ? plain_fill : KERNEL_PART(kernel, memset);
                trace_and_check(fill_with_ones, target + PAGE_BYTES, source, n);
            }
}

/* The sizes are those of cliff.sh, which has no emulator for AVX-512. */
TEST_FOR_EACH_KERNEL(calls_reach_the_kernel_whose_gate_is_open)
{
    static const size_t sizes[] = {65, 100, 200, 256};
    smartcopy_gate_open(kernel);
    const size_t width = smartcopy_kernel_width(kernel);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const struct trace trace = trace_copy(plain_copy, target, source, sizes[i]);
        assert_int_equal(trace.vex || trace.evex, width > 16);
        assert_int_equal(trace.evex, kernel == KERNEL_EVEX || kernel == KERNEL_AVX512);
        assert_int_equal(trace.zmm, width == 64);
    }
}

static bool torn;
static size_t word;

static void look_for_half_a_word(size_t steps)
{
    (void)steps;
    for (size_t at = PAGE_BYTES - ROOM; at < PAGE_BYTES + ROOM; at += word)
        torn |= memcmp(target + at, target + at + 1, word - 1) != 0;
}

/* Of the size of `word`, in calls of up to `longest` bytes, at both ends of a page. */
static bool tears_a_word(smartcopy_copy_fn *copy, size_t longest)
{
    torn = false;
    trace_between = look_for_half_a_word;
    for (size_t n = word; n <= longest; n += word) {
        trace_and_check(copy, target + PAGE_BYTES + 8, source, n);
        trace_and_check(copy, target + PAGE_BYTES - 24, source + 3, n);
    }
    return torn;
}

static void *copy_bytewise(void *dst, const void *src, size_t n)
{
    for (size_t i = 0; i < n; i++)
        ((volatile uint8_t *)dst)[i] = ((const uint8_t *)src)[i];
    return dst;
}

TEST_FOR_EACH_KERNEL(no_aligned_word_is_stored_in_pieces)
{
    smartcopy_gate_open(kernel);
    fill = plain_fill;
    smartcopy_copy_fn *const copies[] = {plain_copy, KERNEL_PART(kernel, memmove)};
    for (size_t i = 0; i < COUNT_OF(copies); i++)
        for (word = 4; word <= 8; word *= 2)
            assert_false(tears_a_word(copies[i], word < 8 ? 36 : 320));
    word = 8;
    assert_false(tears_a_word(fill_with_ones, 320));
    assert_true(tears_a_word(copy_bytewise, 8));
}

TEST_FOR_EACH_KERNEL(plain_functions_serve_every_short_size)
{
    smartcopy_gate_open(kernel);
    uint8_t *const at = target + PAGE_BYTES, expected[3 * ROOM];
    for (size_t n = 0; n < ROOM; n++)
        for (ptrdiff_t gap = -9; gap <= 9; gap += 3) {
            for (size_t i = 0; i < sizeof expected; i++)
                expected[i] = at[i] = (uint8_t)(i % 251);
            memmove(expected + ROOM + gap, expected + ROOM, n);
            assert_ptr_equal(plain_copy(at + ROOM + gap, at + ROOM, n), at + ROOM + gap);
            assert_int_equal(memcmp(at, expected, sizeof expected), 0);
            memset(expected + ROOM + gap, (int)n, n);
            assert_ptr_equal(plain_fill(at + ROOM + gap, (int)n, n), at + ROOM + gap);
            assert_int_equal(memcmp(at, expected, sizeof expected), 0);
        }
}

SUITE(NULL, NULL)
