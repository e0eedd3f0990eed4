/* Every macro and inline function of arena.h, in the common subset of C99 and C++11. */
#include <smartcopy/arena.h>
#include <string.h>

struct text {
    size_t length;
#ifdef __cplusplus
    char bytes[1];
#else
    char bytes[];
#endif
};

/* In C such a function may not call a static one. */
inline int scoped(smartcopy_arena *arena)
{
    SMARTCOPY_ARENA_SCOPE(arena);
    return smartcopy_arena_strdup(arena, "a") != NULL;
}

int main(void)
{
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    smartcopy_buffer buffer = SMARTCOPY_BUFFER_INIT;
    int good;
    {
        SMARTCOPY_ARENA_SCOPE(&arena);
        good = SMARTCOPY_ARENA_NEW(&arena, long) && SMARTCOPY_ARENA_NEW_ARRAY(&arena, int *, 3) &&
               SMARTCOPY_ARENA_NEW_FLEX(&arena, struct text, bytes, 5) &&
               smartcopy_arena_calloc(&arena, 2, 3, 1) &&
               !smartcopy_arena_calloc(&arena, SIZE_MAX, 2, 1) &&
               SMARTCOPY_ARENA_NEW(&arena, const int[2]) && SMARTCOPY_ARENA_NEW(&arena, buffer) &&
               smartcopy_arena_extend(&arena, &buffer, 1) &&
               strcmp(smartcopy_arena_strdup(&arena, "ab"),
                      smartcopy_arena_strdup_len(&arena, "abc", 2)) == 0;
    }
    smartcopy_hook_free(smartcopy_hook_malloc(1));
    good = good && smartcopy_arena_bytes_used(&arena) == 0;
    smartcopy_arena_destroy(&arena);
    return !good;
}
