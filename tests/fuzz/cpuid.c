/* Whatever a hypervisor answers. The input is a byte of XCR0, then one struct leaf after another.
 */
#include "tests/copy/record.h"
#include "tests/fuzz/plan.h"
#include "tests/fuzz/target.h"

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
    struct record record = {.count = smaller((size - 1) / sizeof(struct leaf), MAX_LEAVES)};
    memcpy(record.leaves, data + 1, record.count * sizeof(struct leaf));
    const struct cpu cpu = decode(&record, xcr0);

    assert(!CPU_HAS(&cpu, CPU_AVX2) || (xcr0 & XCR0_YMM) == XCR0_YMM);
    assert(!(cpu.features & (CPU_AVX512F | CPU_AVX512VL | CPU_AVX512BW)) ||
           (xcr0 & XCR0_ZMM) == XCR0_ZMM);
    check_names(&cpu, &record);
    check_plan(&cpu, &(struct tunables){{false}, {0}});
    return 0;
}
