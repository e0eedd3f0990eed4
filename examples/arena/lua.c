/* Runs each line of the input in a new Lua state, with at most 16 MiB. Lua's hook passes a context
 * and the old size, which is all that smartcopy_arena_realloc needs. An arena does not reuse what
 * the collector frees, so this suits short scripts.
 *
 *     cc lua.c $(pkg-config --cflags --libs smartcopy lua5.4) */
#include <lauxlib.h>
#include <lualib.h>
#include <smartcopy/arena.h>
#include <stdio.h>

static void *reallocate(void *arena, void *block, size_t old_size, size_t new_size)
{
    return new_size ? smartcopy_arena_realloc(arena, block, old_size, new_size, 16) : NULL;
}

int main(void)
{
    for (char line[4096]; fgets(line, sizeof line, stdin);) {
        smartcopy_arena arena;
        smartcopy_arena_init(&arena, &(smartcopy_arena_options){.limit = 16 << 20});
        lua_State *lua = lua_newstate(reallocate, &arena);
        if (!lua) {
            perror("lua");
            return 1;
        }
        luaL_openlibs(lua);
        if (luaL_dostring(lua, line))
            printf("error: %s\n", luaL_tolstring(lua, -1, NULL));
        lua_close(lua); /* for the script's open files and finalizers */
        smartcopy_arena_destroy(&arena);
    }
    return 0;
}
