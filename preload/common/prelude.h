/* PRELOAD_CFLAGS puts this before every source of a preload. Either macro would have libc's headers
 * rename or define the functions that we define, and call others that musl lacks. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
