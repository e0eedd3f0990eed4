#include "cli/host/exposure.h"

#include "cli/host/host.h"
#include "cli/util/capture.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <link.h>
#include <smartcopy.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

/* Where the diagnostics have CPUID leaf 7's EBX, less what GLIBC_TUNABLES turned off. */
#define ACTIVE_LEAF7_EBX "features[0x1].active[0x1]"
enum { LEAF7_EBX_ERMS = 1 << 9 };

/* Distributions have fixed some releases since, so their number tells nothing. */
enum { FIRST_WITH_DIAGNOSTICS = 34 };

static struct exposure verdict(enum exposed exposed, const char *reason)
{
    return (struct exposure){exposed, libc_name(), reason};
}

/* The value of x86.cpu_features.NAME, or `otherwise`. */
static uint64_t feature(const char *diagnostics, const char *name, uint64_t otherwise)
{
    const char *const key = formatted("\nx86.cpu_features.%s=0x", name);
    const char *const line = strstr(diagnostics, key);
    return line ? strtoull(line + strlen(key), NULL, 16) : otherwise;
}

/* For a glibc that does not tell its thresholds: before 2.34, or linked statically. */
static struct exposure judge_by_release(const struct cpu *cpu, const struct libc_evidence *evidence)
{
    const struct cliff_glibc *const release = cliff_glibc(evidence->glibc.minor);
    const bool is_tuned = evidence->tunables && strstr(evidence->tunables, "glibc.cpu.");
    if (is_tuned && (evidence->glibc.has_tunable || strstr(evidence->tunables, "hwcaps")))
        return verdict(EXPOSED_UNKNOWN, "it does not say what GLIBC_TUNABLES has changed");
    if (!evidence->glibc.minor || evidence->glibc.minor >= FIRST_WITH_DIAGNOSTICS)
        return verdict(EXPOSED_UNKNOWN, "it does not say which copies use rep movsb");
    if (release->when == MOVSB_WITH_AVX512 && CPU_HAS(cpu, CPU_AVX512F))
        return verdict(EXPOSED_YES, "with AVX-512 this release uses rep movsb, and has no tunable");
    if (!release->max)
        return verdict(EXPOSED_NO, "this release does not use rep movsb");
    return verdict(EXPOSED_YES,
                   formatted("this release uses rep movsb above %s%s",
                             size_label(release->min - 1).text,
                             evidence->glibc.has_tunable ? "" : ", and has no tunable for it"));
}

struct exposure exposure_judge(const struct cpu *cpu, const struct libc_evidence *evidence)
{
    const char *const diagnostics = evidence->diagnostics;
    if (!cpu_has_cliff(cpu))
        return verdict(EXPOSED_NO, "this CPU is not known to have the cliff");
    if (feature(diagnostics, "preferred.Prefer_ERMS", 0) ||
        feature(diagnostics, "preferred.Prefer_FSRM", 0))
        return verdict(EXPOSED_YES, "GLIBC_TUNABLES makes it use rep movsb at every size");
    const bool sees_erms =
        CPU_HAS(cpu, CPU_ERMS) &&
        (feature(diagnostics, ACTIVE_LEAF7_EBX, LEAF7_EBX_ERMS) & LEAF7_EBX_ERMS);
    if (!sees_erms && cliff_glibc(evidence->glibc.minor)->when != MOVSB_ALWAYS)
        return verdict(EXPOSED_NO, "it sees no ERMS, so it does not use rep movsb");
    const uint64_t start = feature(diagnostics, "rep_movsb_threshold", 0);
    const uint64_t stop = feature(diagnostics, "rep_movsb_stop_threshold", 0);
    if (!start || !stop)
        return judge_by_release(cpu, evidence);
    if (start >= stop)
        return verdict(EXPOSED_NO, "its thresholds leave no size to rep movsb");
    return verdict(EXPOSED_YES, formatted("it uses rep movsb between %s and %s",
                                          size_label(start).text, size_label(stop).text));
}

#ifdef __GLIBC__
const char *libc_name(void)
{
    return formatted("glibc %s", gnu_get_libc_version());
}

/* The first object is the program itself. */
static int find_loader(struct dl_phdr_info *object, size_t size, void *loader)
{
    (void)size;
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_INTERP)
            *(const char **)loader = (char *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
    return 1;
}

/* The loader that loaded us, to free; NULL if none did. With no AT_BASE, it was the command, and
 * need not be the one that our executable names. */
static char *own_loader(void)
{
    const char *named = NULL;
    dl_iterate_phdr(find_loader, &named);
    return named ? realpath(getauxval(AT_BASE) ? named : "/proc/self/exe", NULL) : NULL;
}

struct exposure exposure_of_libc(const struct cpu *cpu)
{
    char *const loader = cpu_has_cliff(cpu) ? own_loader() : NULL;
    const struct bytes file = bytes_map(loader ? loader : "/proc/self/exe");
    struct libc_evidence evidence = {.glibc = glibc_identify(file, ""),
                                     .tunables = getenv("GLIBC_TUNABLES")};
    bytes_unmap(file);
    evidence.glibc.minor = (unsigned)strtoul(gnu_get_libc_version() + strlen("2."), NULL, 10);

    int status; /* an old loader fails, and then prints no threshold */
    char *const diagnostics =
        loader ? capture((const char *[]){loader, "--list-diagnostics", NULL}, &status) : NULL;
    evidence.diagnostics = diagnostics ? diagnostics : "";
    const struct exposure exposure = exposure_judge(cpu, &evidence);
    free(diagnostics);
    free(loader);
    return exposure;
}
#else
const char *libc_name(void)
{
    return "a libc other than glibc";
}

struct exposure exposure_of_libc(const struct cpu *cpu)
{
    if (cpu_has_cliff(cpu))
        return verdict(EXPOSED_UNKNOWN, "'smartcopy check' measures it");
    return exposure_judge(cpu, &(struct libc_evidence){.diagnostics = ""});
}
#endif

void exposure_report(struct report *report, const struct exposure *exposure)
{
    static const struct {
        const char *words;
        enum style style;
    } verdicts[] = {[EXPOSED_NO] = {"is not exposed", STYLE_GOOD},
                    [EXPOSED_YES] = {"is exposed", STYLE_BAD},
                    [EXPOSED_UNKNOWN] = {"may be exposed", STYLE_WARN}};
    struct report *const libc = report_object(report, "libc");
    struct report *const field = report_string(libc, "name", "C library", exposure->libc);
    report_append(field, " %s", verdicts[exposure->exposed].words);
    report_style(field, verdicts[exposure->exposed].style);
    report_append(field, ": %s", exposure->reason);
    if (exposure->exposed == EXPOSED_UNKNOWN)
        report_null(libc, "exposed");
    else
        report_bool(libc, "exposed", NULL, exposure->exposed == EXPOSED_YES);
    report_string(libc, "reason", NULL, exposure->reason);
}

void setup_report(struct report *report)
{
    const struct exposure exposure = exposure_of_libc(&host_get()->cpu);
    host_report(report);
    exposure_report(report, &exposure);
    report_string(report, "kernel", "Kernel", smartcopy_kernel_name());
}
