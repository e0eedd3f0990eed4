/* Which children the profiler misses: a launch is noted by file name, since a search of PATH hides
 * the rest, and the profiler takes the note away when it starts in that program. These run after
 * vfork too: they allocate nothing, and write only to the stack and the tally. */
#include "preload/profile/profiler.h"

#include <paths.h>
#include <spawn.h>
#include <string.h>
#include <sys/auxv.h>

static struct module *note_of(const char *path)
{
    const char *const slash = path ? strrchr(path, '/') : NULL;
    return path && own_counts() ? module_of(slash ? slash + 1 : path) : NULL;
}

static bool withdraw(struct module *note)
{
    uint64_t count = note ? __atomic_load_n(&note->awaited, __ATOMIC_RELAXED) : 0;
    while (count && !__atomic_compare_exchange_n(&note->awaited, &count, count - 1, true,
                                                 __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    return count != 0;
}

void launch_arrived(char *const *argv)
{
    const char *const path = (const char *)getauxval(AT_EXECFN);
    if (!path || withdraw(note_of(path)))
        return;
    if (!getauxval(AT_BASE)) /* its loader ran it, and changed the name */
        withdraw(note_of("ld-linux-x86-64.so.2"));
    else if (strcmp(path, _PATH_BSHELL) == 0 && argv[0]) /* libc's way to run a script with no #! */
        withdraw(note_of(argv[1]));
}

/* Each returns 0 or never, unless it failed. */
#define LAUNCH(function, parameters, ...)               \
    DEFINE_NEXT(function);                              \
    STAND_IN int function parameters                    \
    {                                                   \
        struct module *const note = note_of(path);      \
        if (note)                                       \
            ADD(note->awaited, 1);                      \
        const int result = NEXT(function)(__VA_ARGS__); \
        if (result)                                     \
            withdraw(note);                             \
        return result;                                  \
    }
#define EXEC(function) LAUNCH(function, (const char *path, char *const argv[]), path, argv)
#define EXEC_WITH(function) \
    LAUNCH(function, (const char *path, char *const argv[], char *const envp[]), path, argv, envp)
#define SPAWN(function)                                                                   \
    LAUNCH(function,                                                                      \
           (pid_t * pid, const char *path, const posix_spawn_file_actions_t *actions,     \
            const posix_spawnattr_t *attributes, char *const argv[], char *const envp[]), \
           pid, path, actions, attributes, argv, envp)

EXEC(execv)
EXEC(execvp)
EXEC_WITH(execve)
EXEC_WITH(execvpe)
SPAWN(posix_spawn)
SPAWN(posix_spawnp)
