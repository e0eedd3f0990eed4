/* The linker sends the library's calls of pthread_create, pread and madvise here, to count them and
 * to choose the moment of a fault. */
#include "base/poison.h"
#include "base/prefault.h"
#include "cpudetect/cliff.h"
#include "tests/base/memory.h"
#include "tests/unit.h"

#include <smartcopy/io.h>

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>

enum { SIZE = 25 << 20, ROOM = SIZE + (3 << 20) };
static char *content, *memory; /* `memory` is fresh for each case */
static int file;
static bool huge_pages_come_unasked;
static size_t advised_for_nursery;

static struct spy {
    int may_start; /* threads, after which pthread_create fails */
    atomic_int started, running, unmasked, reads_on_cliff, huge_pages_made;
    int (*before_read)(off_t position); /* an errno, or 0 to go on */
    void *(*helper)(void *);
} spy;

static void *run_helper(void *argument)
{
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    spy.unmasked += !sigismember(&mask, SIGTERM) || !sigismember(&mask, SIGRTMIN + 3);
    spy.helper(argument);
    spy.running--;
    return NULL;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
__typeof__(pthread_create) __real_pthread_create, __wrap_pthread_create;
__typeof__(pread) __real_pread, __wrap_pread;
__typeof__(madvise) __real_madvise, __wrap_madvise;

int __wrap_madvise(void *start, size_t length, int advice)
{
    if (advice == MADV_HUGEPAGE && start != memory)
        advised_for_nursery = length;
    spy.huge_pages_made += advice == POPULATE_WRITE && (uintptr_t)start - (uintptr_t)memory >= ROOM;
    return __real_madvise(start, length, advice);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument)
{
    if (spy.started == spy.may_start)
        return EAGAIN;
    if (spy.started++ == 0)
        spy.helper = start;
    spy.running++;
    return __real_pthread_create(thread, attributes, run_helper, argument);
}

ssize_t __wrap_pread(int fd, void *buffer, size_t count, off_t position)
{
    const int error = spy.before_read ? spy.before_read(position) : 0;
    spy.reads_on_cliff +=
        count > 256 && cliff_window_holds(distance_between((uintptr_t)buffer, (uint64_t)position));
    errno = error;
    return error ? -1 : __real_pread(fd, buffer, count, position);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void start_afresh(void)
{
    spy = (struct spy){.may_start = -1};
    if (mmap(memory, ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
             0) != memory)
        abort();
    if (huge_pages_come_unasked)
        madvise(memory, ROOM, MADV_NOHUGEPAGE);
}

static int set_up(void **state __attribute__((unused)))
{
    memory = lonely_place(ROOM);
    start_afresh();
    memory[0] = 1;
    huge_pages_come_unasked = resident_bytes(memory, ROOM) > (size_t)sysconf(_SC_PAGESIZE);

    content = malloc(SIZE);
    for (size_t i = 0; i < SIZE / 8; i++)
        ((uint64_t *)content)[i] = i * 0x9e3779b97f4a7c15U | 0x0101010101010101U; /* no zero byte */
    file = memfd_create("content", 0);
    return write(file, content, SIZE) != SIZE || lseek(file, 5, SEEK_SET) != 5;
}

/* As the program's own mremap needs it. */
static void assert_mapping_whole(void)
{
    const struct mapping mapping = mapping_at(memory);
    assert_int_equal(mapping.end - mapping.start, ROOM);
    assert_false(mapping.wants_huge_pages);
    assert_int_equal(mapping.refuses_huge_pages, huge_pages_come_unasked);
}

/* And that the bytes on either side are untouched, and the helpers gone. */
static void assert_arrived(const char *dst, size_t from, size_t size)
{
    static const char zeros[512];
    assert_int_equal(memcmp(dst, content + from, size), 0);
    assert_true(dst == memory || dst[-1] == 0);
    assert_memory_equal(dst + size, zeros, sizeof zeros);
    assert_int_equal(spy.running, 0);
    assert_int_equal(spy.unmasked, 0);
    assert_mapping_whole();
}

static void copy_and_read(size_t place, size_t from, size_t size, unsigned threads, int may_start)
{
    start_afresh();
    spy.may_start = may_start;
    char *const dst = memory + place;
    errno = EDOM;
    assert_ptr_equal(smartcopy_parallel_copy(dst, content + from, size, threads), dst);
    assert_int_equal(errno, EDOM);
    assert_arrived(dst, from, size);
    const int started_by_copy = spy.started;

    start_afresh();
    spy.may_start = may_start;
    assert_int_equal(smartcopy_parallel_read(file, dst, size, from, threads), size);
    assert_arrived(dst, from, size);
    assert_int_equal(lseek(file, 0, SEEK_CUR), 5);
    spy.started = spy.started > started_by_copy ? spy.started : started_by_copy;
}

TEST(any_size_and_place_arrives_on_no_more_threads_than_were_allowed)
{
    static const struct {
        size_t size;
        unsigned threads;
        int least_started, most_started;
    } cases[] = {{0, 0, 0, 0},           {1, 2, 0, 0},        {70000, 0, 0, 0},
                 {4 * MIB - 1, 8, 0, 0}, {4 * MIB, 8, 1, 1},  {11 * MIB, 0, 0, 0},
                 {SIZE - 9000, 0, 0, 3}, {16 * MIB, 1, 0, 0}, {16 * MIB + 77, 3, 1, 2},
                 {7 * MIB, ~0U, 1, 2}};
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        copy_and_read(random_below(&seed, 2 * MIB), random_below(&seed, 8192), cases[i].size,
                      cases[i].threads, -1);
        assert_in_range(spy.started, cases[i].least_started, cases[i].most_started);
    }
    assert_null(smartcopy_parallel_copy(NULL, NULL, 0, 0));
}

TEST(the_caller_does_the_work_of_threads_that_do_not_start)
{
    copy_and_read(64, 0, SIZE, 4, 0);
    copy_and_read(64, 0, SIZE, 4, 1);
}

TEST(no_thread_starts_unasked_on_one_cpu)
{
    cpu_set_t before, one = {0};
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    copy_and_read(64, 0, SIZE, 0, -1);
    assert_int_equal(sched_setaffinity(0, sizeof before, &before), 0);
    assert_int_equal(spy.started, 0);
}

TEST(buffers_that_overlap_are_moved)
{
    start_afresh();
    memcpy(memory, content, SIZE);
    smartcopy_parallel_copy(memory + MIB, memory, SIZE, 4);
    assert_int_equal(memcmp(memory + MIB, content, SIZE), 0);
    smartcopy_parallel_copy(memory + 1, memory + MIB, SIZE, 4);
    assert_int_equal(memcmp(memory + 1, content, SIZE), 0);
}

static size_t huge_bytes_after_copy(void)
{
    smartcopy_parallel_copy(memory + 16, content, SIZE, 1);
    assert_int_equal(memcmp(memory + 16, content, SIZE), 0);
    const size_t bytes = mapping_at(memory).huge_bytes;
    start_afresh();
    return bytes;
}

static bool huge_pages_can_move(void)
{
    struct utsname system;
    char *minor;
    uname(&system);
    const unsigned long major = strtoul(system.release, &minor, 10);
    if (major * 100 + strtoul(minor + 1, NULL, 10) < 608 || huge_pages_come_unasked ||
        smartcopy_heap_checked() || prctl(PR_GET_SECCOMP, 0, 0, 0, 0) != 0 ||
        close((int)syscall(SYS_userfaultfd, 1)) != 0)
        return false;
    start_afresh();
    madvise(memory, ROOM, MADV_HUGEPAGE);
    memory[0] = 1;
    return mapping_at(memory).huge_bytes != 0;
}

TEST(fresh_memory_gets_huge_pages_unless_its_owner_has_said_otherwise)
{
    if (!huge_pages_can_move())
        SKIP("huge pages cannot be moved here");
    const int descriptor = lowest_free_fd();
    start_afresh();
    assert_int_equal(huge_bytes_after_copy(), 22 * MIB);
    const size_t mapped = address_space_bytes();

    memory[3 * MIB] = 1;
    assert_int_equal(huge_bytes_after_copy(), 20 * MIB);
    assert_int_equal(address_space_bytes(), mapped);
    assert_in_range(advised_for_nursery, 1, HUGE_PAGE_BYTES); /* mlockall and RLIMIT_AS count it */
    assert_int_equal(lowest_free_fd(), descriptor);

    madvise(memory, ROOM, MADV_NOHUGEPAGE);
    assert_int_equal(huge_bytes_after_copy(), 0);

    const unsigned long interleave = 3, first_node = 1;
    if (syscall(SYS_mbind, memory, ROOM, interleave, &first_node, 64UL, 0) == 0)
        assert_int_equal(huge_bytes_after_copy(), 0);
}

TEST(no_second_huge_page_is_moved_where_empty_page_tables_split_them)
{
    if (!huge_pages_can_move())
        SKIP("huge pages cannot be moved here");
    start_afresh();
    for (char *page = memory; page < memory + SIZE; page += HUGE_PAGE_BYTES) {
        *page = 1;
        madvise(page, PAGE_BYTES, MADV_DONTNEED);
    }
    smartcopy_parallel_copy(memory, content, SIZE, 1);
    assert_arrived(memory, 0, SIZE);
    assert_true(spy.huge_pages_made == 1 || mapping_at(memory).huge_bytes); /* Linux freed them */
}

TEST(a_shared_mapping_gets_the_bytes)
{
    const int fd = memfd_create("shared", 0);
    assert_int_equal(ftruncate(fd, ROOM), 0);
    assert_ptr_equal(mmap(memory, ROOM, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0),
                     memory);
    smartcopy_parallel_copy(memory, content, SIZE, 2);
    start_afresh();
    assert_int_equal(pread(fd, memory, SIZE, 0), SIZE);
    assert_arrived(memory, 0, SIZE);
    close(fd);
}

TEST(a_read_stays_off_the_cliff_and_touches_nothing_past_the_end_of_the_file)
{
    static const size_t offsets[] = {0, 4000, SIZE - 300000, SIZE, SIZE + 1};
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        start_afresh();
        const size_t place = offsets[i] % PAGE_BYTES + 1 + 3 * i;
        const size_t left = SIZE - smaller(offsets[i], SIZE), end = place + left;
        assert_int_equal(smartcopy_parallel_read(file, memory + place, SIZE + MIB, offsets[i], 3),
                         left);
        assert_int_equal(resident_bytes(memory, ROOM), left ? end + padding_to(end, page) : 0);
        assert_arrived(memory + place, SIZE - left, left);
        if (cpu_has_cliff(smartcopy_cpu_identify()))
            assert_int_equal(spy.reads_on_cliff, 1); /* the one that finds the end */
    }
}

