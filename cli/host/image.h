/* What an executable's bytes say about preloading into it. */
#ifndef CLI_HOST_IMAGE_H
#define CLI_HOST_IMAGE_H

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
    bool has_dropin;        /* its memcpy and the like are ours, by linking */
    bool has_library;       /* it calls libsmartcopy */
    bool has_sections;      /* without them what follows is not known */
    bool is_loader;         /* glibc's loader itself, which runs its argument */
    bool is_go;             /* whose runtime copies and allocates by itself */
    const char *own_memcpy; /* the name of a function that it defines, or NULL */
    const char *own_malloc;
    const char *sanitizer; /* a runtime that it needs, and that must be loaded first; or NULL */
};

/* Takes any bytes, in time linear in their number. */
struct image image_parse(struct bytes file);

/* The path of the loader that an executable names, inside `file`; NULL if it names none. */
const char *image_loader(struct bytes file);

/* Whether a shared library exports a function of this name. */
bool image_exports(struct bytes file, const char *name);

/* The sanitizer runtime that `text` names, such as "libasan", or NULL. */
const char *sanitizer_named_in(const char *text);

/* Whether a library of this name is a runtime for which the drop-in steps aside. */
bool sanitizer_checks_copies(const char *name);

#endif
