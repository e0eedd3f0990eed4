/* Quantities for people to read. */
#ifndef CLI_UTIL_UNITS_H
#define CLI_UTIL_UNITS_H

#include "base/bytes.h"

/* Returned by value, so printf("%s", size_label(n).text) needs no buffer. */
struct label {
    char text[32];
};

struct label size_label(uint64_t bytes);         /* exact: "2113 B", "4 KiB", "1280 KiB" */
struct label rounded_size_label(uint64_t bytes); /* three digits: "2.06 KiB", "512 KiB" */
struct label duration_label(double seconds);     /* three digits: "3.20 ns", "23.7 ms" */
struct label count_label(double count);          /* three digits: "900", "1.84 M" */
struct label number_label(double value);         /* three digits or more: "1.80", "54.3", "1200" */

#endif
