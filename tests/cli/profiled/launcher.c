/* `launcher FUNCTION PROGRAM ARGUMENT` runs the program by that function of libc's, with an empty
 * environment if DROP_ENVIRONMENT is set. Exits with 0 if the program did, and otherwise with 1. */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define BY(function) (strcmp(way, #function) == 0)

static void exec_by(const char *way, char *const *argv)
{
    const char *const path = argv[0];
    /* The forms that search get a bare name where PATH allows it. */
    const char *const variable = getenv("PATH"), *const here = getenv("PWD");
    const char *const file = variable && here && strstr(variable, here) ? basename(path) : path;
    if (BY(execve))
        execve(path, argv, environ);
    if (BY(execv))
        execv(path, argv);
    if (BY(execvp))
        execvp(file, argv);
    if (BY(execvpe))
        execvpe(file, argv, environ);
    if (BY(execl))
        execl(path, path, argv[1], NULL);
    if (BY(execle))
        execle(path, path, argv[1], NULL, environ);
    if (BY(execlp))
        execlp(file, path, argv[1], NULL);
#if __GLIBC_MINOR__ >= 34
    if (BY(execveat))
        execveat(AT_FDCWD, path, argv, environ, 0);
#endif
    if (BY(fexecve) || BY(execveat))
        fexecve(open(path, O_RDONLY | O_CLOEXEC), argv, environ);
}

/* NOLINTBEGIN(cert-env33-c): system and popen are under test */
static int run_by(const char *way, char *const *argv)
{
    char command[256];
    snprintf(command, sizeof command, "%s %s", argv[0], argv[1]);
    if (BY(system))
        return system(command);
    if (BY(popen))
        return pclose(popen(command, "r"));
    pid_t pid;
    int status = 1;
    if (!BY(posix_spawn) && !BY(posix_spawnp))
        exec_by(way, argv);
    else if ((BY(posix_spawn) ? posix_spawn : posix_spawnp)(&pid, *argv, NULL, NULL, argv,
                                                            environ) == 0)
        waitpid(pid, &status, 0);
    return status;
}
/* NOLINTEND(cert-env33-c) */

int main(int argc, char **argv)
{
    static char *nothing[] = {NULL};
    if (getenv("DROP_ENVIRONMENT"))
        environ = nothing;
    return argc != 4 || run_by(argv[1], argv + 2) != 0;
}
