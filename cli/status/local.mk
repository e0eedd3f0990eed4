smartcopy_SOURCES += cli/status/objects.c cli/status/objects.h cli/status/observe.c \
	cli/status/observe.h cli/status/status.c cli/status/tunable.c cli/status/tunable.h

if PRELOADS
TESTS += tests/cli/status.sh
endif
# services.sh is slow, and runs in .ci/programs.
EXTRA_DIST += tests/cli/status.sh tests/cli/services.sh tests/cli/live.sh tests/cli/idle.c
