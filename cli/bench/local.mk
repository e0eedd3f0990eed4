smartcopy_SOURCES += cli/bench/bench.c cli/bench/request.h cli/bench/results.c \
	cli/bench/results.h cli/bench/single.c cli/bench/single.h cli/bench/suites.c \
	cli/bench/suites.h

TESTS += tests/cli/bench.sh
EXTRA_DIST += tests/cli/bench.sh
