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

static char *read_to_end(int fd)
{
    char *text = xcalloc(CAPTURE_MAX_BYTES + 1, 1), dropped[BUFSIZ];
    for (size_t length = 0;;) {
        const size_t room = CAPTURE_MAX_BYTES - length;
        const ssize_t got = read(fd, room ? text + length : dropped, room ? room : sizeof dropped);
        if (got == 0 || (got < 0 && errno != EINTR))
            return text;
        if (got > 0 && room)
            length += (size_t)got;
    }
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
    char *text = error ? NULL : read_to_end(ends[0]);
    close(ends[0]);
    while (!error && waitpid(child, status, 0) < 0)
        if (errno != EINTR)
            fatal_errno("cannot wait for %s", argv[0]);
    sigaction(SIGCHLD, &inherited, NULL);
    errno = error;
    return text;
}
