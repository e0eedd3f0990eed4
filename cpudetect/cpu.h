/* What a CPU is. Facts only: what to do about them is ifunc/'s business. */
#ifndef CPUDETECT_CPU_H
#define CPUDETECT_CPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum cpu_vendor {
    VENDOR_OTHER,
    VENDOR_INTEL,
    VENDOR_AMD,
    VENDOR_HYGON,
    VENDOR_NO_CPUID /* another architecture, of which nothing is known */
};

/* As fine as a copy routine cares for: each stands for its close relatives too. */
enum cpu_uarch {
    UARCH_UNKNOWN,
    UARCH_BULLDOZER,
    UARCH_ZEN1,
    UARCH_ZEN2,
    UARCH_ZEN3,
    UARCH_ZEN4,
    UARCH_ZEN5,
    UARCH_ZEN6,
    UARCH_HYGON, /* its own designs; the first were Zen 1 */
    UARCH_CORE2,
    UARCH_NEHALEM,
    UARCH_SANDY_BRIDGE,
    UARCH_HASWELL,
    UARCH_SKYLAKE,
    UARCH_SKYLAKE_SP,
    UARCH_ICE_LAKE,
    UARCH_ALDER_LAKE,
    UARCH_METEOR_LAKE,
    UARCH_ARROW_LAKE,
    UARCH_LUNAR_LAKE,
    UARCH_PANTHER_LAKE,
    UARCH_NOVA_LAKE,
    UARCH_SAPPHIRE_RAPIDS,
    UARCH_GRANITE_RAPIDS,
    UARCH_DIAMOND_RAPIDS,
    UARCH_ATOM,
    UARCH_COUNT
};

/* A vector feature is set only when the OS has enabled its registers too. */
enum cpu_feature {
    CPU_ERMS = 1 << 0,
    CPU_FSRM = 1 << 1,
    CPU_BMI2 = 1 << 2,
    CPU_AVX2 = 1 << 3,
    CPU_AVX512F = 1 << 4,
    CPU_AVX512VL = 1 << 5,
    CPU_AVX512BW = 1 << 6,
    CPU_RTM = 1 << 7, /* transactions, unless microcode has made them always abort */
};

enum { CPU_VENDOR_ID_SIZE = 13, CPU_BRAND_SIZE = 49 };

struct cpu {
    char vendor_id[CPU_VENDOR_ID_SIZE]; /* "AuthenticAMD"; any bytes, from a hypervisor */
    enum cpu_vendor vendor;
    enum cpu_uarch uarch;
    uint32_t family, model, stepping;
    uint32_t features;    /* of enum cpu_feature */
    uint64_t l1d, l2, l3; /* bytes, as one core sees them; 0 when absent or not reported */
};

struct cpuid {
    uint32_t eax, ebx, ecx, edx;
};

/* Answers one CPUID leaf: from the processor, or from a record that `source` points to. */
typedef struct cpuid cpuid_fn(const void *source, uint32_t leaf, uint32_t subleaf);

/* Pure functions of the registers. The first fills all but the caches, and a resolver may call it.
 */
void smartcopy_cpu_decode(struct cpu *cpu, cpuid_fn *cpuid, const void *source, uint64_t xcr0);
void smartcopy_cpu_decode_caches(struct cpu *cpu, cpuid_fn *cpuid, const void *source);
void smartcopy_cpu_decode_brand(char brand[CPU_BRAND_SIZE], cpuid_fn *cpuid, const void *source);

/* The same for the CPU that we run on. ifunc/x86/ or ifunc/generic/ defines these. */
const struct cpu *smartcopy_cpu_identify(void);
void smartcopy_cpu_detect(struct cpu *cpu); /* with the caches */
void smartcopy_cpu_brand(char brand[CPU_BRAND_SIZE]);

/* From the vendor, family and model. A resolver may call it. */
enum cpu_uarch smartcopy_cpu_uarch(const struct cpu *cpu);
const char *smartcopy_cpu_uarch_name(enum cpu_uarch uarch);

#define CPU_HAS(cpu, wanted) (((cpu)->features & (wanted)) == (wanted))

#endif
