#include "base/prefault.h"
#include "tests/base/memory.h"
#include "tests/unit.h"

#include <smartcopy.h>

#include <sys/prctl.h>
#include <sys/wait.h>

enum { LENGTH = 4 * HUGE_PAGE_BYTES };

static char *memory;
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
    memory = lonely_place(LENGTH);
    return 0;
}

/* An emulator may accept the advice and ignore it. */
static void need_populating(void)
{
    map_fresh();
    madvise(memory, page, POPULATE_WRITE);
    const size_t resident = resident_bytes(memory, LENGTH);
    map_fresh();
    if (resident != page)
        SKIP("MADV_POPULATE_WRITE is missing, or huge pages are set to always");
}

TEST(exactly_the_pages_of_the_range_become_resident_and_the_mapping_stays_whole)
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
        const struct mapping mapping = mapping_at(memory);
        assert_true(mapping.end - mapping.start == LENGTH && mapping.huge_bytes == 0);
    }
}

TEST(absent_pages_among_present_ones_are_supplied)
{
    need_populating();
    memset(memory, 1, LENGTH);
    const size_t holes[] = {0, MIB, HUGE_PAGE_BYTES - page, 5 * MIB, LENGTH - page};
    for (size_t i = 0; i < COUNT_OF(holes); i++) {
        assert_int_equal(madvise(memory + holes[i], page, MADV_DONTNEED), 0);
        smartcopy_prefault(memory, LENGTH);
        assert_int_equal(resident_bytes(memory, LENGTH), LENGTH);
    }
}

TEST(a_copy_looks_no_further_into_a_piece_whose_middle_is_present)
{
    need_populating();
    memory[MIB] = memory[HUGE_PAGE_BYTES] = 1;
    assert_true(smartcopy_pages_prefault(memory, LENGTH));
    if (page == PAGE_BYTES)
        assert_int_equal(resident_bytes(memory, LENGTH), page + LENGTH - HUGE_PAGE_BYTES);
    assert_false(smartcopy_pages_prefault(memory, LENGTH));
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

TEST(a_process_that_forbids_the_time_stamp_counter_survives)
{
    map_fresh();
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_TSC, PR_TSC_SIGSEGV, 0, 0, 0);
        smartcopy_pages_prefault(memory, LENGTH);
        prctl(PR_SET_TSC, PR_TSC_ENABLE, 0, 0, 0);
        _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

SUITE(set_up, NULL)
