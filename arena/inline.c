/* The exported copies of the header's inline functions. */
#define SMARTCOPY_ARENA_INLINE_ SMARTCOPY_API
#define SMARTCOPY_ARENA_LOCAL_ SMARTCOPY_API
#define SMARTCOPY_ARENA_CLOSES_ 0 /* release 0.1's callers come here too: see scope.c */
#include <smartcopy/arena.h>
