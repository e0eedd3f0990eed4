/* Joins this process to the tally. */
#include "preload/common/seccomp.h"
#include "preload/profile/profiler.h"

#include <fcntl.h>
#include <link.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* musl has none. */
extern __attribute__((weak, visibility("default"))) const char *gnu_get_libc_version(void);

enum { FIRST_GLIBC_WITH_HUGE_HEAP = 35 };

struct process process;
_Thread_local bool is_main_thread;
static _Atomic bool attached;
static struct module *own_module;

static struct tally *map_tally(const char *path)
{
    /* Once the command has ended, the path may lead to any file of another process. */
    struct stat file;
    file.st_size = 0;
    raw_syscall(SYS_stat, (long)path, (long)&file, 0, 0, 0, 0);
    const int fd = file.st_size == sizeof(struct tally) ? open(path, O_RDWR | O_CLOEXEC) : -1;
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

static void enter_program(char *const *argv)
{
    static struct next first_memcpy = {.name = "memcpy"};
    static char path[TALLY_PATH_SIZE];
    /* With no interpreter's base, Linux ran the loader itself as the program. */
    if (!getauxval(AT_BASE) || readlink("/proc/self/exe", path, sizeof path - 1) <= 0)
        strncpy(path, *argv ? *argv : "", sizeof path - 1);
    tables_start(path);
    if ((own_module = module_of(path))) {
        __atomic_store_n(&own_module->glibc, glibc_minor(), __ATOMIC_RELAXED);
        ADD(own_module->starts, 1);
        ADD(own_module->hidden, next_search_all(&first_memcpy) && first_memcpy.object != _DYNAMIC);
    }
}

static void attach(int argc __attribute__((unused)), char **argv)
{
    const int saved_errno = errno;
    const char *const path = libc_is_glibc() ? secure_getenv(TALLY_VARIABLE) : NULL;
    if (path && *path && (process.tally = map_tally(path))) {
        const char *const tunables = getenv("GLIBC_TUNABLES");
        process.heap_could_be_huge = glibc_minor() >= FIRST_GLIBC_WITH_HUGE_HEAP &&
                                     !(tunables && strstr(tunables, "glibc.malloc.hugetlb="));
        process.release = cliff_glibc(glibc_minor());
        is_main_thread = true;
        enter_program(argv);
        attached = true;
        launch_arrived(argv);
    }
    errno = saved_errno;
}

/* glibc passes a constructor the program's arguments, and musl nothing. The constructor attribute
 * would not do: gcc's LTO drops them. */
__attribute__((section(".init_array"), used)) static __typeof__(&attach) constructor = attach;

/* Counting takes system calls, for which the filter could kill this process or its children. */
EARLY void before_filter(bool in_all_threads)
{
    (void)in_all_threads;
    char *const path = libc_is_reachable() ? getenv(TALLY_VARIABLE) : NULL;
    if (path && *path)
        *path = '\0';
    if (attached && own_module)
        ADD(own_module->sandboxed, 1);
    attached = false;
}

EARLY struct counts *own_counts(void)
{
    if (!attached || __atomic_load_n(&process.tally->stopped, __ATOMIC_RELAXED))
        return NULL;
    const int saved_errno = errno;
    const unsigned cpu = (unsigned)sched_getcpu();
    errno = saved_errno;
    return &process.tally->shards[cpu % TALLY_SHARDS];
}
