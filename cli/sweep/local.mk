libcli_a_SOURCES += cli/sweep/sweep.c cli/sweep/sweep.h cli/sweep/windows.c

if CMOCKA
check_PROGRAMS += tests/cli/sweep_test
TESTS += tests/cli/sweep_test
tests_cli_sweep_test_LDADD = libcli.a $(LDADD)
endif
