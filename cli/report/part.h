/* The tree behind a report, for its printers. */
#ifndef CLI_REPORT_PART_H
#define CLI_REPORT_PART_H

#include "cli/util/terminal.h"

#include <stdint.h>

enum part_kind {
    PART_OBJECT,
    PART_LIST,
    PART_TABLE,
    PART_NOTE,
    PART_GAP,
    PART_STRING,
    PART_BOOL,
    PART_COUNT,
    PART_NUMBER,
};

struct words {
    char *text;
    enum style style;
};

struct report {
    enum part_kind kind;
    const char *key;
    char *label;
    union {
        char *string;
        bool truth;
        uint64_t count;
        double number;
    };
    struct words *words; /* how it reads in the text */
    size_t word_count;
    struct report *parent, *next, *first_child, *last_child;
};

/* For walks under `root`, in the order of filling: the part that follows all that `part` holds. */
static inline const struct report *part_after(const struct report *part, const struct report *root)
{
    while (part != root && !part->next)
        part = part->parent;
    return part == root ? NULL : part->next;
}

#endif
