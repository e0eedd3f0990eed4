/* Turns a return address into a module and an offset, which mean the same in every process. */
#ifndef PRELOAD_PROFILE_SITES_H
#define PRELOAD_PROFILE_SITES_H

#include "preload/profile/tally.h"

/* Call it once, before site_of, with the path of this process's program. It keeps the pointer. */
void sites_start(const char *program);

/* Takes no lock and makes no system call. NULL for generated code, or when a table is full. */
struct site *site_of(struct tally *tally, enum kind kind, uintptr_t return_address);

#endif
