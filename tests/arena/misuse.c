/* Makes the mistakes that its arguments name, for misuse.sh. */
#include <smartcopy/arena.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static smartcopy_arena arena, other;

static bool is(const char *name, const char *mistake)
{
    return strcmp(name, mistake) == 0;
}

static void touch(void *block, ptrdiff_t offset)
{
    ((volatile char *)block)[offset] = 1;
}

static char *take(size_t size)
{
    return smartcopy_arena_alloc(&arena, size, 1);
}

static void use_buffer(void)
{
    static char buffer[256];
    smartcopy_arena_init(
        &arena, &(smartcopy_arena_options){.buffer = buffer, .buffer_size = sizeof buffer});
}

static void expect(bool condition)
{
    if (!condition)
        abort();
}

static void expect_a(void *text)
{
    expect(*(char *)text == 'a');
}

/* Each access that the tools must catch has a twin here, a byte away or a step earlier. And each
 * byte that the library writes is read. */
static void no_mistake(void)
{
    char *(*const volatile exported)(smartcopy_arena *, const char *, size_t) =
        smartcopy_arena_strdup_len;
    use_buffer();
    for (size_t size = 1; size < 600000; size += 1 + size / 2) {
        SMARTCOPY_ARENA_SCOPE(&arena);
        char *block = memset(take(size), 'a', size);
        block = smartcopy_arena_realloc(&arena, block, size, size + 1, 1);
        block[size] = 'a';
        block = smartcopy_arena_realloc(&arena, block, size + 1, 2 * size, 1);
        expect_a(block + size);
        memset(block, 'a', 2 * size);
        block = smartcopy_arena_realloc(&arena, block, 2 * size, size, 1);
        smartcopy_buffer text = SMARTCOPY_BUFFER_INIT;
        smartcopy_arena_append(&arena, &text, block, size);
        expect(strlen(smartcopy_arena_finish(&arena, &text)) == size && !text.size);
        expect(strlen(exported(&arena, block, size)) == size);
        expect(strlen(smartcopy_arena_printf(&arena, "%*d", (int)size, 1)) == size);
        expect(!((char *)smartcopy_arena_calloc(&arena, size, 1, 1))[size - 1]);
        smartcopy_arena_set_current(&arena);
        expect(!((char *)smartcopy_hook_calloc(size, 1))[size - 1]);
        smartcopy_arena_add_cleanup(&arena, expect_a, block);
    }
}

static char *destroyed_block(size_t size)
{
    char *block = take(size);
    smartcopy_arena_destroy(&arena);
    take(size); /* which a cache would serve from the same chunk */
    return block;
}

static int bad_access(const char *name)
{
    if (is(name, "overrun-in-buffer"))
        use_buffer();
    take(16);
    const smartcopy_mark mark = smartcopy_arena_mark(&arena);
    char *block = take(16);
    if (is(name, "overrun")) {
        touch(block, 16);
    } else if (is(name, "overrun-in-buffer")) {
        touch(take(16), 16);
    } else if (is(name, "overrun-odd-size")) {
        touch(take(13), 13);
    } else if (is(name, "overrun-big")) {
        touch(take(1 << 20), 1 << 20);
    } else if (is(name, "overrun-after-shrinking")) {
        touch(smartcopy_arena_realloc(&arena, block, 16, 12, 1), 12);
    } else if (is(name, "use-after-sliding-up")) {
        smartcopy_arena_realloc(&arena, block, 16, 4, 1);
        touch(block, 0);
    } else if (is(name, "use-after-moving-out")) {
        smartcopy_arena_realloc(&arena, block, 16, 1 << 20, 1);
        touch(block, 0);
    } else if (is(name, "underrun")) {
        take(16);
        touch(block, -1);
    } else if (is(name, "use-after-rewind")) {
        smartcopy_arena_rewind(&arena, mark);
        touch(block, 0);
    } else if (is(name, "use-after-rewind-of-a-chunk")) {
        block = take(5000);
        smartcopy_arena_rewind(&arena, mark);
        touch(block, 0);
    } else if (is(name, "use-after-reset")) {
        smartcopy_arena_reset(&arena);
        touch(block, 0);
    } else if (is(name, "use-after-destroy")) {
        touch(destroyed_block(16), 0);
    } else if (is(name, "use-of-big-after-destroy")) {
        touch(destroyed_block(4 << 20), 0);
    } else if (is(name, "overrun-by-memdup")) {
        smartcopy_arena_memdup(&other, block, 17, 1);
    } else if (is(name, "overrun-by-strdup-len")) {
        smartcopy_arena_strdup_len(&other, block, 17);
    } else if (is(name, "realloc-after-rewind")) {
        block = take(1);
        smartcopy_arena_rewind(&arena, mark);
        smartcopy_arena_realloc(&arena, block, 1, 2, 1);
    } else if (is(name, "append-after-rewind")) {
        smartcopy_buffer buffer = SMARTCOPY_BUFFER_INIT;
        smartcopy_arena_append(&arena, &buffer, "a", 1);
        smartcopy_arena_rewind(&arena, mark);
        smartcopy_arena_append(&arena, &buffer, "b", 1);
    } else {
        return 0;
    }
    return 1;
}

