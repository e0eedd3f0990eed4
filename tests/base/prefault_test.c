#include "base/prefault.h"
#include "tests/base/memory.h"
#include "tests/unit.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define SETTINGS "/sys/kernel/mm/transparent_hugepage"

enum { LENGTH = 4 * HUGE_PAGE_BYTES, POPULATE_WRITE = 23, COLLAPSE = 25 };

/* Between two inaccessible neighbours, so that Linux merges it with nothing. */
static char *area, *memory;
static size_t page;

static void map_as(int protection, int flags, int fd)
{
    assert_ptr_equal(mmap(memory, LENGTH, protection, flags | MAP_FIXED, fd, 0), memory);
}

static void map_fresh(void)
{
    map_as(PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

static int set_up(void **state __attribute__((unused)))
{
    page = (size_t)sysconf(_SC_PAGESIZE);
    area = mmap(NULL, LENGTH + 2 * HUGE_PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memory = area + page + padding_to((uintptr_t)area + page, HUGE_PAGE_BYTES);
    map_fresh();
    return 0;
}

static int tear_down(void **state __attribute__((unused)))
{
    prctl(PR_SET_THP_DISABLE, 0, 0, 0, 0);
    return munmap(area, LENGTH + 2 * HUGE_PAGE_BYTES);
}

/* An emulator may accept the advice and ignore it. */
static void need_populating(void)
{
    madvise(memory, page, POPULATE_WRITE);
    const size_t resident = resident_bytes(memory, LENGTH);
    map_fresh();
    if (resident != page)
        SKIP("MADV_POPULATE_WRITE is missing, or huge pages are set to always");
}

static void need_collapsing(void)
{
    char setting[64] = "";
    const int fd = open(SETTINGS "/enabled", O_RDONLY);
    const bool on_request = read(fd, setting, sizeof setting - 1) > 0 && strstr(setting, "[madv");
    close(fd);
    memory[0] = 1;
    madvise(memory, HUGE_PAGE_BYTES, COLLAPSE);
    const size_t huge_bytes = mapping_at(memory).huge_bytes;
    map_fresh();
    if (!on_request || !huge_bytes)
        SKIP("MADV_COLLAPSE is missing, or huge pages are not set to madvise");
}

static void assert_supplied_in_small_pages(void)
{
    smartcopy_pages_prefault(memory, LENGTH);
    assert_int_equal(resident_bytes(memory, LENGTH), LENGTH);
    assert_int_equal(mapping_at(memory).huge_bytes, 0);
}

TEST(exactly_the_pages_of_the_range_become_resident)
{
    need_populating();
    uint64_t seed = 1;
    for (int round = 0; round < 60; round++) {
        /* Often within two pages of a huge page's edge. */
        size_t ends[2];
        for (size_t i = 0; i < 2; i++)
            ends[i] = round % 2 ? random_below(&seed, LENGTH)
                                : (1 + random_below(&seed, 3)) * HUGE_PAGE_BYTES - 2 * page +
                                      random_below(&seed, 4 * page);
        const size_t from = smaller(ends[0], ends[1]), to = larger(ends[0], ends[1]) + 1;
        const size_t first = from / page * page, length = to + padding_to(to, page) - first;
        map_fresh();
        smartcopy_pages_prefault(memory + from, to - from);
        assert_int_equal(resident_bytes(memory + first, length), length);
        assert_int_equal(resident_bytes(memory, LENGTH), length);
    }
}

TEST(whole_huge_pages_are_used_and_the_mapping_keeps_no_mark)
{
    need_collapsing();
    smartcopy_pages_prefault(memory + MIB, LENGTH - 2 * MIB);
    const struct mapping mapping = mapping_at(memory);
    assert_int_equal(mapping.huge_bytes, 2 * HUGE_PAGE_BYTES);
    assert_int_equal(mapping.end - mapping.start, LENGTH);
    assert_false(mapping.wants_huge_pages || mapping.refuses_huge_pages);
    void *const moved = mremap(memory, LENGTH, 2 * LENGTH, MREMAP_MAYMOVE);
    assert_ptr_not_equal(moved, MAP_FAILED);
    munmap(moved, 2 * LENGTH);
}

/* Marks one page in seven, and leaves the others absent. */
static void write_marks(char mark)
{
    for (size_t at = 5; at < LENGTH; at += 7 * page)
        memory[at] = mark;
}

static bool holds_only_marks(char mark)
{
    size_t marks = 0, set = 0;
    for (size_t at = 5; at < LENGTH; at += 7 * page, marks++)
        if (memory[at] != mark)
            return false;
    for (size_t i = 0; i < LENGTH / 8; i++)
        set += ((const uint64_t *)memory)[i] != 0;
    return set == marks;
}

TEST(no_byte_changes_in_any_kind_of_mapping)
{
    const int fd = memfd_create("file", 0);
    assert_int_equal(ftruncate(fd, LENGTH), 0);
    const int kinds[] = {MAP_PRIVATE | MAP_ANONYMOUS, MAP_SHARED | MAP_ANONYMOUS, MAP_SHARED,
                         MAP_PRIVATE};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        map_as(PROT_READ | PROT_WRITE, kinds[i], kinds[i] & MAP_ANONYMOUS ? -1 : fd);
        write_marks((char)('a' + i));
        smartcopy_pages_prefault(memory, LENGTH);
        assert_true(holds_only_marks((char)('a' + i)));
    }
    map_as(PROT_READ, MAP_SHARED, fd);
    assert_true(holds_only_marks('c'));
    close(fd);
}

TEST(a_range_that_cannot_be_written_is_ignored_and_errno_kept)
{
    const int fd = memfd_create("empty", 0);
    for (int protection = PROT_NONE; protection <= PROT_READ; protection++) {
        map_as(protection, MAP_PRIVATE | MAP_ANONYMOUS, -1);
        smartcopy_pages_prefault(memory, LENGTH);
        assert_int_equal(resident_bytes(memory, LENGTH), 0);
    }
    errno = EDOM;
    map_as(PROT_READ | PROT_WRITE, MAP_SHARED, fd); /* a write would raise SIGBUS */
    smartcopy_pages_prefault(memory, LENGTH);
    munmap(memory, LENGTH);
    smartcopy_pages_prefault(memory, LENGTH);
    smartcopy_pages_prefault(NULL, SIZE_MAX / 2);
    map_fresh();
    smartcopy_pages_prefault(memory + 1, 0);
    smartcopy_pages_prefault(memory, SIZE_MAX);
    assert_int_equal(errno, EDOM);
    assert_int_equal(resident_bytes(memory, LENGTH), 0);
    close(fd);
}

TEST(memory_that_is_present_is_left_as_it_is)
{
    need_collapsing();
    memset(memory, 1, LENGTH);
    assert_supplied_in_small_pages();
}

TEST(shared_memory_gets_no_huge_pages)
{
    need_collapsing();
    map_as(PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1);
    memory[0] = 1;
    if (mapping_at(memory).huge_bytes)
        SKIP("Linux gives shared memory huge pages by itself");
    assert_supplied_in_small_pages();
}

TEST(nor_does_the_file_behind_a_private_mapping)
{
    need_collapsing();
    const int fd = memfd_create("file", 0);
    assert_int_equal(ftruncate(fd, LENGTH), 0);
    map_as(PROT_READ | PROT_WRITE, MAP_SHARED, fd);
    memory[LENGTH - 1] = 1;
    if (mapping_at(memory).huge_bytes)
        SKIP("Linux gives shared memory huge pages by itself");
    map_as(PROT_READ | PROT_WRITE, MAP_PRIVATE, fd);
    assert_supplied_in_small_pages();
    map_as(PROT_READ | PROT_WRITE, MAP_SHARED, fd);
    memory[0] = 1;
    assert_int_equal(mapping_at(memory).huge_bytes, 0);
    close(fd);
}

TEST(a_mapping_or_a_process_that_refuses_huge_pages_gets_none)
{
    need_collapsing();
    assert_int_equal(madvise(memory, LENGTH, MADV_NOHUGEPAGE), 0);
    assert_supplied_in_small_pages();
    map_fresh();
    assert_true(smartcopy_pages_prefault_pays());
    assert_int_equal(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0), 0);
    assert_false(smartcopy_pages_prefault_pays());
    assert_supplied_in_small_pages();
}

TEST(huge_pages_that_come_unasked_are_left_to_come_as_they_are_written)
{
    need_collapsing();
    assert_int_equal(madvise(memory, LENGTH, MADV_HUGEPAGE), 0);
    smartcopy_pages_prefault(memory, LENGTH);
    assert_int_equal(resident_bytes(memory, LENGTH), HUGE_PAGE_BYTES);
}

TEST(a_writer_finds_by_sampling_that_a_part_is_absent)
{
#ifdef __x86_64__
    need_populating();
    for (size_t present = 0; present < LENGTH; present += MIB) {
        map_fresh();
        memset(memory, 1, present + 16);
        memory[LENGTH - 1] = 1;
        smartcopy_pages_prefault_if_slow(memory + 16, LENGTH - 32);
        assert_int_equal(resident_bytes(memory, LENGTH), LENGTH);
    }
#else
    SKIP("this machine is not an x86-64");
#endif
}

TEST(sampling_changes_no_byte_and_stays_inside_the_range)
{
#ifdef __x86_64__
    const size_t sizes[] = {0, 1, 7, 8, 9, 16, 3 * MIB / 2 + 1, 3 * MIB / 2 + 8, LENGTH};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        map_fresh();
        write_marks('m');
        smartcopy_pages_prefault_if_slow(memory, sizes[i]);
        smartcopy_pages_prefault_if_slow(memory + LENGTH - sizes[i], sizes[i]);
        assert_true(holds_only_marks('m'));
    }
#else
    SKIP("this machine is not an x86-64");
#endif
}

