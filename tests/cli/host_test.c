/* cli/host/: what is concluded about a glibc, and where our files are. */
#include "tests/unit.h"

#include "cli/host/exposure.h"
#include "cli/host/paths.h"

#define FEATURE(line) "\nx86.cpu_features." line
#define THRESHOLDS(start, stop) \
    FEATURE("rep_movsb_threshold=" start) FEATURE("rep_movsb_stop_threshold=" stop)
#define DEBIAN_12 THRESHOLDS("0x840", "0x80000")
#define OLD_LOADER "--list-diagnostics: error while loading shared libraries"

static const struct cpu zen3 = {.vendor = VENDOR_AMD, .uarch = UARCH_ZEN3, .features = CPU_ERMS};

TEST(glibc_is_exposed_when_it_leaves_sizes_to_rep_movsb_on_a_cliff)
{
    static const struct {
        const char *diagnostics;
        enum exposed exposed;
    } cases[] = {
        {DEBIAN_12, EXPOSED_YES},
        {THRESHOLDS("0x40000000", "0x80000"), EXPOSED_NO},
        {THRESHOLDS("0xc00000", "0xc00000"), EXPOSED_NO},
        {THRESHOLDS("0xc00000", "0xc00000") FEATURE("preferred.Prefer_ERMS=0x1"), EXPOSED_YES},
        {DEBIAN_12 FEATURE("features[0x1].active[0x1]=0x128"), EXPOSED_NO},
        {"", EXPOSED_UNKNOWN},
    };
    struct libc_evidence evidence = {.glibc = {.minor = 36, .has_tunable = true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        evidence.diagnostics = cases[i].diagnostics;
        assert_int_equal(exposure_judge(&zen3, &evidence).exposed, cases[i].exposed);
    }
    const struct cpu without_erms = {.vendor = VENDOR_AMD, .uarch = UARCH_ZEN2};
    const struct cpu intel = {.vendor = VENDOR_INTEL, .family = 6, .features = CPU_ERMS};
    evidence.diagnostics = DEBIAN_12;
    assert_int_equal(exposure_judge(&without_erms, &evidence).exposed, EXPOSED_NO);
    assert_int_equal(exposure_judge(&intel, &evidence).exposed, EXPOSED_NO);
}

TEST(a_glibc_that_tells_no_thresholds_is_judged_by_its_release)
{
    static const char fix[] = GLIBC_THRESHOLD_TUNABLE "=0x40000000";
    static const struct {
        struct libc_evidence evidence;
        enum exposed exposed;
    } cases[] = {
        {{{.minor = 17}, OLD_LOADER, NULL}, EXPOSED_NO},
        {{{.minor = 20}, OLD_LOADER, NULL}, EXPOSED_YES},
        {{{.minor = 23}, OLD_LOADER, NULL}, EXPOSED_YES},
        {{{.minor = 27}, OLD_LOADER, NULL}, EXPOSED_NO},
        {{{.minor = 28, .has_tunable = true}, FEATURE("rep_movsb_threshold=0x0"), NULL},
         EXPOSED_YES},
        {{{.minor = 28, .has_tunable = true}, FEATURE("rep_movsb_threshold=0x0"), fix},
         EXPOSED_UNKNOWN},
        {{{.minor = 31}, OLD_LOADER, NULL}, EXPOSED_YES},
        {{{.minor = 31}, OLD_LOADER, fix}, EXPOSED_YES},
        {{{.minor = 31}, OLD_LOADER, "glibc.cpu.hwcaps=-ERMS"}, EXPOSED_UNKNOWN},
        {{{.minor = 0}, "", NULL}, EXPOSED_UNKNOWN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(exposure_judge(&zen3, &cases[i].evidence).exposed, cases[i].exposed);

    const struct cpu zen2 = {.vendor = VENDOR_AMD, .uarch = UARCH_ZEN2};
    const struct cpu zen4 = {
        .vendor = VENDOR_AMD, .uarch = UARCH_ZEN4, .features = CPU_ERMS | CPU_AVX512F};
    const struct libc_evidence of_2_23 = {{.minor = 23}, OLD_LOADER, NULL};
    const struct libc_evidence of_2_27 = {{.minor = 27}, OLD_LOADER, NULL};
    assert_int_equal(exposure_judge(&zen2, &of_2_23).exposed, EXPOSED_YES);
    assert_int_equal(exposure_judge(&zen2, &of_2_27).exposed, EXPOSED_NO);
    assert_int_equal(exposure_judge(&zen4, &of_2_27).exposed, EXPOSED_YES);
}

TEST(a_loader_tells_its_release_by_its_text_or_else_its_name)
{
    static const char text[] = "stable release version 2.39.\0" GLIBC_THRESHOLD_TUNABLE "\0";
    const struct bytes whole = {text, sizeof text}, cut = {text, strlen(text) - 2};
    assert_int_equal(glibc_identify(whole, "ld-2.31.so").minor, 39);
    assert_true(glibc_identify(whole, "").has_tunable);
    assert_int_equal(glibc_identify(cut, "ld-2.31.so").minor, 31);
    assert_int_equal(glibc_identify(cut, "ld-linux-x86-64.so.2").minor, 0);
    assert_false(glibc_identify(cut, "").has_tunable);
}

TEST(the_preloads_move_with_bindir)
{
    static const char *const cases[][3] = {
        {"/usr/bin", "/usr/lib/x86_64-linux-gnu/smartcopy", "/a/lib/x86_64-linux-gnu/smartcopy"},
        {"/opt//my prefix/bin/", "/opt/my prefix/lib64/smartcopy", "/a/lib64/smartcopy"},
        {"/usr/lib", "/usr/libexec/smartcopy", "/a/libexec/smartcopy"},
        {"/usr/local/bin", "/lib/smartcopy", "/lib/smartcopy"},
        {"/app", "/app", "/a/b"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(path_moved(cases[i][1], cases[i][0], "/a/b"), cases[i][2]);
}

SUITE(NULL, NULL)
