/* The data lands a little below its place, out of the window, and is then moved up:
 *
 *     the data   | head | spare |            rest            |
 *     lands in   | head |            rest            |           and on the stack: | spare |
 *
 * That is still one read of the file, so processes that share an offset get whole, disjoint pieces.
 * No byte past the count is written. The head goes to its place, so that Linux refuses a bad buffer
 * before it consumes anything. cli/fixes/sandbox.c must list each system call in this folder. */
#include "preload/io/steer.h"

#include "base/machine.h"
#include "preload/common/next.h"
#include "preload/io/file.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/uio.h>

enum {
    HEAD = LINE_BYTES,
    CLEARANCE = CLIFF_GUARD_DISTANCE + 1, /* the rest lands this far below the source's offset */
    NOT_STEERED = -1,                     /* and nothing was consumed */
};

DEFINE_NEXT(memmove);
DEFINE_NEXT(pread);
DEFINE_NEXT(pthread_testcancel);
DEFINE_NEXT(read);

typedef uint64_t signal_set;

/* libc's would leave out the signal that cancels a thread. */
static long change_mask(int how, const signal_set *set, void *old)
{
    return raw_syscall(SYS_rt_sigprocmask, how, (long)set, (long)old, sizeof *set, 0, 0);
}

/* Linux has written up to `written`. How many of the bytes from there to `end`, less than a page,
 * lie in a page that cannot be written? It tells us by storing the signal mask just before `end`.
 */
static size_t unwritable_before(char *end, const char *written)
{
    const size_t in_last_page = ((uintptr_t)end - 1) % PAGE_BYTES + 1;
    const bool is_proven = end - in_last_page < written;
    return is_proven || change_mask(SIG_BLOCK, NULL, end - sizeof(signal_set)) == 0 ? 0
                                                                                    : in_last_page;
}

static ssize_t read_and_move(int fd, char *buffer, size_t size, off_t offset, size_t distance)
{
    char front[HEAD + CLEARANCE + CLIFF_MAX_DISTANCE]; /* the head and the spare */
    const size_t shift = CLEARANCE + distance;
    const struct iovec pieces[] = {
        {buffer, HEAD}, {front + HEAD, shift}, {buffer + HEAD, size - HEAD - shift}};
    const long result = raw_syscall(offset == CURRENT_OFFSET ? SYS_readv : SYS_preadv, fd,
                                    (long)pieces, sizeof pieces / sizeof *pieces, offset, 0, 0);
    if (result <= HEAD)
        return result < 0 ? NOT_STEERED : result;

    __typeof__(&memmove) const move = NEXT(memmove);
    move(front, buffer, HEAD);
    const size_t got = (size_t)result, in_front = smaller(got, HEAD + shift);
    /* The bare call would have stopped at such a page. */
    const size_t excess = unwritable_before(buffer + got, buffer + HEAD + got - in_front);
    if (excess && offset == CURRENT_OFFSET)
        raw_syscall(SYS_lseek, fd, -(long)excess, SEEK_CUR, 0, 0, 0);
    const size_t count = got - excess;
    if (count > in_front)
        move(buffer + in_front, buffer + HEAD, count - in_front);
    move(buffer, front, smaller(count, in_front));
    return (ssize_t)count;
}

/* read and readv refuse a size that is out of all bounds in different ways. */
static bool is_in_range(const char *buffer, size_t size, off_t from)
{
    const uintptr_t user_space_end = ((uintptr_t)1 << 47) - PAGE_BYTES;
    return size <= user_space_end && (uintptr_t)buffer <= user_space_end - size &&
           size <= (size_t)(INT64_MAX - from);
}

static size_t steep_end = CLIFF_MAX_DISTANCE;

__attribute__((constructor)) static void identify_cpu(void)
{
    steep_end = cliff_steep_end(smartcopy_cpu_identify());
}

/* Where the cliff is mild, data in the CPU's cache loses a quarter by the move. */
static off_t least_that_gains(size_t distance)
{
    enum { BEYOND_CACHE = 8 << 20 };
    return distance > steep_end ? BEYOND_CACHE : STEER_MIN;
}

static ssize_t try_to_steer(int fd, char *buffer, size_t size, off_t offset)
{
    const off_t file_size = steerable_size(fd);
    if (file_size < STEER_MIN)
        return NOT_STEERED;
    const off_t from =
        offset == CURRENT_OFFSET ? raw_syscall(SYS_lseek, fd, 0, SEEK_CUR, 0, 0, 0) : offset;
    if (from < 0 || !is_in_range(buffer, size, from))
        return NOT_STEERED;
    const size_t distance = distance_between((uintptr_t)buffer, (uint64_t)from);
    const off_t least = least_that_gains(distance);
    if (!cliff_window_holds(distance) || (off_t)size < least || file_size - from < least)
        return NOT_STEERED;

    /* A handler must not find the bytes out of place. It would not have run before the end of a
     * local file's read anyway. */
    const signal_set all = ~(signal_set)0;
    signal_set old;
    if (change_mask(SIG_BLOCK, &all, &old) != 0)
        return NOT_STEERED;
    const ssize_t result = read_and_move(fd, buffer, size, offset, distance);
    change_mask(SIG_SETMASK, &old, NULL);
    return result;
}

static ssize_t look_and_steer(int fd, void *buffer, size_t size, off_t offset)
{
    if (NEXT(pthread_testcancel)) /* an older glibc has it only with threads */
        NEXT(pthread_testcancel)();
    if (!aside_enter())
        return NOT_STEERED;
    const ssize_t result = try_to_steer(fd, buffer, size, offset);
    aside_leave();
    return result;
}

/* To look at a descriptor takes system calls, which a socket's small messages should not pay for.
 * So a look in vain is a debt, which each later read of that size pays off a little, and each MiB
 * too. Deep in debt, we do not look. It is only a hint: threads may race on it, and a descriptor's
 * number may be used again. */
struct account {
    _Alignas(uint64_t) uint32_t size;
    uint32_t debt;
};

enum { ACCOUNTS = 256, LOOK_COST = 32, DEBT_LIMIT = 4 * LOOK_COST };
static _Atomic struct account accounts[ACCOUNTS];

ssize_t steer_read(int fd, void *buffer, size_t size, off_t offset)
{
    _Atomic struct account *const slot = &accounts[(unsigned)fd % ACCOUNTS];
    struct account account = atomic_load_explicit(slot, memory_order_relaxed);
    if (account.size != (uint32_t)size)
        account = (struct account){.size = (uint32_t)size};

    const bool looks = account.debt < DEBT_LIMIT;
    ssize_t result = looks ? look_and_steer(fd, buffer, size, offset) : NOT_STEERED;
    if (result == NOT_STEERED) {
        result = offset == CURRENT_OFFSET ? NEXT(read)(fd, buffer, size)
                                          : NEXT(pread)(fd, buffer, size, offset);
        account.debt += looks ? LOOK_COST : 0;
        account.debt -= (uint32_t)smaller(account.debt, result > 0 ? 1 + (size_t)result / MIB : 1);
    } else {
        account.debt = 0;
    }
    atomic_store_explicit(slot, account, memory_order_relaxed);
    return result;
}
