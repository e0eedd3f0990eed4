smartcopy_SOURCES += cli/perf-stat/perf-stat.c
libcli_a_SOURCES += cli/perf-stat/counters.h cli/perf-stat/counters.c

.PHONY: perf-stat
perf-stat: smartcopy$(EXEEXT)
	./smartcopy$(EXEEXT) perf-stat $(PERF_STAT_FLAGS)

TESTS += tests/cli/perf-stat.sh
EXTRA_DIST += tests/cli/perf-stat.sh tests/cli/mock-perf

if CMOCKA
check_PROGRAMS += tests/cli/counters_test
TESTS += tests/cli/counters_test
tests_cli_counters_test_LDADD = libcli.a $(LDADD)
endif
