/* Finds out whose code a call runs, however the program is linked. */
#ifndef TESTS_LINK_WHOSE_H
#define TESTS_LINK_WHOSE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes n bytes at dst. Those at src are a string. */
typedef void writer(char *dst, const char *src, size_t n);

/* Lets `write` run into a page that it may not touch, on the cliff, and prints a line: the name,
 * how far past whose() the instruction that faulted lies, and "rep_movsb" if it is one. */
void whose(const char *name, writer *write);

#ifdef __cplusplus
}
#endif

#endif