TEST(a_read_fails_as_pread_does)
{
    start_afresh();
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const struct {
        int fd, error;
        size_t size;
        uint64_t offset;
    } cases[] = {{-1, EBADF, 0, 0},
                 {-1, EBADF, SIZE, 0},
                 {ends[0], ESPIPE, SIZE, 0},
                 {file, EINVAL, SIZE, UINT64_MAX}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(
            smartcopy_parallel_read(cases[i].fd, memory, cases[i].size, cases[i].offset, 2), -1);
        assert_int_equal(errno, cases[i].error);
    }
    assert_int_equal(mprotect(memory, 64 * KIB, PROT_READ), 0);
    assert_int_equal(smartcopy_parallel_read(file, memory + 64 * KIB - 8, 8 * MIB, 4080, 2), -1);
    assert_int_equal(errno, EFAULT);
    close(ends[0]);
    close(ends[1]);
}

/* The earlier failure comes last. */
static int fail_twice(off_t position)
{
    if (position < (off_t)(3 * MIB))
        return 0;
    if (position >= (off_t)(5 * MIB))
        return ENXIO;
    usleep(20000);
    return EIO;
}

static int interrupt_now_and_then(off_t position __attribute__((unused)))
{
    static atomic_uint calls;
    return calls++ % 2 ? 0 : EINTR;
}

