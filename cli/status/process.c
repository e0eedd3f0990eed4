#include "cli/status/process.h"

#include "cli/util/memory.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The fields of /proc/PID/stat, numbered as in proc(5), and Linux's PF_EXITING. */
enum { FIELD_STATE = 3, FIELD_PARENT = 4, FIELD_FLAGS = 9, FIELD_STARTED = 22, FLAG_EXITING = 4 };

FILE *process_open(const char *folder, const char *name)
{
    char *const path = xasprintf("%s/%s", folder, name);
    FILE *const file = fopen(path, "re");
    free(path);
    return file;
}

/* Empty if it cannot be read. */
static void read_text(const char *folder, const char *name, char *text, size_t size)
{
    FILE *const file = process_open(folder, name);
    text[file ? fread(text, 1, size - 1, file) : 0] = '\0';
    if (file)
        fclose(file);
}

static unsigned long long field(const char *after_name, int number)
{
    for (int i = FIELD_STATE; i < number && after_name; i++)
        after_name = strchr(after_name + 1, ' ');
    return after_name ? strtoull(after_name, NULL, 10) : 0;
}

/* A name may hold anything, spaces and brackets included, so it ends at the last bracket. */
static bool read_stat(const char *folder, struct process *process, bool *is_exiting)
{
    char text[1024];
    read_text(folder, "stat", text, sizeof text);
    const char *const first = strchr(text, '('), *const last = strrchr(text, ')');
    if (!first || !last || !last[1])
        return false;
    *process = (struct process){.pid = (pid_t)strtol(text, NULL, 10),
                                .parent = (pid_t)field(last + 1, FIELD_PARENT),
                                .started = field(last + 1, FIELD_STARTED)};
    snprintf(process->name, sizeof process->name, "%.*s", (int)(last - first - 1), first + 1);
    *is_exiting = field(last + 1, FIELD_FLAGS) & FLAG_EXITING;
    return true;
}

static bool read_process(pid_t pid, struct process *process)
{
    char *const folder = xasprintf("/proc/%d", pid);
    bool is_exiting;
    const bool found = read_stat(folder, process, &is_exiting);
    free(folder);
    return found;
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
    for (pid_t pid; (pid = next_id(proc));) {
        if (count == room)
            *all = xreallocarray(*all, room *= 2, sizeof **all);
        count += pid != getpid() && read_process(pid, *all + count);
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

static pid_t process_of_thread(pid_t id)
{
    static const char key[] = "\nTgid:";
    char text[1024], *const folder = xasprintf("/proc/%d", id);
    read_text(folder, "status", text, sizeof text);
    free(folder);
    const char *const line = strstr(text, key);
    return line ? (pid_t)strtol(line + strlen(key), NULL, 10) : id;
}

size_t process_family(pid_t id, struct process **family)
{
    struct process *all;
    const size_t total = list_by_parent(&all);
    struct process *const found = *family = xcalloc(total + 1, sizeof *found);
    size_t count = read_process(process_of_thread(id), found);
    for (size_t i = 0; i < count; i++)
        for (size_t j = first_child(all, total, found[i].pid);
             j < total && all[j].parent == found[i].pid; j++)
            if (all[j].pid != found->pid) /* a reused id could close a loop */
                found[count++] = all[j];
    free(all);
    return count;
}

bool process_some_are_hidden(void)
{
    struct process first;
    return !read_process(1, &first);
}

char *process_folder(struct process *process)
{
    struct process now;
    if (!read_process(process->pid, &now) || now.started != process->started)
        return NULL;
    *process = now;
    char *const path = xasprintf("/proc/%d/task", process->pid), *folder = NULL;
    DIR *const threads = opendir(path);
    for (pid_t id; !folder && (id = next_id(threads));) {
        bool is_exiting;
        folder = xasprintf("%s/%d", path, id);
        if (!read_stat(folder, &now, &is_exiting) || is_exiting) {
            free(folder);
            folder = NULL;
        }
    }
    if (threads)
        closedir(threads);
    free(path);
    return folder;
}
