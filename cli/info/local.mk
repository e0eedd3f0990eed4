smartcopy_SOURCES += cli/info/info.c

TESTS += tests/cli/info.sh
EXTRA_DIST += tests/cli/info.sh
