smartcopy_SOURCES += cli/bench/bench.c cli/bench/edge.c cli/bench/gather.c cli/bench/request.h \
	cli/bench/results.c cli/bench/results.h cli/bench/ring.c cli/bench/single.c cli/bench/single.h \
	cli/bench/suites.c cli/bench/suites.h cli/bench/threads.c cli/bench/works.h

TESTS += tests/cli/bench.sh
EXTRA_DIST += tests/cli/bench.sh
