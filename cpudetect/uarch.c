/* Which family and model is which microarchitecture. */
#include "cpudetect/cpu.h"
#include "cpudetect/early.h"

/* The first row that matches wins. */
static const struct models {
    uint8_t vendor, family, first, last, uarch;
} models[] = {
    {VENDOR_AMD, 0x15, 0x00, 0xff, UARCH_BULLDOZER},
    {VENDOR_AMD, 0x17, 0x00, 0x2f, UARCH_ZEN1},
    {VENDOR_AMD, 0x17, 0x50, 0x5f, UARCH_ZEN1},
    {VENDOR_AMD, 0x17, 0x00, 0xff, UARCH_ZEN2},
    {VENDOR_AMD, 0x19, 0x00, 0x0f, UARCH_ZEN3},
    {VENDOR_AMD, 0x19, 0x20, 0x5f, UARCH_ZEN3},
    {VENDOR_AMD, 0x19, 0x00, 0xff, UARCH_ZEN4},
    {VENDOR_AMD, 0x1a, 0x00, 0x2f, UARCH_ZEN5},
    {VENDOR_AMD, 0x1a, 0x40, 0x4f, UARCH_ZEN5},
    {VENDOR_AMD, 0x1a, 0x60, 0x7f, UARCH_ZEN5},
    {VENDOR_AMD, 0x1a, 0xd0, 0xd7, UARCH_ZEN5},
    {VENDOR_AMD, 0x1a, 0x00, 0xff, UARCH_ZEN6},
    {VENDOR_HYGON, 0x18, 0x00, 0x03, UARCH_ZEN1},
    {VENDOR_HYGON, 0x18, 0x00, 0xff, UARCH_HYGON},
    {VENDOR_INTEL, 18, 0x01, 0x03, UARCH_NOVA_LAKE},
    {VENDOR_INTEL, 19, 0x01, 0x01, UARCH_DIAMOND_RAPIDS},
};

/* Intel's family 6 numbers its models in no order. They are as in Linux's intel-family.h. */
static const struct intel_models {
    uint8_t uarch, models[14];
} intel_models[] = {
    {UARCH_CORE2, {0x0f, 0x16, 0x17, 0x1d}},
    {UARCH_NEHALEM, {0x1a, 0x1e, 0x1f, 0x2e, 0x25, 0x2c, 0x2f}},
    {UARCH_SANDY_BRIDGE, {0x2a, 0x2d, 0x3a, 0x3e}},
    {UARCH_HASWELL, {0x3c, 0x3f, 0x45, 0x46, 0x3d, 0x47, 0x4f, 0x56}},
    {UARCH_SKYLAKE, {0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6}},
    {UARCH_SKYLAKE_SP, {0x55}},
    {UARCH_ICE_LAKE, {0x66, 0x6a, 0x6c, 0x7d, 0x7e, 0x8c, 0x8d, 0x9d, 0xa7}},
    {UARCH_ALDER_LAKE, {0x97, 0x9a, 0xb7, 0xba, 0xbf, 0xd7}},
    {UARCH_METEOR_LAKE, {0xaa, 0xac}},
    {UARCH_ARROW_LAKE, {0xb5, 0xc5, 0xc6}},
    {UARCH_LUNAR_LAKE, {0xbd}},
    {UARCH_PANTHER_LAKE, {0xcc, 0xd5, 0xe5}},
    {UARCH_SAPPHIRE_RAPIDS, {0x8f, 0xcf}},
    {UARCH_GRANITE_RAPIDS, {0xad, 0xae}},
    {UARCH_ATOM,
     {0x37, 0x4c, 0x4d, 0x5c, 0x5f, 0x7a, 0x86, 0x8a, 0x96, 0x9c, 0xaf, 0xb6, 0xbe, 0xdd}},
};

EARLY static enum cpu_uarch intel_uarch(uint32_t model)
{
    for (size_t row = 0; row < sizeof intel_models / sizeof *intel_models; row++)
        for (size_t i = 0; i < sizeof intel_models->models && intel_models[row].models[i]; i++)
            if (intel_models[row].models[i] == model)
                return (enum cpu_uarch)intel_models[row].uarch;
    return UARCH_UNKNOWN;
}

EARLY enum cpu_uarch smartcopy_cpu_uarch(const struct cpu *cpu)
{
    if (cpu->vendor == VENDOR_INTEL && cpu->family == 6)
        return intel_uarch(cpu->model);
    for (const struct models *row = models; row < models + sizeof models / sizeof *models; row++)
        if (row->vendor == cpu->vendor && row->family == cpu->family && row->first <= cpu->model &&
            cpu->model <= row->last)
            return (enum cpu_uarch)row->uarch;
    return UARCH_UNKNOWN;
}

const char *smartcopy_cpu_uarch_name(enum cpu_uarch uarch)
{
    static const char names[UARCH_COUNT][16] = {
        [UARCH_UNKNOWN] = "unknown",
        [UARCH_BULLDOZER] = "Bulldozer",
        [UARCH_ZEN1] = "Zen 1",
        [UARCH_ZEN2] = "Zen 2",
        [UARCH_ZEN3] = "Zen 3",
        [UARCH_ZEN4] = "Zen 4",
        [UARCH_ZEN5] = "Zen 5",
        [UARCH_ZEN6] = "Zen 6",
        [UARCH_HYGON] = "Hygon",
        [UARCH_CORE2] = "Core 2",
        [UARCH_NEHALEM] = "Nehalem",
        [UARCH_SANDY_BRIDGE] = "Sandy Bridge",
        [UARCH_HASWELL] = "Haswell",
        [UARCH_SKYLAKE] = "Skylake",
        [UARCH_SKYLAKE_SP] = "Skylake-SP",
        [UARCH_ICE_LAKE] = "Ice Lake",
        [UARCH_ALDER_LAKE] = "Alder Lake",
        [UARCH_METEOR_LAKE] = "Meteor Lake",
        [UARCH_ARROW_LAKE] = "Arrow Lake",
        [UARCH_LUNAR_LAKE] = "Lunar Lake",
        [UARCH_PANTHER_LAKE] = "Panther Lake",
        [UARCH_NOVA_LAKE] = "Nova Lake",
        [UARCH_SAPPHIRE_RAPIDS] = "Sapphire Rapids",
        [UARCH_GRANITE_RAPIDS] = "Granite Rapids",
        [UARCH_DIAMOND_RAPIDS] = "Diamond Rapids",
        [UARCH_ATOM] = "Atom",
    };
    return names[uarch];
}