/* For MemorySanitizer: decides on a byte that was never written. */
static int bad_read(const char *name)
{
    char *block;
    if (is(name, "read-of-new")) {
        block = take(16);
    } else if (is(name, "read-of-reused")) {
        memset(take(1 << 20), 1, 1 << 20);
        smartcopy_arena_reset(&arena);
        block = take(1 << 20);
    } else if (is(name, "read-of-gained")) {
        block = smartcopy_arena_realloc(&arena, memset(take(2000), 1, 2000), 2000, 2001, 1);
        block += 2000;
    } else if (is(name, "read-of-copied")) {
        block = smartcopy_arena_append(&arena, &(smartcopy_buffer){0}, take(16), 16);
    } else {
        return 0;
    }
    expect(*block != 'x');
    return 1;
}

/* Makes a mark after `before`, passes it, and goes back to it after `after`. Both are block sizes
 * that end with 0. */
static void rewind_to_passed(const size_t *before, const size_t *after)
{
    take(16);
    const smartcopy_mark outer = smartcopy_arena_mark(&arena);
    while (*before)
        take(*before++);
    const smartcopy_mark inner = smartcopy_arena_mark(&arena);
    smartcopy_arena_rewind(&arena, outer);
    while (*after) {
        take(*after++);
        smartcopy_arena_mark(&arena);
    }
    smartcopy_arena_rewind(&arena, inner);
}

#define SIZES(...) ((const size_t[]){__VA_ARGS__, 0})

static void bad_mark(const char *name)
{
    if (is(name, "mark-never-made"))
        smartcopy_arena_rewind(&other, (smartcopy_mark){{0}});
    const smartcopy_mark mark = smartcopy_arena_mark(&arena);
    smartcopy_arena_mark(&other);
    if (is(name, "mark-of-another"))
        smartcopy_arena_rewind(&other, mark);
    else if (is(name, "mark-from-before-reset"))
        smartcopy_arena_reset(&arena);
    else if (is(name, "mark-passed"))
        rewind_to_passed(SIZES(16), SIZES(0));
    else if (is(name, "mark-passed-with-a-large-block"))
        rewind_to_passed(SIZES(1 << 18), SIZES(16));
    else if (is(name, "mark-passed-in-another-chunk"))
        rewind_to_passed(SIZES(3000, 3000), SIZES(1 << 18));
    else if (is(name, "mark-passed-and-covered"))
        rewind_to_passed(SIZES(16), SIZES(16, 16));
    smartcopy_arena_rewind(&arena, mark);
}

/* Makes no mistake, and prints what the arena decides about large blocks and growth. No tool
 * should change that. */
static void print_decisions(void)
{
    smartcopy_arena_cache_limit(0);
    no_mistake();
    smartcopy_arena_destroy(&arena);
    smartcopy_arena_init(&arena, NULL);
    for (int round = 0; round < 2; round++) {
        char *block = NULL;
        for (size_t size = 0, next = 200000; next < 3000000; size = next, next += next / 9) {
            block = smartcopy_arena_realloc(&arena, block, size, next, 1);
            if (round) {
                SMARTCOPY_ARENA_SCOPE(&arena);
                smartcopy_arena_calloc(&arena, 1, next, 16);
            }
            printf("%zu KiB of %zu\n", smartcopy_arena_bytes_used(&arena) >> 10,
                   smartcopy_arena_bytes_held(&arena) >> 10);
        }
        smartcopy_arena_reset(&arena);
    }
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "making %s\n", argv[i]);
        if (is(argv[i], "decisions"))
            print_decisions();
        else if (!bad_access(argv[i]) && !bad_read(argv[i]))
            bad_mark(argv[i]);
        smartcopy_arena_destroy(&arena);
        smartcopy_arena_destroy(&other);
    }
    return 0;
}
