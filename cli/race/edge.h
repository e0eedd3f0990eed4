/* Short calls where a masked move is slow: beside an absent page, at NULL, and when a load must
 * wait for the store before it. */
#ifndef CLI_RACE_EDGE_H
#define CLI_RACE_EDGE_H

#include "cli/race/work.h"

enum edge_place { BEFORE_UNMAPPED, BEFORE_UNTOUCHED, IN_PAGE, FURTHER_IN_PAGE, APART, AT_NULL };

struct edge {
    const char *labels[2]; /* by operation */
    size_t size;
    enum edge_place src, dst;
    bool and_back;
};

/* `input` is a struct edge. */
extern const struct work edge_calls;

#endif
