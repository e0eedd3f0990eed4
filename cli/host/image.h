/* What an executable's bytes say about preloading into it. */
#ifndef CLI_RUN_IMAGE_H
#define CLI_RUN_IMAGE_H

#include "cli/host/elf-file.h"

enum linkage {
    LINKAGE_UNKNOWN, /* not a sound ELF executable */
    LINKAGE_FOREIGN, /* not for x86-64 */
    LINKAGE_GLIBC,
    LINKAGE_MUSL,
    LINKAGE_OTHER_LOADER,
    LINKAGE_STATIC_GLIBC,
    LINKAGE_STATIC,
};

/* The strings are static. */
struct image {
    enum linkage linkage;
    bool has_sections;      /* without them what follows is not known */
    bool is_go;             /* whose runtime copies and allocates by itself */
    const char *own_memcpy; /* the name of a function that it defines, or NULL */
    const char *own_malloc;
    const char *sanitizer; /* a runtime that it needs, and that must be loaded first; or NULL */
};

/* Takes any bytes, in time linear in their number. */
struct image image_parse(struct bytes file);

/* The sanitizer runtime that `text` names, such as "libasan", or NULL. */
const char *sanitizer_named_in(const char *text);

#endif
