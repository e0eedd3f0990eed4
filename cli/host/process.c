#include "cli/host/process.h"

#include "cli/util/memory.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The fields of /proc/PID/stat, numbered as in proc(5). There are four of faults, and of ticks. */
enum { PARENT = 4, FLAGS = 9, FAULTS = 10, TICKS = 14, STARTED = 22 };
enum { FLAG_EXITING = 4, TEXT_SIZE = 1024 };

FILE *process_open(const char *folder, const char *name)
{
    return fopen(formatted("%s/%s", folder, name), "re");
}

static const char *folder_of(pid_t pid)
{
    return formatted("/proc/%d", pid);
}

/* Empty if it cannot be read. */
static void read_text(const char *folder, const char *name, char text[static TEXT_SIZE])
{
    FILE *const file = process_open(folder, name);
    text[file ? fread(text, 1, TEXT_SIZE - 1, file) : 0] = '\0';
    if (file)
        fclose(file);
}

/* Of the numbers that follow `key` in a file. */
static uint64_t sum_after(const char *folder, const char *name, const char *key)
{
    char text[TEXT_SIZE];
    read_text(folder, name, text);
    uint64_t sum = 0;
    for (char *at = text; (at = strstr(at, key));)
        sum += strtoull(at + strlen(key), &at, 10);
    return sum;
}

/* All zero if it has gone. A name may hold spaces and brackets, so it ends at the last bracket. */
static struct process read_stat(const char *folder)
{
    char text[TEXT_SIZE];
    read_text(folder, "stat", text);
    char *const first = strchr(text, '('), *const last = strrchr(text, ')');
    if (!first || !last || strlen(last) < strlen(") S"))
        return (struct process){0};
    unsigned long long fields[STARTED + 1];
    char *at = last + strlen(") S");
    for (int i = PARENT; i <= STARTED; i++)
        fields[i] = strtoull(at, &at, 10);
    struct process process = {.pid = (pid_t)strtol(text, NULL, 10),
                              .parent = (pid_t)fields[PARENT],
                              .started = fields[STARTED],
                              .is_exiting = fields[FLAGS] & FLAG_EXITING};
    for (int i = 0; i < TICKS - FAULTS; i++) {
        process.faults += fields[FAULTS + i];
        process.ticks += fields[TICKS + i];
    }
    snprintf(process.name, sizeof process.name, "%.*s", (int)(last - first - 1), first + 1);
    return process;
}

struct process process_self(void)
{
    return read_stat("/proc/self");
}

/* The next entry that is an id, or 0. */
static pid_t next_id(DIR *folder)
{
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (*entry->d_name >= '1' && *entry->d_name <= '9')
            return (pid_t)strtol(entry->d_name, NULL, 10);
    return 0;
}

static int by_parent(const void *left, const void *right)
{
    const struct process *const a = left, *const b = right;
    return a->parent != b->parent ? a->parent - b->parent : a->pid - b->pid;
}

static size_t list_by_parent(struct process **all)
{
    size_t count = 0, room = 256;
    *all = xcalloc(room, sizeof **all);
    DIR *const proc = opendir("/proc");
    if (!proc)
        fatal_errno("cannot list /proc");
    for (pid_t self = process_self().pid, pid; (pid = next_id(proc));) {
        if (count == room)
            *all = xreallocarray(*all, room *= 2, sizeof **all);
        (*all)[count] = read_stat(folder_of(pid));
        count += pid != self && (*all)[count].pid;
    }
    closedir(proc);
    qsort(*all, count, sizeof **all, by_parent);
    return count;
}

static size_t first_child(const struct process *all, size_t count, pid_t parent)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (all[middle].parent < parent)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t process_family(pid_t id, struct process **family)
{
    struct process *all;
    const size_t total = list_by_parent(&all);
    struct process *const found = *family = lasting((total + 1) * sizeof *found);
    *found = read_stat(folder_of((pid_t)sum_after(folder_of(id), "status", "\nTgid:")));
    size_t count = found->pid != 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = first_child(all, total, found[i].pid);
             j < total && all[j].parent == found[i].pid; j++)
            if (all[j].pid != found->pid) /* a reused id could close a loop */
                found[count++] = all[j];
    free(all);
    return count;
}

static uint64_t io_bytes(pid_t pid)
{
    return sum_after(folder_of(pid), "io", "char:"); /* rchar and wchar */
}

struct usage process_usage_below(bool living)
{
    const pid_t self = process_self().pid;
    struct rusage ended;
    getrusage(RUSAGE_CHILDREN, &ended);
    struct usage usage = {(double)(ended.ru_utime.tv_sec + ended.ru_stime.tv_sec) +
                              (double)(ended.ru_utime.tv_usec + ended.ru_stime.tv_usec) / 1e6,
                          (uint64_t)(ended.ru_minflt + ended.ru_majflt), io_bytes(self)};
    struct process *family;
    for (size_t count = living ? process_family(self, &family) : 0, i = 1; i < count; i++) {
        usage.cpu_seconds += (double)family[i].ticks / (double)sysconf(_SC_CLK_TCK);
        usage.faults += family[i].faults;
        usage.io_bytes += io_bytes(family[i].pid);
    }
    return usage;
}

bool process_some_are_hidden(void)
{
    return !read_stat(folder_of(1)).pid;
}

const char *process_folder(struct process *process)
{
    const struct process now = read_stat(folder_of(process->pid));
    if (!now.pid || now.started != process->started)
        return NULL;
    *process = now;
    const char *found = NULL;
    DIR *const threads = opendir(formatted("/proc/%d/task", now.pid));
    for (pid_t id; !found && (id = next_id(threads));) {
        const char *const folder = formatted("/proc/%d/task/%d", now.pid, id);
        const struct process thread = read_stat(folder);
        found = thread.pid && !thread.is_exiting ? folder : NULL;
    }
    if (threads)
        closedir(threads);
    return found;
}
