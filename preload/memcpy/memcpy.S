/* libc's copies and fills, exported for LD_PRELOAD. */

.macro bind name
.endm

/* A sanitizer's memcpy stands before a preload's, and calls it. */
.macro step_aside routine
.endm

#include "dropin/names.inc"
