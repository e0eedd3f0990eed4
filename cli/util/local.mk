libcli_a_SOURCES += cli/util/capture.c cli/util/capture.h cli/util/escape.c cli/util/escape.h \
	cli/util/memory.c cli/util/memory.h cli/util/message.c cli/util/message.h \
	cli/util/options.c cli/util/options.h cli/util/output.c cli/util/output.h \
	cli/util/terminal.c cli/util/terminal.h cli/util/units.c cli/util/units.h

if CMOCKA
check_PROGRAMS += tests/cli/util_test
TESTS += tests/cli/util_test
tests_cli_util_test_LDADD = libcli.a $(LDADD)
endif
