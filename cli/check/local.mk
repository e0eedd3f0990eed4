smartcopy_SOURCES += cli/check/check.c cli/check/check.h cli/check/heat-map.c
libcli_a_SOURCES += cli/check/verdict.c

TESTS += tests/cli/check.sh
EXTRA_DIST += tests/cli/check.sh
