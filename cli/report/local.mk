libcli_a_SOURCES += cli/report/plot.c cli/report/plot.h cli/report/report.c cli/report/report.h
