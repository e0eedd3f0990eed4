#include "cli/util/capture.h"

#include "cli/util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns 0 or an errno value. */
static int spawn_into(int fd, const char *const argv[], pid_t *child)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO && !error; stream++)
        error = posix_spawn_file_actions_adddup2(&actions, fd, stream);
    if (!error)
        error = posix_spawnp(child, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

char *capture(const char *const argv[], int *status)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    /* Were SIGCHLD ignored, as a parent may leave it, the status would be lost. */
    struct sigaction inherited;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited);
    pid_t child = 0;
    const int error = spawn_into(ends[1], argv, &child);
    close(ends[1]);
    FILE *const in = fdopen(ends[0], "r");
    if (!in)
        fatal_errno("cannot read from %s", argv[0]);
    char *text = error ? NULL : xcalloc(1, 1);
    if (text && getdelim(&text, &(size_t){1}, '\0', in) < 0)
        *text = '\0';
    fclose(in);
    while (!error && waitpid(child, status, 0) < 0)
        if (errno != EINTR)
            fatal_errno("cannot wait for %s", argv[0]);
    sigaction(SIGCHLD, &inherited, NULL);
    errno = error;
    return text;
}
