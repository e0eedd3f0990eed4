/* What a preload may not assume of libc: that it can be reached yet, or that it is glibc.
 *
 * A preload imports only what both glibc 2.17 and musl have, from libc.so.6 alone. A weak import
 * may be missing from musl, but its version must still be in glibc 2.17: find newer functions with
 * next_find. tests/preload/libcs.sh holds every preload to this. */
#ifndef PRELOAD_COMMON_LIBC_H
#define PRELOAD_COMMON_LIBC_H

#include "base/machine.h"

#include <stdbool.h>
#include <stdio.h>

/* False until this preload has been relocated. */
bool libc_is_reachable(void);

/* False before relocation too. Only glibc's FILE may be looked into. */
bool libc_is_glibc(void);

/* The result of raw_syscall as libc would give it: -1 for an error, with errno if within reach. */
long libc_result(long raw);

/* fread and fwrite of bytes, for use before relocation, which only glibc lets a program see. */
size_t raw_fread(void *data, size_t size, FILE *stream);
size_t raw_fwrite(const void *data, size_t size, FILE *stream);

/* True for a stream of glibc's over a descriptor; false for one in memory, mapped or custom. */
bool stream_reads_its_descriptor(const FILE *stream);

/* What the _chk forms add: they end the program, as glibc does, when there is too little room. */
void check_room(size_t size, size_t room);
void check_room_for_items(size_t size, size_t count, size_t room);

#endif
