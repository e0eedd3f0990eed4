/* The one statement in C of which path a copy takes. All else asks here. */
#ifndef IFUNC_ROUTE_H
#define IFUNC_ROUTE_H

#include "ifunc/plan.h"

enum path {
    PATH_SHORT,
    PATH_NONE,
    PATH_FORWARD,
    PATH_BACKWARD,
    PATH_LANES,
    PATH_REP_MOVSB,
    PATH_PREFETCH,
    PATH_STREAM,
    PATH_REP_STOSB,
    PATH_LIBC,
    PATH_COUNT
};

struct route {
    enum path path;
    const char *reason;
};

/* What a kernel does with a copy or a fill. tests/copy/route_test.c holds these to the machine
 * code. */
struct route smartcopy_route(const struct plan *plan, uintptr_t dst, uintptr_t src, size_t n);
enum path smartcopy_fill_path(const struct plan *plan, size_t n);

const char *smartcopy_path_name(enum path path); /* as smartcopy_explain gives it */

#endif
