#include "tests/io/placed.h"

TEST(a_buffer_of_any_size_is_placed_for_its_offset_and_freeing_keeps_errno)
{
    static const size_t sizes[] = {0, 1, 4096, MIB, 4 * MIB, 64 * MIB - 256};
    for (uint64_t offset = UINT64_MAX - 4096; offset != 4096; offset++) {
        const size_t size = offset % 273 ? 100 : sizes[offset / 273 % COUNT_OF(sizes)];
        char *const buffers[] = {smartcopy_io_alloc(size, offset), smartcopy_io_alloc_direct(size)};
        assert_true(is_placed(buffers[0], offset));
        assert_true(buffers[1] && (uintptr_t)buffers[1] % (uintptr_t)sysconf(_SC_PAGESIZE) == 0);
        for (size_t i = 0; i < COUNT_OF(buffers); i++) {
            if (size)
                buffers[i][0] = buffers[i][size - 1] = 1;
            errno = EDOM;
            smartcopy_io_free(buffers[i]);
            assert_int_equal(errno, EDOM);
        }
    }
    smartcopy_io_free(NULL);
}

TEST(an_impossible_size_is_refused)
{
    for (size_t k = 0; k < 8 * MIB; k = 2 * k + 1) {
        assert_fails(smartcopy_io_alloc(SIZE_MAX - k, 0), ENOMEM);
        assert_fails(smartcopy_io_alloc(PTRDIFF_MAX - k, 0), ENOMEM);
        assert_fails(smartcopy_io_alloc_direct(SIZE_MAX - k), ENOMEM);
    }
}

TEST(the_first_place_in_the_callers_storage_is_found_and_must_fit)
{
    static char storage[3 * 4096];
    uint64_t seed = 1;
    for (int round = 0; round < 50000; round++) {
        char *const start = storage + random_below(&seed, 4096);
        const uint64_t offset = random_below(&seed, UINT64_MAX);
        size_t padding = 0;
        while (!is_placed(start + padding, offset))
            padding++;
        assert_true(padding <= SMARTCOPY_IO_SLACK);
        assert_ptr_equal(smartcopy_io_place(start, padding + 10, 10, offset), start + padding);
        assert_fails(smartcopy_io_place(start, padding + 9, 10, offset), ENOBUFS);
    }
    assert_fails(smartcopy_io_place(storage + 1, 0, 0, 0), ENOBUFS);
    assert_fails(smartcopy_io_place(storage, sizeof storage, SIZE_MAX, 0), ENOBUFS);
    assert_fails(smartcopy_io_place(NULL, 4096, 1, 0), ENOBUFS);
}

TEST(an_arena_gives_placed_buffers_that_do_not_overlap)
{
    enum { COUNT = 500, SIZE = 1000 };
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    unsigned char *buffers[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        buffers[i] = smartcopy_io_alloc_in(&arena, SIZE, i * 37);
        assert_true(is_placed(buffers[i], i * 37));
        memset(buffers[i], (unsigned char)i, SIZE);
    }
    assert_fails(smartcopy_io_alloc_in(&arena, SIZE_MAX - 100, 0), ENOMEM);
    for (size_t i = 0; i < COUNT; i++)
        assert_true(buffers[i][0] == (unsigned char)i && buffers[i][SIZE - 1] == (unsigned char)i);
    smartcopy_arena_destroy(&arena);
}

static bool wants_huge_pages(const char *buffer, size_t size)
{
    return mapping_at(buffer + size / 2).wants_huge_pages;
}

static void need_huge_page_marks(void)
{
    need_plain_malloc();
    char *const area = mmap(NULL, 4 * MIB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(area, 4 * MIB, MADV_HUGEPAGE);
    const bool marked = wants_huge_pages(area, 4 * MIB);
    munmap(area, 4 * MIB);
    if (!marked)
        SKIP("MADV_HUGEPAGE has no effect here");
}

TEST(every_kind_of_large_buffer_asks_for_huge_pages_however_many_came_before)
{
    need_huge_page_marks();
    const int fd = memfd_create("file", 0);
    assert_int_equal(ftruncate(fd, 6 * MIB), 0);
    for (int round = 0; round < 12; round++) {
        smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
        lseek(fd, 0, SEEK_SET);
        char *const buffers[] = {smartcopy_io_alloc(6 * MIB, 0), smartcopy_io_alloc_direct(6 * MIB),
                                 smartcopy_io_alloc_in(&arena, 6 * MIB, 0),
                                 smartcopy_read_fd_in(&arena, fd, SIZE_MAX, NULL)};
        for (size_t i = 0; i < COUNT_OF(buffers); i++)
            assert_true(wants_huge_pages(buffers[i], 6 * MIB));
        smartcopy_io_free(buffers[0]);
        smartcopy_io_free(buffers[1]);
        smartcopy_arena_destroy(&arena);
    }
    close(fd);
}

TEST(the_cache_is_emptied_before_a_buffer_is_refused)
{
    need_plain_malloc();
    for (size_t size = 3 * MIB; size <= 12 * MIB; size *= 4) {
        smartcopy_arena_cache_release();
        smartcopy_arena_cache_limit(64 * MIB);
        char *cached[5];
        for (size_t i = 0; i < COUNT_OF(cached); i++)
            cached[i] = smartcopy_io_alloc(5 * MIB, 0);
        for (size_t i = 0; i < COUNT_OF(cached); i++)
            smartcopy_io_free(cached[i]);
        limit_growth(MIB);
        char *const buffer = smartcopy_io_alloc(size, 0);
        limit_growth(0);
        assert_non_null(buffer);
        smartcopy_io_free(buffer);
    }
}

SUITE(NULL, NULL)
