#ifndef PARALLEL_CPUS_H
#define PARALLEL_CPUS_H

/* How many CPUs this thread may keep busy: 1 or more, and at most `most`. It reads files, so
 * disable cancellation around it. Both answers can change at any time, so neither is kept. */
unsigned smartcopy_cpus_allowed(unsigned most);

/* The whole CPUs, at least 1, that the strictest quota grants; UINT_MAX if there is no quota.
 * `membership` is the text of /proc/self/cgroup, and `mounts` stands for /sys/fs/cgroup. */
unsigned smartcopy_cpus_in_quota(const char *membership, const char *mounts);

#endif