/* A load would bring the huge zero page, which is present but no memory of the program's. */
TEST(sampling_brings_a_real_huge_page_where_those_come_unasked)
{
#ifdef __x86_64__
    need_collapsing();
    assert_int_equal(madvise(memory, LENGTH, MADV_HUGEPAGE), 0);
    smartcopy_pages_prefault_if_slow(memory, HUGE_PAGE_BYTES);
    assert_int_equal(mapping_at(memory).huge_bytes, HUGE_PAGE_BYTES);
#else
    SKIP("this machine is not an x86-64");
#endif
}

TEST(with_no_descriptor_to_spare_it_takes_small_pages)
{
    need_collapsing();
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max}), 0);
    smartcopy_pages_prefault(memory, LENGTH);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_int_equal(resident_bytes(memory, LENGTH), LENGTH);
    assert_int_equal(mapping_at(memory).huge_bytes, 0);
}

static int status_of(pid_t child)
{
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void write_setting(const char *path, const char *text)
{
    FILE *const file = text ? fopen(path, "w") : NULL;
    if (file && (fputs(text, file) < 0 || fclose(file) != 0))
        abort();
}

/* In a child that sees settings of its own; NULL leaves that file out. */
static int huge_pages_with(const char *for_all, const char *for_this_size)
{
    enum { NO_NAMESPACE = 77, NOT_SUPPLIED };
    const pid_t child = fork();
    if (child == 0) {
        if ((unshare(CLONE_NEWNS) != 0 && unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) ||
            mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) != 0 ||
            mount("none", SETTINGS, "tmpfs", 0, NULL) != 0 ||
            mkdir(SETTINGS "/hugepages-2048kB", 0700) != 0)
            _exit(NO_NAMESPACE);
        write_setting(SETTINGS "/enabled", for_all);
        write_setting(SETTINGS "/hugepages-2048kB/enabled", for_this_size);
        smartcopy_pages_prefault(memory, LENGTH);
        _exit(resident_bytes(memory, LENGTH) == LENGTH
                  ? (int)(mapping_at(memory).huge_bytes / HUGE_PAGE_BYTES)
                  : NOT_SUPPLIED);
    }
    const int status = status_of(child);
    if (status == NO_NAMESPACE)
        SKIP("a mount namespace was refused");
    return status;
}

