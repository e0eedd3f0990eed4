/* cli/host/: what is concluded about a glibc, and where our files are. */
#include "tests/unit.h"

#include "cli/host/exposure.h"
#include "cli/host/paths.h"

#define FEATURE(line) "\nx86.cpu_features." line
#define THRESHOLDS(start, stop) \
    FEATURE("rep_movsb_threshold=" start) FEATURE("rep_movsb_stop_threshold=" stop)
#define DEBIAN_12 THRESHOLDS("0x840", "0x80000")
#define NO_SIZE THRESHOLDS("0xc00000", "0xc00000")
#define FIX GLIBC_THRESHOLD_TUNABLE "=0x40000000"
#define OLD_LOADER "--list-diagnostics: error while loading shared libraries"

static const struct cpu zen2 = {.vendor = VENDOR_AMD, .uarch = UARCH_ZEN2};
static const struct cpu zen3 = {.vendor = VENDOR_AMD, .uarch = UARCH_ZEN3, .features = CPU_ERMS};
static const struct cpu zen4 = {
    .vendor = VENDOR_AMD, .uarch = UARCH_ZEN4, .features = CPU_ERMS | CPU_AVX512F};
static const struct cpu intel = {.vendor = VENDOR_INTEL, .family = 6, .features = CPU_ERMS};

TEST(a_glibc_is_judged_by_its_thresholds_or_else_by_its_release)
{
    static const struct row {
        enum exposed exposed;
        unsigned minor;
        bool has_tunable;
        const struct cpu *cpu;
        const char *diagnostics, *tunables;
    } rows[] = {
        {EXPOSED_YES, 36, true, &zen3, DEBIAN_12, NULL},
        {EXPOSED_NO, 36, true, &zen2, DEBIAN_12, NULL},
        {EXPOSED_NO, 36, true, &intel, DEBIAN_12, NULL},
        {EXPOSED_NO, 36, true, &zen3, THRESHOLDS("0x40000000", "0x80000"), NULL},
        {EXPOSED_NO, 36, true, &zen3, NO_SIZE, NULL},
        {EXPOSED_YES, 36, true, &zen3, NO_SIZE FEATURE("preferred.Prefer_ERMS=0x1"), NULL},
        {EXPOSED_NO, 36, true, &zen3, DEBIAN_12 FEATURE("features[0x1].active[0x1]=0x128"), NULL},
        {EXPOSED_UNKNOWN, 36, true, &zen3, "", NULL},
        {EXPOSED_NO, 17, false, &zen3, OLD_LOADER, NULL},
        {EXPOSED_YES, 20, false, &zen3, OLD_LOADER, NULL},
        {EXPOSED_YES, 23, false, &zen2, OLD_LOADER, NULL},
        {EXPOSED_YES, 23, false, &zen3, OLD_LOADER, NULL},
        {EXPOSED_NO, 27, false, &zen2, OLD_LOADER, NULL},
        {EXPOSED_NO, 27, false, &zen3, OLD_LOADER, NULL},
        {EXPOSED_YES, 27, false, &zen4, OLD_LOADER, NULL},
        {EXPOSED_YES, 28, true, &zen3, FEATURE("rep_movsb_threshold=0x0"), NULL},
        {EXPOSED_UNKNOWN, 28, true, &zen3, FEATURE("rep_movsb_threshold=0x0"), FIX},
        {EXPOSED_YES, 31, false, &zen3, OLD_LOADER, NULL},
        {EXPOSED_YES, 31, false, &zen3, OLD_LOADER, FIX},
        {EXPOSED_UNKNOWN, 31, false, &zen3, OLD_LOADER, "glibc.cpu.hwcaps=-ERMS"},
        {EXPOSED_UNKNOWN, 0, false, &zen3, "", NULL},
    };
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        const struct libc_evidence evidence = {
            {row->minor, row->has_tunable, false}, row->diagnostics, row->tunables};
        if (exposure_judge(row->cpu, &evidence).exposed != row->exposed)
            fail_msg("row %td is judged wrongly", row - rows);
    }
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
