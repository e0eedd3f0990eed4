#include "cpudetect/cliff.h"
#include "tests/copy/record.h"
#include "tests/unit.h"

#include <stdio.h>
#include <string.h>

enum { ALL_STATE = 0xe7 };
#define AVX512 (CPU_AVX512F | CPU_AVX512VL | CPU_AVX512BW)
#define XSAVE (1U << 26)
#define OSXSAVE (1U << 27)
#define AVX (1U << 28)

static void add(struct record *record, uint32_t leaf, uint32_t subleaf, struct cpuid registers)
{
    assert_true(record->count < MAX_LEAVES);
    record->leaves[record->count++] = (struct leaf){leaf, subleaf, registers};
}

/* A CPU that claims every feature that we look for. */
static struct record made_up(const char vendor[12], uint32_t signature, uint32_t last_leaf)
{
    uint32_t id[3];
    memcpy(id, vendor, sizeof id);
    struct record record = {0};
    add(&record, 0, 0, (struct cpuid){last_leaf, id[0], id[2], id[1]});
    add(&record, 1, 0, (struct cpuid){signature, 0, OSXSAVE | AVX, 0});
    add(&record, 7, 0, (struct cpuid){0, 0xc0010320, 0, 0x10});
    return record;
}

/* A data cache of 48 KiB, one for code, an L2 of 512 KiB and an L3 of 32 MiB in two partitions. */
static void add_caches(struct record *record, uint32_t leaf)
{
    add(record, leaf, 0, (struct cpuid){1 << 5 | 1, 11 << 22 | 63, 63, 0});
    add(record, leaf, 1, (struct cpuid){1 << 5 | 2, 7 << 22 | 63, 63, 0});
    add(record, leaf, 2, (struct cpuid){2 << 5 | 3, 7 << 22 | 63, 1023, 0});
    add(record, leaf, 3, (struct cpuid){3 << 5 | 3, 15 << 22 | 1 << 12 | 63, 16383, 0});
}

static bool has_caches(const struct record *record, uint64_t l1d, uint64_t l2, uint64_t l3)
{
    const struct cpu cpu = decode(record, ALL_STATE);
    return cpu.l1d == l1d && cpu.l2 == l2 && cpu.l3 == l3;
}

TEST(signatures_name_their_microarchitecture)
{
    static const struct {
        const char *vendor;
        uint32_t signature, family, model;
        const char *uarch;
        bool cliff;
    } cpus[] = {
        {"AuthenticAMD", 0x00800f11, 23, 1, "Zen 1", false},
        {"AuthenticAMD", 0x00830f10, 23, 49, "Zen 2", true},
        {"AuthenticAMD", 0x00a00f11, 25, 1, "Zen 3", true},
        {"AuthenticAMD", 0x00a50ff0, 25, 95, "Zen 3", true},
        {"AuthenticAMD", 0x00a10f11, 25, 17, "Zen 4", true},
        {"AuthenticAMD", 0x00a60f12, 25, 97, "Zen 4", true},
        {"AuthenticAMD", 0x00b40f40, 26, 68, "Zen 5", false},
        {"AuthenticAMD", 0x00b50f00, 26, 80, "Zen 6", false},
        {"AuthenticAMD", 0x00f00f00, 30, 0, "unknown", false},
        {"HygonGenuine", 0x00900f11, 24, 1, "Zen 1", false},
        {"HygonGenuine", 0x00900f41, 24, 4, "Hygon", false},
        {"GenuineIntel", 0x000906d0, 6, 0x9d, "Ice Lake", false},
        {"GenuineIntel", 0x000e0650, 6, 0xe5, "Panther Lake", false},
        {"GenuineIntel", 0x000806a0, 6, 0x8a, "Atom", false},
        {"GenuineIntel", 0x000b0660, 6, 0xb6, "Atom", false},
        {"GenuineIntel", 0x000d06d0, 6, 0xdd, "Atom", false},
        {"GenuineIntel", 0x000306c3, 6, 60, "Haswell", false},
        {"GenuineIntel", 0x00050654, 6, 85, "Skylake-SP", false},
        {"GenuineIntel", 0x000806f8, 6, 143, "Sapphire Rapids", false},
        {"GenuineIntel", 0x00000600, 6, 0, "unknown", false},
        {"GenuineIntel", 0x00a00f10, 25, 1, "unknown", false},
        {"  Shanghai  ", 0x000307b0, 7, 59, "unknown", false},
    };
    for (size_t i = 0; i < COUNT_OF(cpus); i++) {
        const struct record record = made_up(cpus[i].vendor, cpus[i].signature, 7);
        const struct cpu cpu = decode(&record, ALL_STATE);
        assert_string_equal(cpu.vendor_id, cpus[i].vendor);
        assert_int_equal(cpu.family, cpus[i].family);
        assert_int_equal(cpu.model, cpus[i].model);
        assert_string_equal(smartcopy_cpu_uarch_name(cpu.uarch), cpus[i].uarch);
        assert_int_equal(cpu_has_cliff(&cpu), cpus[i].cliff);
    }
}

