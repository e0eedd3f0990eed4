/* Compresses each line of the input as a message of its own, and prints both sizes. zlib's hooks
 * pass a context and never resize, so they call the arena directly.
 *
 *     cc zlib.c $(pkg-config --cflags --libs smartcopy zlib) */
#define ZLIB_CONST
#include <smartcopy/arena.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

static void *allocate(void *arena, unsigned count, unsigned size)
{
    return smartcopy_arena_alloc(arena, (size_t)count * size, 16);
}

static void do_not_free(void *arena, void *block)
{
    (void)arena, (void)block;
}

static int compress_message(smartcopy_arena *arena, const char *message)
{
    z_stream stream = {.zalloc = allocate, .zfree = do_not_free, .opaque = arena};
    if (deflateInit(&stream, Z_DEFAULT_COMPRESSION) != Z_OK)
        return -1;
    stream.next_in = (const Bytef *)message;
    stream.avail_in = (uInt)strlen(message);
    stream.avail_out = (uInt)deflateBound(&stream, stream.avail_in);
    stream.next_out = SMARTCOPY_ARENA_NEW_ARRAY(arena, Bytef, stream.avail_out);
    if (deflate(&stream, Z_FINISH) != Z_STREAM_END)
        return -1;
    printf("%lu -> %lu bytes\n", stream.total_in, stream.total_out);
    return 0; /* no deflateEnd: the arena frees all */
}

int main(void)
{
    for (char line[4096]; fgets(line, sizeof line, stdin);) {
        smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
        const int status = compress_message(&arena, line);
        smartcopy_arena_destroy(&arena);
        if (status != 0) {
            fputs("cannot compress\n", stderr);
            return 1;
        }
    }
    return 0;
}
