#include "cli/profile/usage.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { TEXT_SIZE = 1024 };

/* Empty if the process has gone. */
static void read_proc(long pid, const char *name, char text[static TEXT_SIZE])
{
    snprintf(text, TEXT_SIZE, "/proc/%ld/%s", pid, name);
    FILE *const file = fopen(text, "re");
    text[file ? fread(text, 1, TEXT_SIZE - 1, file) : 0] = '\0';
    if (file)
        fclose(file);
}

/* Like each figure in stat, this includes the children that the process has waited for. */
static uint64_t io_bytes(long pid)
{
    char text[TEXT_SIZE];
    read_proc(pid, "io", text);
    uint64_t bytes = 0;
    for (char *at = text; (at = strstr(at, "char:"));) /* rchar and wchar */
        bytes += strtoull(at + strlen("char:"), &at, 10);
    return bytes;
}

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum { PARENT = 4, FIRST_FAULTS = 10, FIRST_TICKS = 14, FIELDS = 18 };

static void read_stat(long pid, uint64_t fields[static FIELDS])
{
    char text[TEXT_SIZE];
    read_proc(pid, "stat", text);
    char *at = strrchr(text, ')');
    at = at ? strchr(at + strlen(") "), ' ') : NULL; /* past the name and the state */
    for (int i = PARENT; i < FIELDS; i++)
        fields[i] = at ? strtoull(at, &at, 10) : 0;
}

static bool descends_from(long pid, long ancestor)
{
    for (uint64_t fields[FIELDS]; pid > 1;) {
        read_stat(pid, fields);
        pid = (long)fields[PARENT];
        if (pid == ancestor)
            return true;
    }
    return false;
}

static void add_living(struct usage *usage, long self)
{
    DIR *const folder = opendir("/proc");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        const long pid = strtol(entry->d_name, NULL, 10);
        if (!descends_from(pid, self))
            continue;
        uint64_t fields[FIELDS];
        read_stat(pid, fields);
        for (int i = FIRST_FAULTS; i < FIRST_TICKS; i++)
            usage->faults += fields[i];
        for (int i = FIRST_TICKS; i < FIELDS; i++)
            usage->cpu_seconds += (double)fields[i] / (double)sysconf(_SC_CLK_TCK);
        usage->io_bytes += io_bytes(pid);
    }
    if (folder)
        closedir(folder);
}

struct usage usage_so_far(bool living)
{
    char name[32] = ""; /* our number in this /proc need not be getpid()'s */
    const long self =
        readlink("/proc/self", name, sizeof name - 1) > 0 ? strtol(name, NULL, 10) : -1;
    struct rusage ended;
    getrusage(RUSAGE_CHILDREN, &ended);
    struct usage usage = {(double)(ended.ru_utime.tv_sec + ended.ru_stime.tv_sec) +
                              (double)(ended.ru_utime.tv_usec + ended.ru_stime.tv_usec) / 1e6,
                          (uint64_t)(ended.ru_minflt + ended.ru_majflt), io_bytes(self)};
    if (living)
        add_living(&usage, self);
    return usage;
}
