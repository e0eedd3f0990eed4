/* The program and the libraries that are loaded in a running process. This only reads: the
 * process is neither stopped nor signalled. Whatever its memory holds is safe. */
#ifndef CLI_STATUS_OBJECTS_H
#define CLI_STATUS_OBJECTS_H

#include "cli/host/elf-file.h"

enum { OBJECT_MAX_SEGMENTS = 32 };

struct object {
    const char *path;    /* as the process sees it: outside text */
    bool is_deleted;     /* or replaced on disk */
    uint64_t start, end; /* its addresses */
    size_t rank;         /* from 1, in the order that names are looked up; 0 if not known */
    size_t segment_count;
    Elf64_Phdr segments[OBJECT_MAX_SEGMENTS]; /* p_vaddr is an address in the process */
};

struct objects {
    const char *folder;
    int memory; /* -1 without permission to trace it: then no object has a rank or a segment */
    size_t count;
    struct object *list;
    const struct object *program; /* these two may be NULL */
    const struct object *loader;  /* of a static program, the program */
    bool loader_was_started;      /* it was the command, with no loader before it */
};

/* `folder` is the process's in /proc. False, with errno, if even its mappings cannot be read. */
bool objects_open(struct objects *objects, const char *folder);
void objects_close(struct objects *objects);

/* The first whose file name starts with `name`, so also one that an upgrade has moved aside. */
const struct object *objects_find(const struct objects *objects, const char *name);

/* What the object's note of `type` points to: `size` bytes. False if it has no such note. */
bool object_note(const struct objects *objects, const struct object *object, Elf64_Word type,
                 void *value, size_t size);

/* A copy of a segment, empty if it cannot be read. The caller frees its start. */
struct bytes object_segment(const struct objects *objects, const Elf64_Phdr *segment);

/* Its file, as by bytes_map; empty if that is gone. A NULL object stands for the executable. */
struct bytes object_file(const struct objects *objects, const struct object *object);

#endif
