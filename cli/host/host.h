/* The CPU that we run on, as every report describes it. */
#ifndef CLI_HOST_HOST_H
#define CLI_HOST_HOST_H

#include "cli/report/report.h"
#include "cpudetect/cliff.h"

struct host {
    struct cpu cpu;
    char brand[CPU_BRAND_SIZE];
    char title[160]; /* "AMD EPYC 9654 (Zen 4, family 25 model 17)": outside text */
};

const struct host *host_get(void);

/* Adds the member "cpu", which is the field "CPU". */
void host_report(struct report *report);

#endif
