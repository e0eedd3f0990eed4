bin_PROGRAMS = smartcopy
smartcopy_SOURCES = cli/main.c cli/command.h
smartcopy_LDADD = $(CLI_LIBS)
dist_man_MANS += man/smartcopy.1

# The parts of the subcommands, so that unit tests can link them.
noinst_LIBRARIES = libcli.a
libcli_a_SOURCES =
CLI_LIBS = libcli.a libcore.la $(SYSTEM_LIBS)

TESTS += tests/cli/usage.sh
EXTRA_DIST += tests/cli/usage.sh tests/cli/report.sh tests/cli/hurry.c tests/cli/peers.c

# What the subcommands share. Each of these uses only those above it.
include cli/util/local.mk
include cli/report/local.mk
include cli/host/local.mk
include cli/race/local.mk
include cli/sweep/local.mk
include cli/fixes/local.mk

# No subcommand includes another.
include cli/info/local.mk
include cli/bench/local.mk
include cli/check/local.mk
include cli/tune/local.mk
include cli/run/local.mk
include cli/status/local.mk
include cli/profile/local.mk
include cli/perf-stat/local.mk

TESTS += tests/cli/layers.sh
EXTRA_DIST += tests/cli/layers.sh
