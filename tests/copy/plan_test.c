/* From a CPU and a line of tunables to a plan. */
#include "base/size.h"
#include "ifunc/route.h"
#include "ifunc/tunables.h"
#include "tests/unit.h"

#include <stdio.h>
#include <string.h>

enum {
    WITH_AVX2 = CPU_ERMS | CPU_BMI2 | CPU_AVX2,
    WITH_AVX512 = WITH_AVX2 | CPU_AVX512F | CPU_AVX512VL | CPU_AVX512BW
};

#define AMD(uarch, family, model, features)                                                 \
    {                                                                                       \
        "AuthenticAMD", VENDOR_AMD, uarch, family, model, 0, features, 32 * KIB, 512 * KIB, \
            32 * MIB                                                                        \
    }
#define INTEL(uarch, features)                                                          \
    {                                                                                   \
        "GenuineIntel", VENDOR_INTEL, uarch, 6, 0, 0, features, 32 * KIB, MIB, 24 * MIB \
    }

static const struct cpu zen3 = AMD(UARCH_ZEN3, 25, 33, WITH_AVX2 | CPU_FSRM);
static const struct cpu zen4 = AMD(UARCH_ZEN4, 25, 17, WITH_AVX512 | CPU_FSRM);
static const struct cpu zen5 = AMD(UARCH_ZEN5, 26, 2, WITH_AVX512 | CPU_FSRM);
static const struct cpu future_amd = AMD(UARCH_UNKNOWN, 30, 0, WITH_AVX512 | CPU_FSRM);
static const struct cpu masked_zen3 = AMD(UARCH_ZEN3, 25, 1, CPU_ERMS);
static const struct cpu nehalem = INTEL(UARCH_NEHALEM, 0);
static const struct cpu goldmont = INTEL(UARCH_ATOM, CPU_ERMS);
static const struct cpu haswell = INTEL(UARCH_HASWELL, WITH_AVX2);
static const struct cpu broadwell_ep = INTEL(UARCH_HASWELL, WITH_AVX2 | CPU_RTM);
static const struct cpu masked_haswell = INTEL(UARCH_HASWELL, CPU_ERMS);
static const struct cpu xeon_phi = INTEL(UARCH_UNKNOWN, WITH_AVX2 | CPU_AVX512F);
static const struct cpu skylake_sp = INTEL(UARCH_SKYLAKE_SP, WITH_AVX512 | CPU_RTM);
static const struct cpu sapphire_rapids = INTEL(UARCH_SAPPHIRE_RAPIDS, WITH_AVX512 | CPU_FSRM);

static char ignored[256];

static void note_ignored(void *context, const char *item, size_t length, const char *why)
{
    (void)context;
    snprintf(ignored, sizeof ignored, "%.*s: %s", (int)length, item, why);
}

static struct plan plan_for(const struct cpu *cpu, const char *line)
{
    ignored[0] = '\0';
    const struct tunables tunables = smartcopy_tunables_parse(line, cpu, note_ignored, NULL);
    return smartcopy_plan_make(cpu, &tunables);
}

static bool uses_rep_movsb(struct plan plan, size_t n)
{
    return plan.rep_movsb_min <= n && n <= plan.rep_movsb_max;
}

