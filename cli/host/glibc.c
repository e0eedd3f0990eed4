#include "cli/host/glibc.h"

#include "cli/util/memory.h"
#include "cpudetect/cliff.h"

#include <ctype.h>
#include <limits.h>

/* The two digits after `prefix`, or 0. */
static unsigned minor_after(struct bytes text, const char *prefix)
{
    const struct bytes rest = bytes_after(text, prefix, strlen(prefix));
    if (rest.size < 2 || !isdigit((unsigned char)rest.start[0]) ||
        !isdigit((unsigned char)rest.start[1]))
        return 0;
    return (unsigned)((rest.start[0] - '0') * 10 + rest.start[1] - '0');
}

struct glibc glibc_identify(struct bytes file, const char *name)
{
    /* A loader answers --version from 2.33, and had the version in its name until then. */
    const unsigned minor = minor_after(file, "release version 2.");
    return (struct glibc){
        minor ? minor : minor_after((struct bytes){name, strlen(name)}, "ld-2."),
        bytes_after(file, GLIBC_THRESHOLD_TUNABLE, sizeof GLIBC_THRESHOLD_TUNABLE).size > 0};
}

bool glibc_rep_movsb_on_zen3(unsigned minor, struct size_range *sizes)
{
    /* Seen by single-stepping memcpy in 2.17, 2.28, 2.31 and 2.36. The loader of 2.41 reports no
     * size. The releases between are taken from glibc's history. */
    static const struct {
        unsigned first, last;
        struct size_range sizes;
    } releases[] = {
        {1, GLIBC_FIRST_WITH_REP_MOVSB - 1, {1, 0}},
        {28, 32, {4097, UINT64_MAX}},
        {33, 33, {CLIFF_GLIBC_MIN_COPY, UINT64_MAX}},
        {34, 39, {CLIFF_GLIBC_MIN_COPY, CLIFF_GLIBC_MAX_COPY}},
        {40, UINT_MAX, {1, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(releases); i++)
        if (releases[i].first <= minor && minor <= releases[i].last) {
            *sizes = releases[i].sizes;
            return true;
        }
    return false;
}
