smartcopy_SOURCES += cli/profile/profile.c
libcli_a_SOURCES += cli/profile/advice.c cli/profile/advice.h cli/profile/findings.c \
	cli/profile/findings.h cli/profile/report.c cli/profile/supervise.c cli/profile/supervise.h \
	preload/profile/tally.h

TESTS += tests/cli/profile.sh tests/cli/profile-process.sh
EXTRA_DIST += tests/cli/profile.sh tests/cli/profile-process.sh tests/cli/profiled

if CMOCKA
check_PROGRAMS += tests/cli/advice_test tests/cli/histogram_test
TESTS += tests/cli/advice_test tests/cli/histogram_test
tests_cli_advice_test_LDADD = libcli.a $(LDADD)
tests_cli_histogram_test_LDADD = libcli.a $(LDADD)
endif
