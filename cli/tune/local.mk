smartcopy_SOURCES += cli/tune/tune.c
libcli_a_SOURCES += cli/tune/choose.c cli/tune/choose.h

TESTS += tests/cli/tune.sh
EXTRA_DIST += tests/cli/tune.sh

if CMOCKA
check_PROGRAMS += tests/cli/tune_choose_test
TESTS += tests/cli/tune_choose_test
tests_cli_tune_choose_test_LDADD = libcli.a $(LDADD)
endif
