#include "preload/profile/attach.h"

#include "preload/common/libc.h"
#include "preload/common/next.h"
#include "preload/profile/bypass.h"
#include "preload/profile/launches.h"
#include "preload/profile/sites.h"
#include "preload/profile/tables.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* musl has none. */
extern __attribute__((weak, visibility("default"))) const char *gnu_get_libc_version(void);

static struct tally *tally;
static const struct cliff_glibc *release;
static bool constructed;
static struct counts before_constructor;

static struct tally *map_tally(const char *path)
{
    /* Once the command has ended, the path may lead to any file of another process. */
    struct stat file;
    file.st_size = 0;
    raw_syscall(SYS_stat, (long)path, (long)&file, 0, 0, 0, 0);
    const int fd = file.st_size == sizeof *tally ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0)
        return NULL;
    struct tally *const mapped =
        mmap(NULL, sizeof *mapped, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (mapped == MAP_FAILED)
        return NULL;
    if (mapped->magic == TALLY_MAGIC)
        return mapped;
    munmap(mapped, sizeof *mapped);
    return NULL;
}

static unsigned glibc_minor(void)
{
    unsigned minor = 0;
    for (const char *c = gnu_get_libc_version() + sizeof "2." - 1; *c >= '0' && *c <= '9'; c++)
        minor = 10 * minor + (unsigned)(*c - '0');
    return minor;
}

static void enter_program(struct tally *mapped, char *const *argv)
{
    static char executable[TALLY_PATH_SIZE], named[TALLY_PATH_SIZE];
    const bool known = readlink("/proc/self/exe", executable, sizeof executable - 1) > 0;
    launch_arrived(mapped, executable, argv);
    store_text(named, sizeof named, *argv ? *argv : "");
    /* With no interpreter's base, Linux ran the loader itself as the program. */
    const char *const program = known && getauxval(AT_BASE) ? executable : named;
    sites_start(program);
    struct module *const module = module_claim(mapped, program);
    if (module) {
        __atomic_store_n(&module->glibc, glibc_minor(), __ATOMIC_RELAXED);
        __atomic_fetch_add(&module->starts, 1, __ATOMIC_RELAXED);
    }
}

static void attach(int argc __attribute__((unused)), char **argv)
{
    const int saved_errno = errno;
    const char *const path = libc_is_glibc() ? secure_getenv(TALLY_VARIABLE) : NULL;
    struct tally *const mapped = path ? map_tally(path) : NULL;
    if (mapped) {
        __atomic_store_n(&release, cliff_glibc(glibc_minor()), __ATOMIC_RELAXED);
        enter_program(mapped, argv);
        bypass_record(mapped);
        __atomic_store_n(&tally, mapped, __ATOMIC_RELEASE);
        counts_add(&mapped->shards[0], &before_constructor);
    }
    __atomic_store_n(&constructed, true, __ATOMIC_RELAXED);
    errno = saved_errno;
}

/* glibc passes a constructor the program's arguments, and musl nothing. The constructor attribute
 * would not do: gcc's LTO drops them. */
__attribute__((section(".init_array"), used)) static __typeof__(&attach) constructor = attach;

EARLY struct tally *own_tally(void)
{
    struct tally *const shared = __atomic_load_n(&tally, __ATOMIC_ACQUIRE);
    return shared && !__atomic_load_n(&shared->stopped, __ATOMIC_RELAXED) ? shared : NULL;
}

EARLY struct counts *own_counts(void)
{
    struct tally *const shared = own_tally();
    if (!shared)
        return __atomic_load_n(&constructed, __ATOMIC_RELAXED) ? NULL : &before_constructor;
    const int saved_errno = errno;
    const unsigned cpu = (unsigned)sched_getcpu();
    errno = saved_errno;
    return &shared->shards[cpu % TALLY_SHARDS];
}

EARLY bool own_glibc_uses_rep_movsb(size_t size)
{
    const struct cliff_glibc *const known = __atomic_load_n(&release, __ATOMIC_RELAXED);
    return known ? size && known->min <= size && size <= known->max : size >= CLIFF_GLIBC_MIN_COPY;
}
