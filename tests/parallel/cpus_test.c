#include "parallel/cpus.h"
#include "tests/unit.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static char mounts[] = "cgroups.XXXXXX";

/* Parents first. A folder has no text. */
static const struct {
    const char *name, *text;
} tree[] = {
    {"cpu.max", "800000 100000\n"},
    {"free", NULL},
    {"free/cpu.max", "max 100000\n"},
    {"pod", NULL},
    {"pod/cpu.max", "350000 100000\n"},
    {"pod/generous", NULL},
    {"pod/generous/cpu.max", "600000 100000\n"},
    {"pod/starved", NULL},
    {"pod/starved/cpu.max", "1000 100000\n"},
    {"cpu", NULL},
    {"cpu/cpu.cfs_quota_us", "-1\n"},
    {"cpu/job", NULL},
    {"cpu/job/cpu.cfs_quota_us", "100000\n"},
    {"cpu/job/cpu.cfs_period_us", "50000\n"},
};

static const char *path_of(size_t i)
{
    static char path[128];
    snprintf(path, sizeof path, "%s/%s", mounts, tree[i].name);
    return path;
}

static int plant_tree(void **state __attribute__((unused)))
{
    int failed = !mkdtemp(mounts);
    for (size_t i = 0; i < COUNT_OF(tree) && !failed; i++) {
        FILE *const file = tree[i].text ? fopen(path_of(i), "w") : NULL;
        failed = file ? (fputs(tree[i].text, file) < 0) | fclose(file) : mkdir(path_of(i), 0700);
    }
    return failed;
}

static int fell_tree(void **state __attribute__((unused)))
{
    for (size_t i = COUNT_OF(tree); i--;)
        remove(path_of(i));
    return rmdir(mounts);
}

TEST(the_strictest_quota_on_the_way_to_the_root_counts_in_whole_cpus)
{
    static const struct {
        const char *membership;
        unsigned cpus;
    } cases[] = {
        {"0::/\n", 8},
        {"0::/free\n", 8},
        {"0::/pod\n", 3},
        {"0::/pod/generous\n", 3},
        {"0::/pod/starved\n", 1},
        {"0::/seen/from:the/host\n", 8},
        {"3:cpuset:/\n2:cpu,cpuacct:/job\n0::/pod\n", 2},
        {"2:cpuacct,cpu:/job/step\n", 2},
        {"2:cpu:/\n0::/pod\n", UINT_MAX},
        {"3:cpuset:/job\n2:cpuacct:/job\n", UINT_MAX},
        {"", UINT_MAX},
        {"nonsense\n:\n0:", UINT_MAX},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(smartcopy_cpus_in_quota(cases[i].membership, mounts), cases[i].cpus);
}

SUITE(plant_tree, fell_tree)
