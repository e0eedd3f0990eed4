#include "cli/util/output.h"

#include "cli/util/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { NEW_FILE_MODE = 0666 };

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* A descriptor of ours that writes to `path`, or -1. Opening /dev/stdout afresh would forget the
 * shell's `>>`, and fails for a socket. */
static int descriptor_for(const char *path)
{
    struct stat wanted, held;
    DIR *const descriptors = stat(path, &wanted) == 0 ? opendir("/proc/self/fd") : NULL;
    if (!descriptors)
        return -1;
    int found = -1;
    for (const struct dirent *entry; found < 0 && (entry = readdir(descriptors));) {
        const int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fstat(fd, &held) == 0 && is_same_file(&held, &wanted) &&
            (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY)
            found = fd;
    }
    closedir(descriptors);
    return found;
}

/* Only trying tells: permissions say nothing of /proc, a link to nowhere or a running program. A
 * file that this has to create lives just long enough to be compared with `other_path`. */
static bool try_opening(const char *path, const char *other_path, bool *same)
{
    struct stat file, other;
    const bool exists = stat(path, &file) == 0;
    if (exists && (S_ISFIFO(file.st_mode) || S_ISCHR(file.st_mode)))
        return access(path, W_OK) == 0; /* the other end would notice an open */
    const int fd = open(path, O_WRONLY | O_CLOEXEC | (exists ? 0 : O_CREAT), NEW_FILE_MODE);
    if (fd < 0)
        return false;
    if (other_path)
        *same =
            fstat(fd, &file) == 0 && stat(other_path, &other) == 0 && is_same_file(&file, &other);
    close(fd);
    char *const created = exists ? NULL : realpath(path, NULL);
    if (created)
        unlink(created);
    free(created);
    return true;
}

void output_check(const char *path)
{
    if (descriptor_for(path) < 0 && !try_opening(path, NULL, NULL))
        fatal_errno("cannot write '%s'", path);
}

bool output_collides(const char *path, const char *other_path)
{
    bool same = false;
    return descriptor_for(path) < 0 && try_opening(path, other_path, &same) && same;
}

FILE *output_open(struct output *output, const char *path)
{
    output->path = path;
    output->stream = open_memstream(&output->data, &output->size);
    if (!output->stream)
        fatal_errno("cannot write '%s'", path);
    return output->stream;
}

static bool write_all(int fd, const struct output *output)
{
    for (size_t done = 0; done < output->size;) {
        const ssize_t written = write(fd, output->data + done, output->size - done);
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

/* Keeps the errno of the first failure. */
static bool close_after(bool succeeded, int fd)
{
    const int error = errno;
    const bool closed = close(fd) == 0;
    if (!succeeded)
        errno = error;
    return succeeded && closed;
}

static bool is_out_of_room(int error)
{
    return error == ENOSPC || error == EDQUOT || error == EFBIG;
}

/* Through a file beside it, so that nobody ever sees a part. An owner of -1 means us. */
static bool replace(const struct output *output, mode_t mode, uid_t owner, gid_t group)
{
    char *const temporary = xasprintf("%s.XXXXXX", output->path);
    const int fd = mkostemp(temporary, O_CLOEXEC);
    const bool ready =
        fd >= 0 && fchown(fd, owner, group) == 0 && fchmod(fd, mode) == 0 && write_all(fd, output);
    const bool replaced = fd >= 0 && close_after(ready, fd) && rename(temporary, output->path) == 0;
    const int error = errno;
    if (fd >= 0 && !replaced)
        unlink(temporary);
    free(temporary);
    errno = error;
    return replaced;
}

/* Takes the room first, so that a full disk leaves the old contents. */
static bool overwrite_contents(int fd, const struct output *output)
{
    struct stat old;
    if (fstat(fd, &old) != 0 || !S_ISREG(old.st_mode))
        return write_all(fd, output);
    if (fallocate(fd, 0, 0, (off_t)output->size) == 0 || !is_out_of_room(errno))
        return write_all(fd, output) && ftruncate(fd, (off_t)output->size) == 0;
    const int error = errno;
    if (ftruncate(fd, old.st_size) == 0)
        errno = error;
    return false;
}

static bool overwrite(const struct output *output)
{
    /* In a sticky folder Linux may refuse O_CREAT for another user's file. */
    const int create = access(output->path, F_OK) == 0 ? 0 : O_CREAT;
    const int fd = open(output->path, O_WRONLY | O_NOCTTY | O_CLOEXEC | create, NEW_FILE_MODE);
    return fd >= 0 && close_after(overwrite_contents(fd, output), fd);
}

static bool store(const struct output *output)
{
    const int fd = descriptor_for(output->path);
    if (fd >= 0) {
        fflush(stdout);
        return write_all(fd, output);
    }
    const mode_t mask = umask(0);
    umask(mask);
    struct stat old;
    if (lstat(output->path, &old) != 0)
        old = (struct stat){.st_mode = S_IFREG | (NEW_FILE_MODE & ~mask),
                            .st_nlink = 1,
                            .st_uid = (uid_t)-1,
                            .st_gid = (gid_t)-1};
    /* A device, a pipe, a link or a file with an access list must stay what it is. */
    if (!S_ISREG(old.st_mode) || old.st_nlink > 1 ||
        getxattr(output->path, "system.posix_acl_access", NULL, 0) > 0)
        return overwrite(output);
    /* So must a mount point, and a file whose folder or owner is not ours to change. */
    return replace(output, old.st_mode & 0777, old.st_uid, old.st_gid) ||
           (!is_out_of_room(errno) && overwrite(output));
}

static bool finish(const struct output *output)
{
    const bool complete = !ferror(output->stream);
    return fclose(output->stream) == 0 && complete && store(output);
}

void output_close(struct output *output)
{
    if (!finish(output))
        fatal_errno("cannot write '%s'", output->path);
    free(output->data);
}

bool output_close_or_print(struct output *output)
{
    const bool stored = finish(output);
    if (!stored) {
        warning("cannot write '%s': %s; its contents follow", output->path, strerror(errno));
        write_all(STDERR_FILENO, output);
    }
    free(output->data);
    return stored;
}
