#include "cli/util/output.h"

#include "cli/util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool could_write(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0) {
        errno = EISDIR;
        return !S_ISDIR(status.st_mode) && access(path, W_OK) == 0;
    }
    if (errno != ENOENT || !*path)
        return false;
    char *copy = xasprintf("%s", path);
    const bool writable = access(dirname(copy), W_OK | X_OK) == 0;
    free(copy);
    return writable;
}

void output_check(const char *path)
{
    if (!could_write(path))
        fatal_errno("cannot write '%s'", path);
}

FILE *output_open(struct output *output, const char *path)
{
    output_check(path);
    output->path = path;
    output->stream = open_memstream(&output->data, &output->size);
    if (!output->stream)
        fatal_errno("cannot write '%s'", path);
    return output->stream;
}

static bool write_and_close(FILE *file, const struct output *output)
{
    if (!file)
        return false;
    const bool written = fwrite(output->data, 1, output->size, file) == output->size;
    return fclose(file) == 0 && written;
}

/* Through a file beside it, so that a full disk leaves the old contents. */
static bool replace(const char *path, mode_t mode, const struct output *output)
{
    char *temporary = xasprintf("%s.XXXXXX", path);
    const int fd = mkostemp(temporary, O_CLOEXEC);
    const bool replaced = fd >= 0 && fchmod(fd, mode) == 0 &&
                          write_and_close(fdopen(fd, "w"), output) && rename(temporary, path) == 0;
    const int error = errno;
    if (fd >= 0 && !replaced)
        unlink(temporary);
    free(temporary);
    errno = error;
    return replaced;
}

static bool store(const struct output *output)
{
    struct stat status;
    if (lstat(output->path, &status) != 0) {
        const mode_t mask = umask(0);
        umask(mask);
        return replace(output->path, 0666 & ~mask, output);
    }
    if (S_ISREG(status.st_mode))
        return replace(output->path, status.st_mode & 0777, output);
    /* A device, a pipe or a link, such as /dev/stdout, must stay what it is. */
    return write_and_close(fopen(output->path, "we"), output);
}

void output_close(struct output *output)
{
    const bool complete = !ferror(output->stream);
    if (fclose(output->stream) != 0 || !complete || !store(output))
        fatal_errno("cannot write '%s'", output->path);
    free(output->data);
}
