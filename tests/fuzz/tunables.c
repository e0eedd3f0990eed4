/* SMARTCOPY_TUNABLES, on CPUs that answer it differently. */
#include "tests/fuzz/plan.h"
#include "tests/fuzz/target.h"

static const struct cpu cpus[] = {
    {"AuthenticAMD", VENDOR_AMD, UARCH_ZEN3, 25, 33, 0, CPU_ERMS | CPU_FSRM | CPU_AVX2, 1 << 15,
     1 << 19, 1 << 25},
    {"GenuineIntel", VENDOR_INTEL, UARCH_ICE_LAKE, 6, 106, 0, UINT32_MAX, 48 << 10, 1 << 20, 0},
    {"", VENDOR_OTHER, UARCH_UNKNOWN, 0, 0, 0, 0, 0, 0, 0},
};

static void check_ignored(void *line, const char *item, size_t length, const char *why)
{
    assert(length > 0 && why[0]);
    assert(item >= (char *)line && item + length <= (char *)line + strlen(line));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *const line = strndup((const char *)data, size);
    assert(line);
    for (const struct cpu *cpu = cpus; cpu < cpus + sizeof cpus / sizeof *cpus; cpu++) {
        const struct tunables heard = smartcopy_tunables_parse(line, cpu, check_ignored, line);
        const struct tunables silent = smartcopy_tunables_parse(line, cpu, NULL, NULL);
        for (size_t i = 0; i < TUNABLE_COUNT; i++) {
            assert(heard.given[i] == silent.given[i] && heard.value[i] == silent.value[i]);
            assert(!heard.given[i] || strlen(line) <= TUNABLES_MAX_LENGTH);
        }
        check_plan(cpu, &heard);
    }
    free(line);
    return 0;
}
