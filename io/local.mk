pkginclude_HEADERS += include/smartcopy/io.h
libcore_la_SOURCES += io/buffer.h io/buffer.c io/source.h io/source.c \
	io/tools.h io/read.c
dist_man_MANS += man/smartcopy-io.3

if CMOCKA
check_PROGRAMS += tests/io/buffer_test tests/io/read_test tests/io/fault_test
TESTS += tests/io/buffer_test tests/io/read_test tests/io/fault_test
endif
TESTS += tests/io/checkers.sh
EXTRA_DIST += tests/io/placed.h tests/io/checkers.sh tests/io/user.c
