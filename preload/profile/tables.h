/* The tally's hash tables. These take no lock, make no system call and copy nothing by memcpy. */
#ifndef PRELOAD_PROFILE_TABLES_H
#define PRELOAD_PROFILE_TABLES_H

#include "preload/profile/tally.h"

/* Copies a string, and cuts it to fit. */
void store_text(volatile char *stored, size_t room, const char *text);

/* Each finds its entry or adds it. NULL when the table is full. */
struct module *module_claim(struct tally *tally, const char *path);
struct site *site_claim(struct tally *tally, uint64_t key);

/* Adds one more record of that name. A full table already shows that the profile has a gap. */
void launch_add(struct tally *tally, const char *name);

/* Removes one record of that name. False if there is none. */
bool launch_remove(struct tally *tally, const char *name);

#endif