TEST(huge_pages_are_asked_for_only_where_the_system_says_madvise)
{
    need_collapsing();
    const char *const never = "always madvise [never]\n", *const madvise =
                                                              "always [madvise] never\n";
    assert_int_equal(huge_pages_with(madvise, NULL), 4);
    assert_int_equal(huge_pages_with(never, NULL), 0);
    assert_int_equal(huge_pages_with("[always] madvise never\n", NULL), 0);
    assert_int_equal(huge_pages_with(NULL, NULL), 0);
    assert_int_equal(huge_pages_with(never, "always [inherit] madvise never\n"), 0);
    assert_int_equal(huge_pages_with(madvise, "always inherit madvise [never]\n"), 0);
    assert_int_equal(huge_pages_with(never, "always inherit [madvise] never\n"), 4);
}

TEST(after_fork_each_process_keeps_its_own_bytes)
{
    write_marks('p');
    const pid_t child = fork();
    if (child == 0) {
        smartcopy_pages_prefault(memory, LENGTH);
        const bool inherited = holds_only_marks('p');
        memset(memory, 'c', LENGTH);
        _exit(!inherited);
    }
    smartcopy_pages_prefault(memory, LENGTH);
    assert_int_equal(status_of(child), 0);
    assert_true(holds_only_marks('p'));
}

