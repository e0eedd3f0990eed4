smartcopy_SOURCES += cli/bench/bench.c
libcli_a_SOURCES += cli/bench/fixed.c cli/bench/mix.c cli/bench/reads.c cli/bench/report-json.c \
	cli/bench/report-svg.c cli/bench/report-text.c cli/bench/report.h cli/bench/ring.c \
	cli/bench/ring.h cli/bench/settings.h cli/bench/subject.c cli/bench/subject.h \
	cli/bench/suites.h cli/bench/table.c cli/bench/table.h

TESTS += tests/cli/bench.sh
EXTRA_DIST += tests/cli/bench.sh tests/cli/report.sh tests/cli/bench_peer.c
