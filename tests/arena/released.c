/* What release 0.1.0's header compiled into its callers, frozen. It includes none of today's. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/resource.h>

struct arena {
    unsigned long long top, bottom, private_words[30];
};

struct mark {
    uint64_t words[8];
};

void *smartcopy_arena_alloc_slow_(struct arena *arena, size_t size, size_t align);
struct mark smartcopy_arena_mark(struct arena *arena);
void smartcopy_arena_rewind_words_(struct arena *arena, uint64_t, uint64_t, uint64_t, uint64_t,
                                   uint64_t, uint64_t);
size_t smartcopy_arena_bytes_used(const struct arena *arena);
void smartcopy_arena_destroy(struct arena *arena);

enum { BLOCK = 32, LIFE = 8 << 20 };

static void *take_block(struct arena *arena)
{
    const unsigned long long top = arena->top - BLOCK;
    if ((long long)top < (long long)arena->bottom)
        return smartcopy_arena_alloc_slow_(arena, BLOCK, 8);
    arena->top = top & ~7ULL;
    return (void *)(uintptr_t)arena->top;
}

/* Returns the page faults that it took, or -1 if the arena went wrong. */
static long live(void)
{
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    struct arena arena = {0};
    const char *first = memset(take_block(&arena), 'a', BLOCK);
    const struct mark mark = smartcopy_arena_mark(&arena);
    for (int i = 1; i < LIFE / BLOCK; i++)
        memset(take_block(&arena), 'b', BLOCK);
    int good = smartcopy_arena_bytes_used(&arena) == LIFE;
    smartcopy_arena_rewind_words_(&arena, mark.words[0], mark.words[1], mark.words[2],
                                  mark.words[3], mark.words[4], mark.words[5]);
    good = good && smartcopy_arena_bytes_used(&arena) == BLOCK && first[0] == 'a';
    smartcopy_arena_destroy(&arena);
    getrusage(RUSAGE_SELF, &after);
    return good ? after.ru_minflt - before.ru_minflt : -1;
}

int main(void)
{
    const long first = live(), second = live();
    return !(first > 0 && second >= 0 && second <= first / 10);
}
