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

#define CPU(vendor, uarch, features)                                                   \
    {                                                                                  \
        "", VENDOR_##vendor, UARCH_##uarch, 0, 0, 0, features, 32 * KIB, MIB, 32 * MIB \
    }

static const struct cpu zen3 = CPU(AMD, ZEN3, WITH_AVX2 | CPU_FSRM);
static const struct cpu zen5 = CPU(AMD, ZEN5, WITH_AVX512 | CPU_FSRM);
static const struct cpu future_amd = CPU(AMD, UNKNOWN, WITH_AVX512 | CPU_FSRM);
static const struct cpu nehalem = CPU(INTEL, NEHALEM, 0);
static const struct cpu haswell = CPU(INTEL, HASWELL, WITH_AVX2);
static const struct cpu zen4 = {.vendor_id = "AuthenticAMD",
                                .vendor = VENDOR_AMD,
                                .uarch = UARCH_ZEN4,
                                .family = 25,
                                .model = 17,
                                .features = WITH_AVX512};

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

TEST(each_cpu_gets_its_kernel_and_methods)
{
    enum { NEW = WITH_AVX512 | CPU_FSRM };
    static const struct {
        struct cpu cpu;
        const char *choices; /* the kernel; copies of 64 KiB, 20 MiB and 64 MiB; the same fills */
    } cases[] = {
        {CPU(AMD, ZEN1, CPU_AVX2), "avx2; forward forward stream; forward forward stream"},
        {CPU(AMD, ZEN3, WITH_AVX2), "avx2; lanes lanes stream; lanes lanes stream"},
        {CPU(AMD, ZEN3, CPU_ERMS), "sse2; lanes lanes stream; lanes lanes stream"},
        {CPU(AMD, ZEN4, NEW), "avx512; forward forward stream; forward forward stream"},
        {CPU(AMD, ZEN5, NEW), "avx512; rep_movsb stream stream; forward forward stream"},
        {CPU(AMD, ZEN6, NEW), "avx512; forward forward stream; forward forward stream"},
        {CPU(AMD, UNKNOWN, NEW), "avx512; forward forward stream; forward forward stream"},
        {CPU(HYGON, ZEN1, CPU_AVX2), "sse2; forward stream stream; forward stream stream"},
        {CPU(HYGON, HYGON, CPU_AVX2), "avx2; forward stream stream; forward stream stream"},
        {CPU(HYGON, HYGON, NEW), "evex; rep_movsb stream stream; rep_stosb stream stream"},
        {CPU(INTEL, NEHALEM, 0), "sse2; forward stream stream; forward stream stream"},
        {CPU(INTEL, ATOM, CPU_ERMS), "erms; rep_movsb stream stream; rep_stosb stream stream"},
        {CPU(INTEL, HASWELL, CPU_ERMS), "sse2; rep_movsb stream stream; rep_stosb stream stream"},
        {CPU(INTEL, HASWELL, WITH_AVX2 | CPU_RTM),
         "avx2rtm; rep_movsb stream stream; rep_stosb stream stream"},
        {CPU(INTEL, UNKNOWN, WITH_AVX2 | CPU_AVX512F),
         "avx2; rep_movsb stream stream; rep_stosb stream stream"},
        {CPU(INTEL, SKYLAKE_SP, WITH_AVX512 | CPU_RTM),
         "evex; rep_movsb prefetch prefetch; rep_stosb rep_stosb rep_stosb"},
        {CPU(INTEL, ICE_LAKE, NEW), "evex; rep_movsb stream stream; rep_stosb stream stream"},
        {CPU(INTEL, SAPPHIRE_RAPIDS, NEW),
         "avx512; rep_movsb stream stream; rep_stosb stream stream"},
        {CPU(OTHER, UNKNOWN, WITH_AVX2),
         "avx2; rep_movsb stream stream; rep_stosb rep_stosb rep_stosb"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct plan plan = plan_for(&cases[i].cpu, NULL);
#define COPY(n) smartcopy_path_name(smartcopy_route(&plan, 64 * MIB, 0, n).path)
#define FILL(n) smartcopy_path_name(smartcopy_fill_path(&plan, n))
        char choices[128];
        snprintf(choices, sizeof choices, "%s; %s %s %s; %s %s %s",
                 smartcopy_kernel_label(plan.kernel), COPY(64 * KIB), COPY(20 * MIB),
                 COPY(64 * MIB), FILL(64 * KIB), FILL(20 * MIB), FILL(64 * MIB));
        assert_string_equal(choices, cases[i].choices);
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
    plan = plan_for(&zen5, NULL);
    assert_true(plan.slow_min > plan.slow_max);
}

TEST(fills_and_prefaulting_have_thresholds_of_their_own)
{
    assert_int_equal(plan_for(&zen3, NULL).prefault_min, PLAN_NEVER);
    const struct plan plan =
        plan_for(&zen3, "prefault_min=1M:rep_stosb_min=4K:fill_stream_min=never");
    assert_int_equal(plan.prefault_min, MIB);
    assert_int_equal(plan.rep_stosb_min, 4 * KIB);
    assert_int_equal(plan.fill_stream_min, PLAN_NEVER);

    const struct plan both = plan_for(&zen3, "rep_stosb_min=4K:fill_stream_min=8M");
    assert_int_equal(smartcopy_fill_path(&both, 8 * MIB - 1), PATH_REP_STOSB);
    assert_int_equal(smartcopy_fill_path(&both, 8 * MIB), PATH_STREAM);
}

TEST(absurd_caches_and_tunables_give_sane_thresholds)
{
    struct cpu cpu = haswell;
    cpu.l1d = cpu.l2 = cpu.l3 = 0;
    assert_int_equal(plan_for(&cpu, NULL).stream_min, 4 * MIB);
    cpu.l1d = cpu.l2 = cpu.l3 = (uint64_t)1 << 40;
    assert_int_equal(plan_for(&cpu, NULL).stream_min, 16 * MIB);
    assert_int_equal(plan_for(&cpu, NULL).fill_stream_min, 48 * MIB);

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

TEST(every_documented_kernel_can_be_named)
{
    static const char *const lines[] = {"kernel=sse2",    "kernel=erms", "kernel=avx2",
                                        "kernel=avx2rtm", "kernel=evex", "kernel=avx512"};
    const struct cpu cpu = CPU(INTEL, ICE_LAKE, WITH_AVX512 | CPU_RTM);
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_string_equal(smartcopy_kernel_label(plan_for(&cpu, lines[i]).kernel),
                            strchr(lines[i], '=') + 1);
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

SUITE(NULL, NULL)
