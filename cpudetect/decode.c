/* CPUID registers to a struct cpu. */
#include "cpudetect/cpu.h"
#include "cpudetect/early.h"

#include <string.h>

#define LEAF_VENDOR 0x0U
#define LEAF_VERSION 0x1U
#define LEAF_CACHES 0x4U
#define LEAF_FEATURES 0x7U
#define LEAF_EXTENDED 0x80000000U
#define LEAF_BRAND 0x80000002U
#define LEAF_AMD_L1 0x80000005U
#define LEAF_AMD_L2_L3 0x80000006U
#define LEAF_AMD_CACHES 0x8000001dU

/* `width` bits of a register, from bit `low` up. */
#define FIELD(reg, low, width) (((reg) >> (low)) & ((1U << (width)) - 1))
#define BIT(reg, bit) FIELD(reg, bit, 1)

enum { XCR0_YMM = 0x06, XCR0_ZMM = 0xe6 };
enum { CACHE_NONE, CACHE_DATA, CACHE_INSTRUCTIONS, CACHE_UNIFIED };
enum { MAX_CACHES = 8 };

EARLY static void spell(char *text, uint32_t reg)
{
    for (unsigned i = 0; i < sizeof reg; i++)
        text[i] = (char)FIELD(reg, 8 * i, 8);
}

EARLY static bool vendor_is(const struct cpu *cpu, const char *id)
{
    for (size_t i = 0; i < CPU_VENDOR_ID_SIZE; i++)
        if (cpu->vendor_id[i] != id[i])
            return false;
    return true;
}

EARLY static void decode_vendor(struct cpu *cpu, const struct cpuid *leaf)
{
    spell(cpu->vendor_id, leaf->ebx);
    spell(cpu->vendor_id + 4, leaf->edx);
    spell(cpu->vendor_id + 8, leaf->ecx);
    cpu->vendor_id[CPU_VENDOR_ID_SIZE - 1] = '\0';
    cpu->vendor = vendor_is(cpu, "GenuineIntel")   ? VENDOR_INTEL
                  : vendor_is(cpu, "AuthenticAMD") ? VENDOR_AMD
                  : vendor_is(cpu, "HygonGenuine") ? VENDOR_HYGON
                                                   : VENDOR_OTHER;
}

EARLY static void decode_version(struct cpu *cpu, uint32_t eax)
{
    const uint32_t family = FIELD(eax, 8, 4);
    cpu->family = family + (family == 0xf ? FIELD(eax, 20, 8) : 0);
    cpu->model = FIELD(eax, 4, 4) + (family >= 6 ? FIELD(eax, 16, 4) << 4 : 0);
    cpu->stepping = FIELD(eax, 0, 4);
}

EARLY static uint32_t decode_features(const struct cpuid *version, const struct cpuid *features,
                                      uint64_t xcr0)
{
    const bool osxsave = BIT(version->ecx, 27), avx = BIT(version->ecx, 28);
    const bool ymm = osxsave && avx && (xcr0 & XCR0_YMM) == XCR0_YMM;
    const bool zmm = ymm && (xcr0 & XCR0_ZMM) == XCR0_ZMM && BIT(features->ebx, 16);
    const bool rtm = BIT(features->ebx, 11) && !BIT(features->edx, 11);
    return (rtm ? CPU_RTM : 0U) | BIT(features->ebx, 9) * CPU_ERMS |
           BIT(features->edx, 4) * CPU_FSRM | BIT(features->ebx, 8) * CPU_BMI2 |
           (ymm ? BIT(features->ebx, 5) * CPU_AVX2 : 0) |
           (zmm ? CPU_AVX512F | BIT(features->ebx, 30) * CPU_AVX512BW |
                      BIT(features->ebx, 31) * CPU_AVX512VL
                : 0);
}

