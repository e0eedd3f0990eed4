smartcopy_SOURCES += cli/status/status.c
libcli_a_SOURCES += cli/status/judge.c cli/status/judge.h cli/status/objects.c \
	cli/status/objects.h cli/status/process.c cli/status/process.h cli/status/report.c \
	cli/status/report.h cli/status/tunable.c cli/status/tunable.h

if PRELOADS
TESTS += tests/cli/status.sh tests/cli/services.sh
endif
EXTRA_DIST += tests/cli/status.sh tests/cli/services.sh tests/cli/live.sh
