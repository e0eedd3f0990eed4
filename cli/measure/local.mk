libcli_a_SOURCES += cli/measure/analysis.c cli/measure/analysis.h cli/measure/copies.c \
	cli/measure/copies.h cli/measure/files.c cli/measure/files.h cli/measure/grade.c \
	cli/measure/grade.h cli/measure/histogram-read.c cli/measure/histogram.c \
	cli/measure/histogram.h cli/measure/measure.c cli/measure/measure.h cli/measure/routine.c \
	cli/measure/routine.h cli/measure/setup.c cli/measure/setup.h cli/measure/sweep.h \
	cli/measure/timing.c cli/measure/timing.h
