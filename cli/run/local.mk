smartcopy_SOURCES += cli/run/run.c
libcli_a_SOURCES += cli/run/report.c cli/run/report.h

if PRELOADS
TESTS += tests/cli/run.sh tests/cli/run-reach.sh
endif
EXTRA_DIST += tests/cli/run.sh tests/cli/run-reach.sh
