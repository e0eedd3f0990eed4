#include "parallel/cpus.h"

#include "base/bytes.h"

#include <smartcopy/io.h>

#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A cgroup's folder is mounts + hierarchy + the first `length` bytes of `path`. */
struct cgroup {
    const char *mounts, *hierarchy, *path;
    int length;
};

/* The first two numbers in one of its files. Each is 0 where there is none. */
static void read_numbers(const struct cgroup *group, const char *name, long long numbers[2])
{
    char path[PATH_MAX];
    const int length = snprintf(path, sizeof path, "%s%s%.*s/%s", group->mounts, group->hierarchy,
                                group->length, group->path, name);
    char *const text = length < (int)sizeof path ? smartcopy_read_file(path, NULL) : NULL;
    char *rest;
    numbers[0] = text ? strtoll(text, &rest, 10) : 0;
    numbers[1] = text ? strtoll(rest, NULL, 10) : 0;
    smartcopy_io_free(text);
}

/* Version 2 says "QUOTA PERIOD" or "max PERIOD". Version 1 has a file for each, and -1 for none. */
static unsigned own_quota(const struct cgroup *group)
{
    const bool version_1 = *group->hierarchy != '\0';
    long long numbers[2];
    read_numbers(group, version_1 ? "cpu.cfs_quota_us" : "cpu.max", numbers);
    const long long quota = numbers[0];
    if (version_1 && quota > 0)
        read_numbers(group, "cpu.cfs_period_us", numbers);
    const long long period = numbers[version_1 ? 0 : 1];
    if (quota <= 0 || period <= 0 || quota / period >= UINT_MAX)
        return UINT_MAX;
    return quota < period ? 1 : (unsigned)(quota / period);
}

/* Every ancestor's quota holds too. A container that sees its own cgroup as the root of the mount
 * has none of the folders on the path but that one. */
static unsigned inherited_quota(struct cgroup group)
{
    for (unsigned cpus = UINT_MAX;;) {
        while (group.length > 0 && group.path[group.length - 1] == '/')
            group.length--;
        cpus = (unsigned)smaller(cpus, own_quota(&group));
        if (group.length == 0)
            return cpus;
        while (group.length > 0 && group.path[group.length - 1] != '/')
            group.length--;
    }
}

/* In a list such as "cpu,cpuacct:". */
static bool names_cpu(const char *list)
{
    for (size_t length;; list += length + 1) {
        length = strcspn(list, ",:\n");
        if (length == 3 && memcmp(list, "cpu", 3) == 0)
            return true;
        if (list[length] != ',')
            return false;
    }
}

/* Each line is "NUMBER:CONTROLLERS:PATH". That of version 2 names no controller, and comes last. */
unsigned smartcopy_cpus_in_quota(const char *membership, const char *mounts)
{
    for (const char *end; (end = strchr(membership, '\n')); membership = end + 1) {
        const char *const first = memchr(membership, ':', (size_t)(end - membership));
        const char *const second = first ? memchr(first + 1, ':', (size_t)(end - first)) : NULL;
        if (second && (second == first + 1 || names_cpu(first + 1)))
            return inherited_quota((struct cgroup){mounts, second == first + 1 ? "" : "/cpu",
                                                   second + 1, (int)(end - second - 1)});
    }
    return UINT_MAX;
}

static unsigned cpus_in_mask(void)
{
    cpu_set_t mask[8192 / CPU_SETSIZE]; /* as many CPUs as Linux can be built for */
    if (sched_getaffinity(0, sizeof mask, mask) != 0)
        return 1;
    return (unsigned)CPU_COUNT_S(sizeof mask, mask);
}

unsigned smartcopy_cpus_allowed(unsigned most)
{
    size_t cpus = smaller(most, cpus_in_mask());
    char *const membership = cpus > 1 ? smartcopy_read_file("/proc/self/cgroup", NULL) : NULL;
    if (membership)
        cpus = smaller(cpus, smartcopy_cpus_in_quota(membership, "/sys/fs/cgroup"));
    smartcopy_io_free(membership);
    return (unsigned)cpus;
}
