smartcopy_SOURCES += cli/bench/bench.c cli/bench/bench.h cli/bench/edge.c cli/bench/gather.c \
	cli/bench/results.c cli/bench/ring.c cli/bench/single.c cli/bench/suites.c cli/bench/threads.c

TESTS += tests/cli/bench.sh
EXTRA_DIST += tests/cli/bench.sh