static void prefault_all(int signal __attribute__((unused)))
{
    smartcopy_pages_prefault(memory, LENGTH);
}

TEST(it_works_in_a_signal_handler_and_leaves_no_descriptor)
{
    need_populating();
    const int next_fd = dup(1);
    close(next_fd);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = prefault_all}, NULL);
    raise(SIGUSR1);
    assert_int_equal(resident_bytes(memory, LENGTH), LENGTH);
    assert_int_equal(fcntl(next_fd, F_GETFD), -1);
}

#define WITH_MEMORY(test) ((struct CMUnitTest){#test, test, set_up, tear_down, NULL})

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MEMORY(exactly_the_pages_of_the_range_become_resident),
        WITH_MEMORY(whole_huge_pages_are_used_and_the_mapping_keeps_no_mark),
        WITH_MEMORY(no_byte_changes_in_any_kind_of_mapping),
        WITH_MEMORY(a_range_that_cannot_be_written_is_ignored_and_errno_kept),
        WITH_MEMORY(memory_that_is_present_is_left_as_it_is),
        WITH_MEMORY(shared_memory_gets_no_huge_pages),
        WITH_MEMORY(nor_does_the_file_behind_a_private_mapping),
        WITH_MEMORY(a_mapping_or_a_process_that_refuses_huge_pages_gets_none),
        WITH_MEMORY(huge_pages_that_come_unasked_are_left_to_come_as_they_are_written),
        WITH_MEMORY(huge_pages_are_asked_for_only_where_the_system_says_madvise),
        WITH_MEMORY(a_writer_finds_by_sampling_that_a_part_is_absent),
        WITH_MEMORY(sampling_changes_no_byte_and_stays_inside_the_range),
        WITH_MEMORY(sampling_brings_a_real_huge_page_where_those_come_unasked),
        WITH_MEMORY(with_no_descriptor_to_spare_it_takes_small_pages),
        WITH_MEMORY(after_fork_each_process_keeps_its_own_bytes),
        WITH_MEMORY(it_works_in_a_signal_handler_and_leaves_no_descriptor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
