/* The registers of the CPU that we run on. */
#include "base/near.h"
#include "cpudetect/cpu.h"
#include "cpudetect/early.h"

EARLY static struct cpuid host_cpuid(const void *unused, uint32_t leaf, uint32_t subleaf)
{
    (void)unused;
    uint32_t eax, ebx, ecx, edx;
    __asm__("cpuid" : "=a"(eax), "=b"(ebx), "=c"(ecx), "=d"(edx) : "a"(leaf), "c"(subleaf));
    return (struct cpuid){eax, ebx, ecx, edx};
}

EARLY static uint64_t host_xcr0(void)
{
    enum { OSXSAVE = 1 << 27 }; /* without which XGETBV faults */
    uint32_t low = 0, high = 0;
    if (host_cpuid(NULL, 1, 0).ecx & OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return (uint64_t)high << 32 | low;
}

/* Kept, since one CPUID takes 2 to 4 us in a virtual machine. The first call comes from a resolver
 * or a constructor, before the program can have threads in the library. */
EARLY const struct cpu *smartcopy_cpu_identify(void)
{
    NEAR_CODE static struct cpu cpu;
    if (!cpu.family)
        smartcopy_cpu_decode(&cpu, host_cpuid, NULL, host_xcr0());
    return &cpu;
}

void smartcopy_cpu_detect(struct cpu *cpu)
{
    *cpu = *smartcopy_cpu_identify();
    smartcopy_cpu_decode_caches(cpu, host_cpuid, NULL);
}

void smartcopy_cpu_brand(char brand[CPU_BRAND_SIZE])
{
    smartcopy_cpu_decode_brand(brand, host_cpuid, NULL);
}
