check_PROGRAMS += tests/preload/drain tests/preload/guards tests/preload/jail tests/preload/twins
tests_preload_drain_LDADD = $(SYSTEM_LIBS)
tests_preload_guards_LDADD = $(SYSTEM_LIBS)
tests_preload_jail_LDADD =
tests_preload_twins_LDADD = $(SYSTEM_LIBS)

# This times the io preload. It is built with the tests, and run by hand.
check_PROGRAMS += tests/preload/io_cost
tests_preload_io_cost_LDADD = $(CLI_LIBS)

preload_tests = tests/preload/children.sh tests/preload/io.sh tests/preload/libcs.sh \
	tests/preload/reads.sh tests/preload/symbols.sh
TESTS += $(preload_tests)
# programs.sh is slow, and runs in .ci/programs.
EXTRA_DIST += $(preload_tests) tests/preload/preloads.sh tests/preload/programs.sh \
	tests/preload/calls.h tests/preload/case.h tests/preload/copier.c tests/preload/everyday.c \
	tests/preload/jail.h
