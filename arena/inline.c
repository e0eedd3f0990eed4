/* The exported copies of the header's inline functions. */
#define SMARTCOPY_ARENA_INLINE_ SMARTCOPY_API
#define SMARTCOPY_ARENA_LOCAL_ SMARTCOPY_API
#include "arena/state.h"
