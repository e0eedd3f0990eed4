smartcopy_SOURCES += cli/bench/bench.c
libcli_a_SOURCES += cli/bench/bench.h cli/bench/cold.c cli/bench/edge.c cli/bench/fixed.c \
	cli/bench/mix.c cli/bench/reads.c cli/bench/report-json.c cli/bench/report-svg.c \
	cli/bench/report-text.c cli/bench/ring.c cli/bench/single.c cli/bench/table.c \
	cli/bench/table.h

TESTS += tests/cli/bench.sh
EXTRA_DIST += tests/cli/bench.sh tests/cli/report.sh tests/cli/bench_peer.c
