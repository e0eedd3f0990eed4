smartcopy_SOURCES += cli/profile/profile.c
libcli_a_SOURCES += cli/profile/findings.c cli/profile/findings.h cli/profile/report-json.c \
	cli/profile/report-text.c cli/profile/report.h cli/profile/supervise.c \
	cli/profile/supervise.h cli/profile/symbols.c cli/profile/symbols.h \
	cli/profile/tally-file.c cli/profile/tally-file.h preload/profile/tally.h

TESTS += tests/cli/profile.sh
EXTRA_DIST += tests/cli/profile.sh tests/cli/profiled

if CMOCKA
check_PROGRAMS += tests/cli/histogram_test
TESTS += tests/cli/histogram_test
tests_cli_histogram_test_LDADD = libcli.a $(LDADD)
endif
