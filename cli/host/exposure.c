#include "cli/host/exposure.h"

#include "cli/util/capture.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>
#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

/* Where the diagnostics have CPUID leaf 7's EBX, less what GLIBC_TUNABLES turned off. */
#define ACTIVE_LEAF7_EBX "features[0x1].active[0x1]"
enum { LEAF7_EBX_ERMS = 1 << 9 };

static struct exposure verdict(enum exposed exposed, const char *reason)
{
    struct exposure exposure = {.exposed = exposed, .libc = libc_name()};
    snprintf(exposure.reason, sizeof exposure.reason, "%s", reason);
    return exposure;
}

/* The value of x86.cpu_features.NAME, or `otherwise`. */
static uint64_t feature(const char *diagnostics, const char *name, uint64_t otherwise)
{
    char *key = xasprintf("\nx86.cpu_features.%s=0x", name);
    const char *line = strstr(diagnostics, key);
    const uint64_t value = line ? strtoull(line + strlen(key), NULL, 16) : otherwise;
    free(key);
    return value;
}

struct exposure exposure_judge(const struct cpu *cpu, const char *diagnostics)
{
    if (!cpu_has_cliff(cpu))
        return verdict(EXPOSED_NO, "this CPU is not known to have the cliff");
    if (feature(diagnostics, "preferred.Prefer_ERMS", 0) ||
        feature(diagnostics, "preferred.Prefer_FSRM", 0))
        return verdict(EXPOSED_YES, "GLIBC_TUNABLES makes it use rep movsb at every size");
    if (!CPU_HAS(cpu, CPU_ERMS) ||
        !(feature(diagnostics, ACTIVE_LEAF7_EBX, LEAF7_EBX_ERMS) & LEAF7_EBX_ERMS))
        return verdict(EXPOSED_NO, "it sees no ERMS, so it does not use rep movsb");
    const uint64_t start = feature(diagnostics, "rep_movsb_threshold", 0);
    const uint64_t stop = feature(diagnostics, "rep_movsb_stop_threshold", 0);
    if (!start || !stop)
        return verdict(EXPOSED_UNKNOWN, "its loader does not say which copies use rep movsb");
    if (start >= stop)
        return verdict(EXPOSED_NO, "its thresholds leave no size to rep movsb");
    struct exposure exposure = verdict(EXPOSED_YES, "");
    snprintf(exposure.reason, sizeof exposure.reason, "it uses rep movsb between %s and %s",
             size_label(start).text, size_label(stop).text);
    return exposure;
}

#ifdef __GLIBC__
const char *libc_name(void)
{
    static char name[32];
    snprintf(name, sizeof name, "glibc %s", gnu_get_libc_version());
    return name;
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

struct exposure exposure_of_libc(const struct cpu *cpu)
{
    const char *argv[] = {"/lib64/ld-linux-x86-64.so.2", "--list-diagnostics", NULL};
    dl_iterate_phdr(find_loader, &argv[0]);
    int status; /* an old loader fails, and then prints no threshold */
    char *diagnostics = cpu_has_cliff(cpu) ? capture(argv, &status) : NULL;
    const struct exposure exposure = exposure_judge(cpu, diagnostics ? diagnostics : "");
    free(diagnostics);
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
    return exposure_judge(cpu, "");
}
#endif

void exposure_json(struct json *json, const struct exposure *exposure)
{
    json_object(json, "libc");
    json_string(json, "name", exposure->libc);
    if (exposure->exposed == EXPOSED_UNKNOWN)
        json_null(json, "exposed");
    else
        json_bool(json, "exposed", exposure->exposed == EXPOSED_YES);
    json_string(json, "reason", exposure->reason);
    json_end(json);
}
