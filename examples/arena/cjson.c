/* Prints each line of the input, a JSON document, without its spaces. cJSON's hooks are global and
 * pass no context, so they go to the thread's current arena.
 *
 *     cc cjson.c $(pkg-config --cflags --libs smartcopy libcjson) */
#include <cjson/cJSON.h>
#include <smartcopy/arena.h>
#include <stdio.h>

int main(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){smartcopy_hook_malloc, smartcopy_hook_free});
    for (char line[4096]; fgets(line, sizeof line, stdin);) {
        smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
        smartcopy_arena *before = smartcopy_arena_set_current(&arena);

        const char *compact = cJSON_PrintUnformatted(cJSON_Parse(line));
        puts(compact ? compact : "not JSON");

        smartcopy_arena_set_current(before);
        smartcopy_arena_destroy(&arena); /* in place of cJSON_Delete and cJSON_free */
    }
    return 0;
}
