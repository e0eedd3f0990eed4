/* What another thread sees of a call, and does to it: single steps through the gates. */
#include "ifunc/x86/kernels.h"
#include "tests/copy/plans.h"
#include "tests/copy/trace.h"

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
TEST(a_gate_may_open_at_any_point_of_a_call)
{
    enum { STEPS_TO_A_STORE = 30 };
    use_kernel(state);
    trace_between = open_gate_in_time;
    for (size_t n = 1; n < ROOM; n = 2 * n + 1)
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

static bool torn;

static void look_for_half_a_word(size_t steps)
{
    (void)steps;
    for (size_t at = PAGE_BYTES - ROOM; at < PAGE_BYTES + ROOM; at += sizeof(uint64_t))
        torn |= memcmp(target + at, target + at + 1, sizeof(uint64_t) - 1) != 0;
}

/* Each buffer lies in turn at the start of a page, inside it and at its end. */
static bool tears_a_word(smartcopy_copy_fn *copy)
{
    static const size_t places[] = {PAGE_BYTES, PAGE_BYTES + 72, PAGE_BYTES - 24};
    torn = false;
    trace_between = look_for_half_a_word;
    for (size_t n = 0; n <= 320; n += sizeof(uint64_t))
        for (size_t to = 0; to < COUNT_OF(places); to++)
            for (size_t from = 0; from < COUNT_OF(places); from++)
                trace_and_check(copy, target + places[to], source + places[from], n);
    return torn;
}

TEST(standing_in_for_libc_tears_no_aligned_word)
{
    use_kernel(state);
    smartcopy_gate_open(kernel);
    assert_false(tears_a_word(plain_copy));
    fill = plain_fill;
    assert_false(tears_a_word(fill_with_ones));
    /* The control: the linked copy does not promise it. */
    assert_true(tears_a_word(smartcopy_sse2_memmove));
}

TEST(plain_functions_serve_every_short_size)
{
    use_kernel(state);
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

int main(void)
{
    /* clang-format off */
    const struct CMUnitTest tests[] = {
        FOR_EACH_KERNEL(a_gate_may_open_at_any_point_of_a_call)
        FOR_EACH_KERNEL(standing_in_for_libc_tears_no_aligned_word)
        FOR_EACH_KERNEL(plain_functions_serve_every_short_size)
    };
    /* clang-format on */
    return cmocka_run_group_tests(tests, NULL, NULL);
}
