#include "cli/profile/tally-file.h"

#include "cli/util/memory.h"
#include "cli/util/message.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *path;
static int fd = -1;

static void remove_file(void)
{
    if (fd >= 0) {
        unlink(path);
        close(fd);
    }
    free(path);
    path = NULL;
    fd = -1;
}

/* If stderr was closed, what is meant for it must not land in the counts. */
static int above_standard_streams(int low)
{
    if (low < 0 || low > STDERR_FILENO)
        return low;
    const int high = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(low);
    return high;
}

/* Takes all its space now: a full disk would otherwise be a SIGBUS in the program. */
static bool create_in(const char *directory)
{
    const uint64_t magic = TALLY_MAGIC;
    path = xasprintf("%s/smartcopy-profile.XXXXXX", directory);
    fd = above_standard_streams(mkostemp(path, O_CLOEXEC));
    if (fd >= 0 && (errno = posix_fallocate(fd, 0, sizeof(struct tally))) == 0 &&
        pwrite(fd, &magic, sizeof magic, offsetof(struct tally, magic)) == sizeof magic)
        return true;
    const int cause = errno;
    remove_file();
    errno = cause;
    return false;
}

void tally_file_create(void)
{
    const char *directory = getenv("TMPDIR");
    if (!directory || *directory != '/') /* the program may change directory */
        directory = "/tmp";
    atexit(remove_file);
    if (!create_in("/dev/shm") && !create_in(directory))
        fatal_errno("cannot create a file for the counts in /dev/shm or in %s", directory);
    if (setenv(TALLY_VARIABLE, path, 1))
        fatal_errno("cannot set " TALLY_VARIABLE);
}

struct tally *tally_file_finish(void)
{
    const bool stopped = true;
    struct tally *const tally = aligned_alloc(_Alignof(struct tally), sizeof *tally);
    errno = EIO; /* for a file that was cut short */
    if (!tally || pwrite(fd, &stopped, sizeof stopped, offsetof(struct tally, stopped)) < 0 ||
        pread(fd, tally, sizeof *tally, 0) != sizeof *tally)
        fatal_errno("cannot read the counts from %s", path);
    remove_file();
    return tally;
}
