#include "cli/host/host.h"

#include <sys/utsname.h>

static void write_title(struct host *host)
{
    const struct cpu *cpu = &host->cpu;
    struct utsname system;
    if (X86_64)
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

void host_json(struct json *json)
{
    const struct host *host = host_get();
    const struct cpu *cpu = &host->cpu;
    json_object(json, "cpu");
    json_string(json, "vendor", cpu->vendor_id);
    json_string(json, "brand", host->brand);
    json_string(json, "microarchitecture", smartcopy_cpu_uarch_name(cpu->uarch));
    json_uint(json, "family", cpu->family);
    json_uint(json, "model", cpu->model);
    json_uint(json, "stepping", cpu->stepping);
    json_bool(json, "erms", CPU_HAS(cpu, CPU_ERMS));
    json_bool(json, "fsrm", CPU_HAS(cpu, CPU_FSRM));
    json_bool(json, "avx2", CPU_HAS(cpu, CPU_AVX2));
    json_bool(json, "avx512f", CPU_HAS(cpu, CPU_AVX512F));
    json_uint(json, "l1d", cpu->l1d);
    json_uint(json, "l2", cpu->l2);
    json_uint(json, "l3", cpu->l3);
    json_bool(json, "rep_movsb_cliff", cpu_has_cliff(cpu));
    json_end(json);
}
