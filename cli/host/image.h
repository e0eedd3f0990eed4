/* What an executable's bytes say about preloading into it, and a glibc's about its release. */
#ifndef CLI_HOST_IMAGE_H
#define CLI_HOST_IMAGE_H

#include "cli/host/elf-file.h"

enum linkage {
    LINKAGE_UNKNOWN, /* not a sound ELF executable */
    LINKAGE_FOREIGN, /* see IMAGE_IS_FOREIGN */
    LINKAGE_GLIBC,
    LINKAGE_MUSL,
    LINKAGE_OTHER_LOADER,
    LINKAGE_STATIC_GLIBC,
    LINKAGE_STATIC,
};

#define IMAGE_IS_FOREIGN "is not a 64-bit program for this machine"

/* The strings are static. */
struct image {
    enum linkage linkage;
    bool has_dropin;        /* its memcpy and the like are ours, by linking */
    bool has_pinned_dropin; /* it has the drop-in, but asks for glibc's by version all the same */
    bool has_library;       /* it calls libsmartcopy */
    bool has_sections;      /* without them what follows is not known */
    bool has_sanitizer;     /* one that checks copies and reads */
    bool is_loader;         /* glibc's loader itself, which runs its argument */
    bool is_go;             /* whose runtime copies and allocates by itself */
    const char *own_memcpy; /* a function that it defines, or NULL */
    const char *own_malloc; /* the same, or a library that it needs */
};

/* Takes any bytes, in time linear in their number. */
struct image image_parse(struct bytes file);

/* The path of the loader that an executable names, inside `file`; NULL if it names none. */
const char *image_loader(struct bytes file);

/* One of `names`, which end with NULL, that the file exports; or NULL. */
const char *image_exports(struct bytes file, const char *const *names);

/* Whether the file holds the runtime of a sanitizer that checks copies. */
bool image_is_sanitizer(struct bytes file);

struct symbol {
    const char *name; /* outside text, inside the file; empty when there is none */
    uint64_t offset;  /* of the address, from the function's start */
};

/* The function at an address. */
struct symbol image_symbol_at(struct bytes file, uint64_t address);

/* glibc gives no copy below this tunable's value to `rep movsb`. */
#define GLIBC_THRESHOLD_TUNABLE "glibc.cpu.x86_rep_movsb_threshold"

struct glibc {
    unsigned minor;   /* 36 for glibc 2.36; 0 when not known */
    bool has_tunable; /* it came with 2.32, and distributions have backported it */
    bool has_hugetlb; /* its malloc can ask for huge pages, as from 2.35 */
};

/* `file` is glibc's loader or a static program, and `name` its file name. */
struct glibc glibc_identify(struct bytes file, const char *name);

/* By the file's name, which had the version in it until 2.34. */
static inline bool is_libc(const char *path)
{
    return starts_with(basename(path), "libc.so") || starts_with(basename(path), "libc-2.");
}

#endif
