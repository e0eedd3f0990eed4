/* The exported copies of the header's inline functions. A project that forces the header on the
 * amalgamation has read it already, and goes without. */
#ifndef SMARTCOPY_ARENA_INLINE_
#define SMARTCOPY_ARENA_INLINE_ SMARTCOPY_API
#define SMARTCOPY_ARENA_LOCAL_ SMARTCOPY_API
#endif
#include "arena/state.h"
