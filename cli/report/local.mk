libcli_a_SOURCES += cli/report/json.c cli/report/part.h cli/report/plot.c cli/report/plot.h \
	cli/report/report.c cli/report/report.h cli/report/text.c
