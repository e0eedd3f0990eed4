/* The counts: a file that `smartcopy profile` creates and every profiled process maps. Nothing is
 * buffered and nothing is locked, so no exec, _exit, crash or signal can lose or block a count.
 * The layout is private to one build. */
#ifndef PRELOAD_PROFILE_TALLY_H
#define PRELOAD_PROFILE_TALLY_H

#include "cpudetect/cliff.h"

/* The environment variable that holds the file's path. */
#define TALLY_VARIABLE "SMARTCOPY_PROFILE"

/* Change this with the layout. */
#define TALLY_MAGIC UINT64_C(0x5c0b7a11e5000005)

enum kind { KIND_COPY, KIND_READ, KIND_WRITE, KIND_COUNT };

/* What can write into fresh memory. */
enum writer { WRITER_COPY, WRITER_FILL, WRITER_READ, WRITER_COUNT };

/* Which preload would take a call off the cliff. */
enum cure { CURE_MEMCPY, CURE_IO, CURE_NONE, CURE_COUNT };

enum {
    /* Sizes below 4096 have a bin each; above, each doubling has 16. */
    EXACT_SIZE_BITS = 12,
    EXACT_SIZES = 1 << EXACT_SIZE_BITS,
    OCTAVE_BITS = 4,
    LARGE_BINS = (64 - EXACT_SIZE_BITS) << OCTAVE_BITS,

    ALIGNMENT_CLASSES = 7, /* 1, 2, 4 ... 64 or more */

    /* From this size we count the page faults in a call, which takes system calls. */
    FRESH_MIN_CALL = 64 << 10,

    TALLY_SHARDS = 32,
    TALLY_MODULES = 2048,
    TALLY_SITES = 8192,
    TALLY_PATH_SIZE = 1024,
};

struct amount {
    uint64_t calls, bytes;
};

/* Bytes from a malloc that --huge-heap would change. */
struct heap_bytes {
    uint64_t fresh;  /* handed out untouched */
    uint64_t small;  /* of those, in small blocks */
    uint64_t unused; /* of the others, known to have stayed so */
    uint64_t spread; /* of those, in the same huge page as a byte that was used */
};

/* Holds nothing but uint64_t, so that one can be added to another word by word. */
struct counts {
    uint64_t exact_sizes[EXACT_SIZES];
    struct amount large_sizes[LARGE_BINS];
    uint64_t shapes[2][ALIGNMENT_CLASSES][ALIGNMENT_CLASSES]; /* [overlap][destination][source] */
    struct amount total[KIND_COUNT];     /* but that of copies follows from their sizes */
    struct amount in_window[KIND_COUNT]; /* that would be slow on a Zen 3 */
    uint64_t unjudged_bytes[KIND_COUNT]; /* to or from what has no file offset */
    uint64_t spared_bytes;               /* copied at a slow distance, but not by `rep movsb` */
    uint64_t cliff_bytes[CURE_COUNT];    /* that are slow on this CPU */
    uint64_t fresh_bytes[WRITER_COUNT];  /* that came page by page during a call */
    uint64_t prefault_bytes;             /* of those, in a call large enough to prefault */
    struct heap_bytes heap;
} __attribute__((aligned(64)));

/* In each hash table the key comes first, and is 0 in a free slot. */
struct module {
    uint64_t key;       /* a hash of the path */
    uint64_t starts;    /* as the main program of a process */
    uint64_t glibc;     /* the minor version that it then had */
    uint64_t hidden;    /* nonzero if another memcpy stood before the profiler's */
    uint64_t sandboxed; /* nonzero if it then got ready for a seccomp filter */
    uint64_t awaited;   /* for a bare file name: launches in which the profiler has not started */
    char path[TALLY_PATH_SIZE];
};

struct site {
    uint64_t key; /* from site_key */
    struct amount in_window;
};

/* The digits of one number. The offset is that of the call instruction's last byte, as the module's
 * file counts addresses; it is never 0, so neither is the key. */
static inline uint64_t site_key(size_t module, uint64_t offset, enum kind kind)
{
    return (offset * TALLY_MODULES + module) * KIND_COUNT + kind;
}

static inline enum kind site_kind(uint64_t key)
{
    return (enum kind)(key % KIND_COUNT);
}

static inline size_t site_module(uint64_t key)
{
    return key / KIND_COUNT % TALLY_MODULES;
}

static inline uint64_t site_offset(uint64_t key)
{
    return key / KIND_COUNT / TALLY_MODULES;
}

struct tally {
    uint64_t magic;
    uint64_t l2_bytes;  /* of this CPU: on AMD, glibc keeps `rep movsb` below that size */
    uint64_t cliff_end; /* its last slow distance, or 0 */
    bool stopped;       /* the report is made, and processes that live on may rest */
    struct counts shards[TALLY_SHARDS]; /* by CPU, or threads would fight over cache lines */
    struct module modules[TALLY_MODULES];
    struct site sites[TALLY_SITES];
};

#endif
