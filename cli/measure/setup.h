/* What a report of timings starts with: the CPU, the C library and our kernel. */
#ifndef CLI_MEASURE_SETUP_H
#define CLI_MEASURE_SETUP_H

#include "cli/util/json.h"

void setup_print(void);             /* one line on stdout */
void setup_json(struct json *json); /* the members "cpu", "libc" and "kernel" */

#endif