TEST(each_cpu_gets_its_kernel_and_none_with_the_cliff_gets_rep_movsb)
{
    static const struct {
        const struct cpu *cpu;
        enum kernel kernel;
        bool rep_movsb;
    } cases[] = {
        {&zen3, KERNEL_AVX2, false},          {&zen4, KERNEL_AVX512, false},
        {&future_amd, KERNEL_AVX512, true},   {&masked_zen3, KERNEL_SSE2, false},
        {&nehalem, KERNEL_SSE2, false},       {&goldmont, KERNEL_ERMS, true},
        {&haswell, KERNEL_AVX2, true},        {&xeon_phi, KERNEL_AVX2, true},
        {&skylake_sp, KERNEL_EVEX, true},     {&sapphire_rapids, KERNEL_AVX512, true},
        {&masked_haswell, KERNEL_SSE2, true}, {&broadwell_ep, KERNEL_AVX2RTM, true},
        {&zen5, KERNEL_AVX512, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct plan plan = plan_for(cases[i].cpu, NULL);
        assert_int_equal(plan.kernel, cases[i].kernel);
        assert_int_equal(uses_rep_movsb(plan, 64 * KIB), cases[i].rep_movsb);
        assert_int_equal(plan.rep_movsb_min <= plan.rep_movsb_max, cases[i].rep_movsb);
    }
}

TEST(tunables_widen_amds_window_but_cannot_narrow_it)
{
    struct plan plan =
        plan_for(&future_amd, "rep_movsb_min=4K:slow_distance_min=50:slow_distance_max=0");
    assert_true(uses_rep_movsb(plan, 64 * KIB) && plan.slow_min == 1 && plan.slow_max == 127);
    plan = plan_for(&zen3, "slow_distance_min=0:slow_distance_max=300");
    assert_true(plan.slow_min == 0 && plan.slow_max == 300);
    plan = plan_for(&haswell, "slow_distance_min=2000:slow_distance_max=2031");
    assert_true(plan.slow_min == 2000 && plan.slow_max == 2031);
    plan = plan_for(&haswell, NULL);
    assert_true(plan.slow_min > plan.slow_max);
}

TEST(only_zen5_among_amds_has_no_guard)
{
    struct plan plan = plan_for(&zen5, NULL);
    assert_true(uses_rep_movsb(plan, 2 * KIB) && uses_rep_movsb(plan, 8 * MIB));
    assert_true(plan.slow_min > plan.slow_max);
    plan = plan_for(&future_amd, NULL);
    assert_true(plan.slow_min == 1 && plan.slow_max == 127);
}

TEST(zen4_takes_the_plain_loop_until_it_streams)
{
    const struct plan plan = plan_for(&zen4, NULL);
    for (size_t n = 2 * KIB; n < plan.stream_min; n *= 2) {
        assert_int_equal(smartcopy_route(&plan, 64 * MIB, 0, n).path, PATH_FORWARD);
        assert_int_equal(smartcopy_fill_path(&plan, n), PATH_FORWARD);
    }
    assert_int_equal(smartcopy_fill_path(&plan, 64 * MIB), PATH_STREAM);
}

TEST(fills_and_prefaulting_have_thresholds_of_their_own)
{
    assert_int_equal(plan_for(&zen3, NULL).prefault_min, PLAN_NEVER);
    assert_int_equal(plan_for(&nehalem, NULL).rep_stosb_min, PLAN_NEVER);
    const struct plan plan =
        plan_for(&zen3, "prefault_min=1M:rep_stosb_min=4K:fill_stream_min=never");
    assert_int_equal(plan.prefault_min, MIB);
    assert_int_equal(plan.rep_stosb_min, 4 * KIB);
    assert_int_equal(plan.fill_stream_min, PLAN_NEVER);

    assert_int_equal(plan_for(&zen3, "rep_stosb_min=4K").fill_stream_min, PLAN_NEVER);
    const struct plan both = plan_for(&zen3, "rep_stosb_min=4K:fill_stream_min=8M");
    assert_int_equal(smartcopy_fill_path(&both, 8 * MIB - 1), PATH_REP_STOSB);
    assert_int_equal(smartcopy_fill_path(&both, 8 * MIB), PATH_STREAM);
}

TEST(absurd_caches_and_tunables_give_sane_thresholds)
{
    struct cpu cpu = sapphire_rapids;
    cpu.l1d = cpu.l2 = cpu.l3 = 0;
    assert_int_equal(plan_for(&cpu, NULL).stream_min, 4 * MIB);
    cpu.l1d = cpu.l2 = cpu.l3 = (uint64_t)1 << 40;
    assert_int_equal(plan_for(&cpu, NULL).stream_min, 16 * MIB);
    assert_int_equal(plan_for(&cpu, "rep_stosb_min=never").fill_stream_min, 48 * MIB);

    const struct plan plan =
        plan_for(&zen3, "rep_movsb_min=0:rep_movsb_max=1M:stream_min=1:prefetch_min=0");
    assert_int_equal(plan.rep_movsb_min, PLAN_MIN_THRESHOLD);
    assert_int_equal(plan.stream_min, PLAN_MIN_THRESHOLD);
    assert_int_equal(plan.prefetch_min, PLAN_MIN_THRESHOLD);
}

TEST(a_line_works_as_people_type_it)
{
    const struct plan plan = plan_for(&zen4, " Kernel = AVX2 ::rep_movsb_min=9:REP_MOVSB_MIN=4 "
                                             "KiB:rep_movsb_max=0x80000:stream_min=Never\r\n");
    assert_string_equal(ignored, "");
    assert_int_equal(plan.kernel, KERNEL_AVX2);
    assert_int_equal(plan.rep_movsb_min, 4 * KIB);
    assert_int_equal(plan.rep_movsb_max, 512 * KIB);
    assert_int_equal(plan.stream_min, PLAN_NEVER);
    assert_false(uses_rep_movsb(plan_for(&haswell, "rep_movsb_min=never"), 64 * KIB));
    assert_false(uses_rep_movsb(plan_for(&haswell, "rep_movsb_max=0"), 64 * KIB));
}

TEST(a_bad_item_is_named_and_the_rest_holds)
{
    static const char *const cases[][2] = {
        {"kernel=avx2", "this CPU cannot run"},   {"kernel=libc", "this CPU cannot run"},
        {"kernel=neon", "the kernels are"},       {"kernel", "the kernels are"},
        {"colour=red", "there is no such key"},   {"stream_min=-1", "the value is not a size"},
        {"rep_movsb_min=4K", "has no ERMS"},      {"rep_stosb_min=4K", "has no ERMS"},
        {"slow_distance_max=4096", "below 4096"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char line[128];
        snprintf(line, sizeof line, "%s:prefetch_min=5K", cases[i][0]);
        const struct plan plan = plan_for(&nehalem, line);
        assert_ptr_equal(strstr(ignored, cases[i][0]), ignored);
        assert_non_null(strstr(ignored, cases[i][1]));
        assert_true(plan.kernel == KERNEL_SSE2 && plan.prefetch_min == 5 * KIB);
        assert_false(uses_rep_movsb(plan, 64 * KIB));
    }
}

TEST(a_line_for_another_cpu_is_ignored_but_for_prefault_min)
{
    static const char line[] = "kernel=sse2:cpu=authenticamd-25-17";
    assert_int_equal(plan_for(&zen4, line).kernel, KERNEL_SSE2);
    assert_int_equal(plan_for(&zen3, line).kernel, KERNEL_AVX2);
    assert_non_null(strstr(ignored, "another CPU"));
    assert_int_equal(plan_for(&zen3, "prefault_min=1M:cpu=authenticamd-25-17").prefault_min, MIB);
}

TEST(a_line_past_the_limit_is_ignored_whole)
{
    char line[TUNABLES_MAX_LENGTH + 2];
    snprintf(line, sizeof line, "%-*s", TUNABLES_MAX_LENGTH, "kernel=sse2");
    assert_int_equal(plan_for(&zen3, line).kernel, KERNEL_SSE2);
    snprintf(line, sizeof line, "%-*s", TUNABLES_MAX_LENGTH + 1, "kernel=sse2");
    assert_int_equal(plan_for(&zen3, line).kernel, KERNEL_AVX2);
    assert_non_null(strstr(ignored, "longer than"));
}

TEST(sizes_parse_or_are_refused)
{
    static const char *const pages[] = {"4096",      "04096",  "4k",   "4K",   "4KiB",
                                        " 4 kb\r\n", "0x1000", "0X4K", "4096B"};
    static const char *const bad[] = {"",         " ",   "K",    "0x",
                                      "-1",       "+1",  "1.5K", "4KK",
                                      "4 0",      "4Ki", "1e3",  "18446744073709551616",
                                      "16777216T"};
    size_t size;
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        size = 0;
        assert_true(smartcopy_size_parse(pages[i], strlen(pages[i]), &size));
        assert_int_equal(size, 4096);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(smartcopy_size_parse(bad[i], strlen(bad[i]), &size));
    assert_int_equal(size, 4096);
    assert_true(smartcopy_size_parse("3G", 2, &size) && size == (size_t)3 << 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_cpu_gets_its_kernel_and_none_with_the_cliff_gets_rep_movsb),
        cmocka_unit_test(tunables_widen_amds_window_but_cannot_narrow_it),
        cmocka_unit_test(only_zen5_among_amds_has_no_guard),
        cmocka_unit_test(zen4_takes_the_plain_loop_until_it_streams),
        cmocka_unit_test(fills_and_prefaulting_have_thresholds_of_their_own),
        cmocka_unit_test(absurd_caches_and_tunables_give_sane_thresholds),
        cmocka_unit_test(a_line_works_as_people_type_it),
        cmocka_unit_test(a_bad_item_is_named_and_the_rest_holds),
        cmocka_unit_test(a_line_for_another_cpu_is_ignored_but_for_prefault_min),
        cmocka_unit_test(a_line_past_the_limit_is_ignored_whole),
        cmocka_unit_test(sizes_parse_or_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
