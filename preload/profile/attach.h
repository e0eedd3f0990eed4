/* This process's link to the tally, which a constructor makes. Under musl it makes none. */
#ifndef PRELOAD_PROFILE_ATTACH_H
#define PRELOAD_PROFILE_ATTACH_H

#include "preload/profile/tally.h"

/* These work in every state that preload/common/next.h names, and leave errno alone. */

/* NULL before the constructor, after the report, and when there is no profile. */
struct tally *own_tally(void);

/* Where to count, before the constructor too. NULL when nobody wants the counts. */
struct counts *own_counts(void);

/* The copies that this process's glibc gives to `rep movsb` on a Zen 3. */
struct sizes own_slow_sizes(void);

#endif
