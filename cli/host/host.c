#include "cli/host/host.h"

#include <sys/utsname.h>

static void write_title(struct host *host)
{
    const struct cpu *cpu = &host->cpu;
    struct utsname system;
    if (cpu->vendor != VENDOR_NO_CPUID)
        snprintf(host->title, sizeof host->title, "%s (%s, family %u model %u)",
                 *host->brand ? host->brand : cpu->vendor_id, smartcopy_cpu_uarch_name(cpu->uarch),
                 cpu->family, cpu->model);
    else
        snprintf(host->title, sizeof host->title, "%s", uname(&system) ? "?" : system.machine);
}

const struct host *host_get(void)
{
    static struct host host;
    if (!*host.title) {
        smartcopy_cpu_detect(&host.cpu);
        smartcopy_cpu_brand(host.brand);
        write_title(&host);
    }
    return &host;
}

void host_report(struct report *report)
{
    const struct host *const host = host_get();
    const struct cpu *const cpu = &host->cpu;
    struct report *const part = report_object(report, "cpu");
    report_text(part, "CPU", "%s", host->title);
    report_string(part, "vendor", NULL, cpu->vendor_id);
    report_string(part, "brand", NULL, host->brand);
    report_string(part, "microarchitecture", NULL, smartcopy_cpu_uarch_name(cpu->uarch));
    report_count(part, "family", NULL, cpu->family);
    report_count(part, "model", NULL, cpu->model);
    report_count(part, "stepping", NULL, cpu->stepping);
    report_bool(part, "erms", NULL, CPU_HAS(cpu, CPU_ERMS));
    report_bool(part, "fsrm", NULL, CPU_HAS(cpu, CPU_FSRM));
    report_bool(part, "avx2", NULL, CPU_HAS(cpu, CPU_AVX2));
    report_bool(part, "avx512f", NULL, CPU_HAS(cpu, CPU_AVX512F));
    report_count(part, "l1d", NULL, cpu->l1d);
    report_count(part, "l2", NULL, cpu->l2);
    report_count(part, "l3", NULL, cpu->l3);
    report_bool(part, "rep_movsb_cliff", NULL, cpu_has_cliff(cpu));
}
