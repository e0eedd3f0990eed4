libcore_la_SOURCES += parallel/cpus.h parallel/cpus.c parallel/huge.h parallel/huge.c \
	parallel/team.h parallel/team.c parallel/copy.c parallel/read.c

if CMOCKA
check_PROGRAMS += tests/parallel/parallel_test tests/parallel/cpus_test
TESTS += tests/parallel/parallel_test tests/parallel/cpus_test
tests_parallel_parallel_test_LDFLAGS = $(AM_LDFLAGS) \
	-Wl,--wrap=pthread_create,--wrap=pread,--wrap=madvise
endif
