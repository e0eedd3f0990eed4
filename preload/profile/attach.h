/* This process's link to the tally, which a constructor makes. Under musl it makes none. */
#ifndef PRELOAD_PROFILE_ATTACH_H
#define PRELOAD_PROFILE_ATTACH_H

#include "preload/profile/tally.h"

/* These work in every state that preload/common/next.h names, and leave errno alone. */

/* NULL before the constructor, after the report, and when there is no profile. */
struct tally *own_tally(void);

/* Where to count, before the constructor too. NULL when nobody wants the counts. */
struct counts *own_counts(void);

/* Whether it would for a copy of this size, on a Zen 3. Before the constructor, any large one. */
bool own_glibc_uses_rep_movsb(size_t size);

#endif
