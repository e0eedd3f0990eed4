/* Whatever a hypervisor answers. The input is a byte of XCR0, then one struct leaf after another.
 */
#include "tests/fuzz/plan.h"
#include "tests/fuzz/target.h"

#include <string.h>

struct leaf {
    uint32_t leaf, subleaf;
    struct cpuid registers;
};

struct record {
    const uint8_t *leaves;
    size_t count;
};

static struct cpuid replay(const void *source, uint32_t leaf, uint32_t subleaf)
{
    const struct record *const record = source;
    for (size_t i = 0; i < record->count; i++) {
        struct leaf entry;
        memcpy(&entry, record->leaves + i * sizeof entry, sizeof entry);
        if (entry.leaf == leaf && entry.subleaf == subleaf)
            return entry.registers;
    }
    return (struct cpuid){0, 0, 0, 0};
}

static void check_names(const struct cpu *cpu, const struct record *record)
{
    assert(memchr(cpu->vendor_id, '\0', sizeof cpu->vendor_id));
    assert(cpu->uarch < UARCH_COUNT && smartcopy_cpu_uarch_name(cpu->uarch));

    char brand[CPU_BRAND_SIZE];
    smartcopy_cpu_decode_brand(brand, replay, record);
    assert(!brand[0] || (brand[0] != ' ' && brand[strlen(brand) - 1] != ' '));

    /* A line made for this CPU holds on it, whatever the vendor calls itself. */
    char line[sizeof "kernel=sse2:cpu=" + CPU_TAG_SIZE] = "kernel=sse2:cpu=";
    smartcopy_cpu_tag(line + strlen(line), cpu);
    assert(smartcopy_tunables_parse(line, cpu, NULL, NULL).given[TUNABLE_KERNEL]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { XCR0_YMM = 0x06, XCR0_ZMM = 0xe6 };
    if (size == 0)
        return 0;
    const uint8_t xcr0 = data[0];
    const struct record record = {data + 1, (size - 1) / sizeof(struct leaf)};
    struct cpu cpu;
    smartcopy_cpu_decode(&cpu, replay, &record, xcr0);
    smartcopy_cpu_decode_caches(&cpu, replay, &record);

    assert(!CPU_HAS(&cpu, CPU_AVX2) || (xcr0 & XCR0_YMM) == XCR0_YMM);
    assert(!(cpu.features & (CPU_AVX512F | CPU_AVX512VL | CPU_AVX512BW)) ||
           (xcr0 & XCR0_ZMM) == XCR0_ZMM);
    check_names(&cpu, &record);
    check_plan(&cpu, &(struct tunables){{false}, {0}});
    return 0;
}