TEST(each_feature_has_its_own_bit)
{
    static const struct {
        uint32_t ebx, edx, features;
    } cases[] = {
        {1U << 5, 0, CPU_AVX2},
        {1U << 8, 0, CPU_BMI2},
        {1U << 9, 0, CPU_ERMS},
        {0, 1U << 4, CPU_FSRM},
        {1U << 11, 0, CPU_RTM},
        {1U << 11, 1U << 11, 0}, /* every transaction would abort */
        {1U << 16, 0, CPU_AVX512F},
        {1U << 16 | 1U << 30, 0, CPU_AVX512F | CPU_AVX512BW},
        {1U << 16 | 1U << 31, 0, CPU_AVX512F | CPU_AVX512VL},
        {1U << 30 | 1U << 31, 0, 0}, /* which mean nothing without AVX512F */
    };
    struct record record = made_up("GenuineIntel", 0x000806f8, 7);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        record.leaves[2].registers = (struct cpuid){0, cases[i].ebx, 0, cases[i].edx};
        assert_int_equal(decode(&record, ALL_STATE).features, cases[i].features);
    }
}

TEST(vector_features_need_the_os_too)
{
    const uint32_t scalar = CPU_ERMS | CPU_FSRM | CPU_BMI2;
    struct record record = made_up("GenuineIntel", 0x000806f8, 7);
    assert_int_equal(decode(&record, ALL_STATE).features, scalar | CPU_AVX2 | AVX512);
    assert_int_equal(decode(&record, 0x67).features, scalar | CPU_AVX2);
    assert_int_equal(decode(&record, 0x03).features, scalar);
    record.leaves[1].registers.ecx = AVX;
    assert_int_equal(decode(&record, ALL_STATE).features, scalar);
    record.leaves[1].registers.ecx = OSXSAVE;
    assert_int_equal(decode(&record, ALL_STATE).features, scalar);
}

TEST(leaves_past_the_last_are_not_believed)
{
    struct record record = made_up("GenuineIntel", 0x000006f6, 2);
    add_caches(&record, 4);
    assert_int_equal(decode(&record, ALL_STATE).features, 0);
    assert_true(has_caches(&record, 0, 0, 0));
    record.leaves[0].registers.eax = 4;
    assert_true(has_caches(&record, 48 * KIB, 512 * KIB, 32 * MIB));
}

TEST(amd_caches_are_one_cores_share_where_it_is_told)
{
    struct record record = made_up("AuthenticAMD", 0x00a00f11, 7);
    add(&record, 0x80000000, 0, (struct cpuid){0x8000001d, 0, 0, 0});
    add(&record, 0x80000005, 0, (struct cpuid){0, 0, 64U << 24, 0});
    add(&record, 0x80000006, 0, (struct cpuid){0, 0, 1024U << 16, 512U << 18});
    assert_true(has_caches(&record, 64 * KIB, MIB, 256 * MIB));
    add_caches(&record, 0x8000001d);
    assert_true(has_caches(&record, 48 * KIB, 512 * KIB, 32 * MIB));
}

TEST(the_brand_loses_its_padding)
{
    static const char padded[] = "      Some CPU @ 2GHz                           ";
    struct record record = {0};
    add(&record, 0x80000000, 0, (struct cpuid){0x80000004, 0, 0, 0});
    for (uint32_t i = 0; i < 3; i++) {
        struct cpuid registers;
        memcpy(&registers, padded + i * sizeof registers, sizeof registers);
        add(&record, 0x80000002 + i, 0, registers);
    }
    char brand[CPU_BRAND_SIZE];
    smartcopy_cpu_decode_brand(brand, replay, &record);
    assert_string_equal(brand, "Some CPU @ 2GHz");
}

static FILE *open_dump(const char *name)
{
    const char *const srcdir = getenv("SRCDIR");
    char path[4096];
    snprintf(path, sizeof path, "%s/../shared/cpuid/%s", srcdir ? srcdir : ".", name);
    return fopen(path, "r");
}

/* A dump has a line for each leaf: LEAF SUBLEAF EAX EBX ECX EDX. */
static struct cpu decode_dump(const char *name)
{
    FILE *const file = open_dump(name);
    assert_non_null(file);
    struct record record = {0};
    for (char line[512]; fgets(line, sizeof line, file);) {
        uint32_t words[6];
        char *rest = line;
        for (size_t i = 0; i < COUNT_OF(words); i++)
            words[i] = (uint32_t)strtoul(rest, &rest, 16);
        if (words[0] == 1 && (words[4] & XSAVE))
            words[4] |= OSXSAVE; /* as Linux does when it boots */
        if (rest != line)
            add(&record, words[0], words[1],
                (struct cpuid){words[2], words[3], words[4], words[5]});
    }
    fclose(file);
    return decode(&record, ALL_STATE);
}

/* The table has a row for each dump. */
TEST(dumps_of_real_cpus_decode_as_expected)
{
    FILE *const table = open_dump("expected.tsv");
    if (!table)
        SKIP("there is no ../shared/cpuid");
    size_t rows = 0;
    for (char line[1024]; fgets(line, sizeof line, table);) {
        if (rows++ == 0)
            continue;
        char *expected = line, decoded[256];
        const struct cpu cpu = decode_dump(strsep(&expected, "\t"));
        const int length =
            snprintf(decoded, sizeof decoded, "%s\t%u\t%u\t%d\t%d\t%d\t%d\t%u\t%u\t%u",
                     cpu.vendor_id, cpu.family, cpu.model, CPU_HAS(&cpu, CPU_ERMS),
                     CPU_HAS(&cpu, CPU_FSRM), CPU_HAS(&cpu, CPU_AVX2), CPU_HAS(&cpu, CPU_AVX512F),
                     (unsigned)(cpu.l1d / KIB), (unsigned)(cpu.l2 / KIB), (unsigned)(cpu.l3 / KIB));
        if (strncmp(decoded, expected, (size_t)length) != 0 || !strchr("\t\n", expected[length]))
            fail_msg("%s decodes to %s", line, decoded);
    }
    fclose(table);
    assert_true(rows > 1);
}

SUITE(NULL, NULL)