EARLY void smartcopy_cpu_decode(struct cpu *cpu, cpuid_fn *cpuid, const void *source, uint64_t xcr0)
{
    const struct cpuid vendor = cpuid(source, LEAF_VENDOR, 0);
    const struct cpuid version = cpuid(source, LEAF_VERSION, 0);
    decode_vendor(cpu, &vendor);
    decode_version(cpu, version.eax);
    cpu->uarch = smartcopy_cpu_uarch(cpu);
    cpu->features = 0;
    /* Past its last leaf, an Intel CPU answers with that leaf's data. */
    if (vendor.eax >= LEAF_FEATURES) {
        const struct cpuid features = cpuid(source, LEAF_FEATURES, 0);
        cpu->features = decode_features(&version, &features, xcr0);
    }
}

/* Intel's and AMD's lists of caches have one format. */
static void decode_cache_list(struct cpu *cpu, cpuid_fn *cpuid, const void *source, uint32_t leaf)
{
    for (uint32_t index = 0; index < MAX_CACHES && !cpu->l3; index++) {
        const struct cpuid cache = cpuid(source, leaf, index);
        const uint32_t type = FIELD(cache.eax, 0, 5), level = FIELD(cache.eax, 5, 3);
        if (type == CACHE_NONE)
            return;
        if (type == CACHE_INSTRUCTIONS)
            continue;
        const uint64_t ways = FIELD(cache.ebx, 22, 10) + 1,
                       partitions = FIELD(cache.ebx, 12, 10) + 1;
        const uint64_t line = FIELD(cache.ebx, 0, 12) + 1, sets = (uint64_t)cache.ecx + 1;
        const uint64_t size = ways * partitions * line * sets;
        if (level == 1)
            cpu->l1d = size;
        else if (level == 2)
            cpu->l2 = size;
        else if (level == 3)
            cpu->l3 = size;
    }
}

/* The older leaves are a last resort: their L3 is the whole socket's on Milan, and 0 on Phoenix. */
static void decode_amd_caches(struct cpu *cpu, cpuid_fn *cpuid, const void *source)
{
    const uint32_t last_leaf = cpuid(source, LEAF_EXTENDED, 0).eax;
    if (last_leaf >= LEAF_AMD_CACHES)
        decode_cache_list(cpu, cpuid, source, LEAF_AMD_CACHES);
    if (cpu->l1d || last_leaf < LEAF_AMD_L2_L3)
        return;
    const struct cpuid outer = cpuid(source, LEAF_AMD_L2_L3, 0);
    cpu->l1d = (uint64_t)FIELD(cpuid(source, LEAF_AMD_L1, 0).ecx, 24, 8) << 10;
    cpu->l2 = (uint64_t)FIELD(outer.ecx, 16, 16) << 10;
    cpu->l3 = (uint64_t)FIELD(outer.edx, 18, 14) << 19;
}

void smartcopy_cpu_decode_caches(struct cpu *cpu, cpuid_fn *cpuid, const void *source)
{
    cpu->l1d = cpu->l2 = cpu->l3 = 0;
    if (cpu->vendor == VENDOR_AMD || cpu->vendor == VENDOR_HYGON)
        decode_amd_caches(cpu, cpuid, source);
    else if (cpuid(source, LEAF_VENDOR, 0).eax >= LEAF_CACHES)
        decode_cache_list(cpu, cpuid, source, LEAF_CACHES);
}

void smartcopy_cpu_decode_brand(char brand[CPU_BRAND_SIZE], cpuid_fn *cpuid, const void *source)
{
    enum { BRAND_LEAVES = 3 };
    char padded[CPU_BRAND_SIZE] = "";
    if (cpuid(source, LEAF_EXTENDED, 0).eax >= LEAF_BRAND + BRAND_LEAVES - 1)
        for (uint32_t i = 0; i < BRAND_LEAVES; i++) {
            const struct cpuid leaf = cpuid(source, LEAF_BRAND + i, 0);
            const uint32_t regs[] = {leaf.eax, leaf.ebx, leaf.ecx, leaf.edx};
            for (size_t reg = 0; reg < 4; reg++)
                spell(padded + i * sizeof regs + reg * sizeof *regs, regs[reg]);
        }
    const char *const start = padded + strspn(padded, " ");
    size_t length = strlen(start);
    while (length && start[length - 1] == ' ')
        length--;
    memcpy(brand, start, length);
    brand[length] = '\0';
}
