libcli_a_SOURCES += cli/measure/calls.c cli/measure/calls.h cli/measure/grade.c \
	cli/measure/grade.h cli/measure/histogram-read.c cli/measure/histogram.c \
	cli/measure/histogram.h cli/measure/mix.c cli/measure/mix.h cli/measure/reads.c \
	cli/measure/reads.h cli/measure/routine.c cli/measure/routine.h cli/measure/setup.c \
	cli/measure/setup.h cli/measure/svg.c cli/measure/svg.h cli/measure/sweep.c \
	cli/measure/sweep.h cli/measure/timing.c cli/measure/timing.h cli/measure/windows.c \
	cli/measure/windows.h

TESTS += tests/cli/layers.sh
EXTRA_DIST += tests/cli/layers.sh

if CMOCKA
check_PROGRAMS += tests/cli/measure_test tests/cli/sweep_test
TESTS += tests/cli/measure_test tests/cli/sweep_test
tests_cli_measure_test_LDADD = libcli.a $(LDADD)
tests_cli_sweep_test_LDADD = libcli.a $(LDADD)
endif
