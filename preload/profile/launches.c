/* libc's ways to run a program call each other directly, so each needs a stand-in. They run after
 * vfork too: they allocate nothing, and write only to the stack and the tally. */
#include "preload/profile/launches.h"

#include "preload/common/libc.h"
#include "preload/common/next.h"
#include "preload/profile/attach.h"
#include "preload/profile/tables.h"

#include <alloca.h>
#include <paths.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#if !__GLIBC_PREREQ(2, 34)
int execveat(int folder, const char *path, char *const argv[], char *const envp[], int flags);
#endif

DEFINE_NEXT(execve);
DEFINE_NEXT(execvpe);
DEFINE_NEXT(fexecve);
DEFINE_NEXT(execveat);
DEFINE_NEXT(posix_spawn);
DEFINE_NEXT(posix_spawnp);
DEFINE_NEXT(system);
DEFINE_NEXT(popen);

/* Not the whole path, which a search of PATH hides from the parent. */
static const char *file_name(const char *path)
{
    const char *const slash = path ? strrchr(path, '/') : NULL;
    return slash ? slash + 1 : path;
}

void launch_arrived(struct tally *tally, const char *executable, char *const *argv)
{
    const char *const path = (const char *)getauxval(AT_EXECFN);
    if (!path || launch_remove(tally, file_name(path)))
        return;
    if (strcmp(path, _PATH_BSHELL) == 0 && argv[0] && argv[1]) {
        /* libc started this shell: for system or popen, or for a script with no #! line. */
        char *const *last = argv;
        while (last[1])
            last++;
        launch_remove(tally, strcmp(argv[1], "-c") == 0 ? *last : file_name(argv[1]));
    } else if (!launch_remove(tally, file_name(executable)) && !getauxval(AT_BASE)) {
        /* It was run by a descriptor, or by its loader, which people call through this link. */
        launch_remove(tally, "ld-linux-x86-64.so.2");
    }
}

static const char *announce(const char *name)
{
    struct tally *const tally = own_tally();
    if (tally && name)
        launch_add(tally, name);
    return name;
}

static void withdraw(const char *name)
{
    struct tally *const tally = own_tally();
    if (tally && name)
        launch_remove(tally, name);
}

/* Leaves the name of the descriptor's file in `path`. */
static const char *announce_descriptor(int fd, char path[static TALLY_PATH_SIZE])
{
    if (!own_tally())
        return NULL;
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    const long length =
        raw_syscall(SYS_readlink, (long)link, (long)path, TALLY_PATH_SIZE - 1, 0, 0, 0);
    if (length <= 0)
        return announce("a program run by descriptor");
    path[length] = '\0';
    return announce(file_name(path));
}

/* An exec returns only if it failed. */
static int failed(const char *name, long result)
{
    withdraw(name);
    return (int)result;
}

static int run_path(const char *path, char *const *argv, char *const *envp)
{
    const char *const name = announce(file_name(path));
    return failed(name, NEXT(execve)(path, argv, envp));
}

static int run_searched(const char *file, char *const *argv, char *const *envp)
{
    const char *const name = announce(file_name(file));
    return failed(name, NEXT(execvpe)(file, argv, envp));
}

/* The execl forms. With `own_environment`, that follows the NULL that ends the list. */
static int run_list(__typeof__(&run_path) run, const char *path, const char *first, va_list rest,
                    bool own_environment)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 0;
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char **const argv = alloca((count + 1) * sizeof *argv);
    argv[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        argv[i] = va_arg(rest, char *);
    return run(path, argv, own_environment ? va_arg(rest, char **) : environ);
}

STAND_IN int execve(const char *path, char *const argv[], char *const envp[])
{
    return run_path(path, argv, envp);
}

STAND_IN int execv(const char *path, char *const argv[])
{
    return run_path(path, argv, environ);
}

STAND_IN int execvpe(const char *file, char *const argv[], char *const envp[])
{
    return run_searched(file, argv, envp);
}

STAND_IN int execvp(const char *file, char *const argv[])
{
    return run_searched(file, argv, environ);
}

#define LIST_FORM(function, run, own_environment)                             \
    STAND_IN int function(const char *path, const char *first, ...)           \
    {                                                                         \
        va_list rest;                                                         \
        va_start(rest, first);                                                \
        const int result = run_list(run, path, first, rest, own_environment); \
        va_end(rest);                                                         \
        return result;                                                        \
    }

LIST_FORM(execl, run_path, false)
LIST_FORM(execle, run_path, true)
LIST_FORM(execlp, run_searched, false)

STAND_IN int fexecve(int fd, char *const argv[], char *const envp[])
{
    char path[TALLY_PATH_SIZE];
    const char *const name = announce_descriptor(fd, path);
    return failed(name, NEXT(fexecve)(fd, argv, envp));
}

STAND_IN int execveat(int folder, const char *path, char *const argv[], char *const envp[],
                      int flags)
{
    char target[TALLY_PATH_SIZE];
    const char *const name =
        *path ? announce(file_name(path)) : announce_descriptor(folder, target);
    if (NEXT(execveat))
        return failed(name, NEXT(execveat)(folder, path, argv, envp, flags));
    return failed(name, libc_result(raw_syscall(SYS_execveat, folder, (long)path, (long)argv,
                                                (long)envp, flags, 0)));
}

#define SPAWN_FORM(function)                                                                       \
    STAND_IN int function(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions, \
                          const posix_spawnattr_t *attributes, char *const argv[],                 \
                          char *const envp[])                                                      \
    {                                                                                              \
        const char *const name = announce(file_name(path));                                        \
        const int error = NEXT(function)(pid, path, actions, attributes, argv, envp);              \
        return error ? failed(name, error) : 0;                                                    \
    }

SPAWN_FORM(posix_spawn)
SPAWN_FORM(posix_spawnp)

/* Never withdrawn: system also fails when the shell ran and its status was lost. */
STAND_IN int system(const char *command)
{
    return NEXT(system)(announce(command));
}

STAND_IN FILE *popen(const char *command, const char *mode)
{
    FILE *const stream = NEXT(popen)(announce(command), mode);
    if (!stream)
        withdraw(command);
    return stream;
}
