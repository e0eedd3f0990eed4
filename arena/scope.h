#ifndef ARENA_SCOPE_H
#define ARENA_SCOPE_H

#include <smartcopy/arena.h>

/* Closes the newest mark, which will not be used, and keeps what was allocated since. */
void smartcopy_arena_drop_mark(smartcopy_arena *arena, smartcopy_mark mark);

#endif
