smartcopy_SOURCES += cli/run/run.c cli/run/variables.c cli/run/variables.h

if PRELOADS
TESTS += tests/cli/run.sh tests/cli/reach.sh
endif
EXTRA_DIST += tests/cli/run.sh tests/cli/reach.sh
