libkernels_la_SOURCES += base/bytes.h base/near.h base/text.h base/size.h base/size.c \
	base/machine.h base/prefault.h base/prefault.c
libcore_la_SOURCES += base/pages.h base/pages.c

if CMOCKA
check_PROGRAMS += tests/base/prefault_test
TESTS += tests/base/prefault_test
endif
EXTRA_DIST += tests/base/memory.h
