libcli_a_SOURCES += cli/race/calls.c cli/race/calls.h cli/race/histogram.c \
	cli/race/histogram.h cli/race/race.c cli/race/race.h cli/race/reads.c \
	cli/race/reads.h cli/race/routine.c cli/race/routine.h cli/race/timing.c cli/race/timing.h \
	cli/race/buffers.c cli/race/buffers.h

if CMOCKA
check_PROGRAMS += tests/cli/race_test
TESTS += tests/cli/race_test
tests_cli_race_test_LDADD = libcli.a $(LDADD)
endif