static int shrink_file(off_t position __attribute__((unused)))
{
    return ftruncate(file, 7 * MIB + 5) ? errno : 0;
}

static ssize_t read_with(int (*before_read)(off_t))
{
    start_afresh();
    spy.before_read = before_read;
    return smartcopy_parallel_read(file, memory, SIZE, 0, 4);
}

TEST(the_earliest_error_is_reported_and_an_interruption_is_none)
{
    assert_int_equal(read_with(fail_twice), -1);
    assert_int_equal(errno, EIO);
    assert_int_equal(read_with(interrupt_now_and_then), SIZE);
    assert_arrived(memory, 0, SIZE);
}

TEST(a_file_that_shrinks_is_read_to_its_new_end)
{
    assert_int_equal(read_with(shrink_file), 7 * MIB + 5);
    assert_arrived(memory, 0, 7 * MIB + 5);
    assert_int_equal(pwrite(file, content, SIZE, 0), SIZE);
}

TEST(a_direct_descriptor_is_read_to_an_odd_end_and_no_further)
{
    const int fd = open(".", O_TMPFILE | O_RDWR, 0600);
    const size_t size = 9 * MIB + 70001, page = (size_t)sysconf(_SC_PAGESIZE);
    if (fd < 0 || write(fd, content, size) < 0 || fcntl(fd, F_SETFL, O_DIRECT) != 0)
        SKIP("this file system has no O_DIRECT");
    static const size_t cases[][2] = {
        {0, 20 * MIB}, {9 * MIB, MIB}, {9 * MIB, 64 * KIB}, {10 * MIB, MIB}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const size_t offset = cases[i][0], n = cases[i][1];
        const size_t count = smaller(n, size - smaller(offset, size));
        start_afresh();
        char *const dst = memory + 64 * KIB;
        dst[count] = 'x';
        assert_int_equal(smartcopy_parallel_read(fd, dst, n, offset, 3), count);
        assert_int_equal(resident_bytes(memory, ROOM), (count / page + 1) * page);
        assert_true(dst[count] == 'x' && memcmp(dst, content + offset, count) == 0);
    }
    close(fd);
}

