smartcopy_SOURCES += cli/check/check.c cli/check/heat-map.c cli/check/heat-map.h
libcli_a_SOURCES += cli/check/survey.c cli/check/survey.h

TESTS += tests/cli/check.sh
EXTRA_DIST += tests/cli/check.sh

if CMOCKA
check_PROGRAMS += tests/cli/check_analysis_test
TESTS += tests/cli/check_analysis_test
tests_cli_check_analysis_test_LDADD = libcli.a $(LDADD)
endif
