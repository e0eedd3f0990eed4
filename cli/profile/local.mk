smartcopy_SOURCES += cli/profile/profile.c
libcli_a_SOURCES += cli/profile/findings.c cli/profile/findings.h cli/profile/gaps.c \
	cli/profile/gaps.h cli/profile/report-json.c \
	cli/profile/report-text.c cli/profile/report.h cli/profile/supervise.c \
	cli/profile/supervise.h cli/profile/symbols.c cli/profile/symbols.h \
	cli/profile/tally-file.c cli/profile/tally-file.h cli/profile/witness.c \
	cli/profile/witness.h preload/profile/tally.h

PROFILE_TESTS = tests/cli/profile.sh tests/cli/profile-fresh.sh tests/cli/profile-gaps.sh \
	tests/cli/profile-output.sh tests/cli/profile-signals.sh
TESTS += $(PROFILE_TESTS)
EXTRA_DIST += $(PROFILE_TESTS) tests/cli/profiled

if CMOCKA
check_PROGRAMS += tests/cli/histogram_test
TESTS += tests/cli/histogram_test
tests_cli_histogram_test_LDADD = libcli.a $(LDADD)
endif