static pthread_t caller;
static atomic_int handled, handled_beside_helpers;

static void note_signal(int number __attribute__((unused)))
{
    handled++;
    handled_beside_helpers += spy.running != 0;
}

/* Slow helpers leave the caller a part. */
static int signal_the_caller(off_t position __attribute__((unused)))
{
    return pthread_equal(pthread_self(), caller) ? raise(SIGUSR1) : usleep(20000);
}

TEST(a_signal_handler_runs_while_no_helper_exists_and_the_mask_is_kept)
{
    caller = pthread_self();
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = note_signal}, NULL);
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGUSR2);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    assert_int_equal(read_with(signal_the_caller), SIZE);
    assert_arrived(memory, 0, SIZE);
    assert_true(handled > 0);
    assert_int_equal(handled_beside_helpers, 0);
    pthread_sigmask(SIG_SETMASK, &(sigset_t){0}, &mask);
    assert_true(sigismember(&mask, SIGUSR2) && !sigismember(&mask, SIGUSR1));
}

static sigjmp_buf way_out;

static void leave_by_longjmp(int number)
{
    siglongjmp(way_out, number);
}

TEST(a_handler_that_leaves_by_longjmp_leaves_nothing_behind)
{
    const int descriptor = lowest_free_fd();
    caller = pthread_self();
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = leave_by_longjmp}, NULL);
    if (!sigsetjmp(way_out, 1))
        fail_msg("the read returned %zd", read_with(signal_the_caller));
    assert_true(spy.started > 0 && spy.running == 0);
    assert_int_equal(lowest_free_fd(), descriptor);
    assert_mapping_whole();
}

static int cancel_the_caller(off_t position __attribute__((unused)))
{
    if (!pthread_equal(pthread_self(), caller))
        return usleep(20000);
    pthread_cancel(caller);
    pthread_testcancel();
    return 0;
}

static void *read_until_cancelled(void *unused)
{
    caller = pthread_self();
    read_with(cancel_the_caller);
    return unused;
}

static void *copy_though_cancelled(void *unused __attribute__((unused)))
{
    pthread_cancel(pthread_self());
    return smartcopy_parallel_copy(memory, content, SIZE, 0);
}

static void *result_of(void *(*start)(void *))
{
    pthread_t thread;
    void *result = NULL;
    assert_int_equal(__real_pthread_create(&thread, NULL, start, NULL), 0);
    pthread_join(thread, &result);
    return result;
}

TEST(a_cancelled_read_leaves_no_helper_and_a_copy_is_no_cancellation_point)
{
    assert_ptr_equal(result_of(read_until_cancelled), PTHREAD_CANCELED);
    assert_true(spy.started > 0 && spy.running == 0);
    assert_mapping_whole();
    start_afresh();
    assert_ptr_equal(result_of(copy_though_cancelled), memory);
    assert_arrived(memory, 0, SIZE);
}

TEST(a_child_of_fork_has_threads_of_its_own)
{
    copy_and_read(0, 0, SIZE, 2, -1);
    const pid_t child = fork();
    if (child == 0) {
        start_afresh();
        smartcopy_parallel_copy(memory, content, SIZE, 2);
        _exit(spy.started != 1 || memcmp(memory, content, SIZE) != 0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

SUITE(set_up, NULL)
