#include "cli/host/glibc.h"

#include <ctype.h>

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
    static const char hugetlb[] = "glibc.malloc.hugetlb";
    return (struct glibc){
        minor ? minor : minor_after((struct bytes){name, strlen(name)}, "ld-2."),
        bytes_after(file, GLIBC_THRESHOLD_TUNABLE, sizeof GLIBC_THRESHOLD_TUNABLE).size > 0,
        bytes_after(file, hugetlb, sizeof hugetlb).size > 0};
}
