libcli_a_SOURCES += base/note.h cli/host/elf-file.c cli/host/elf-file.h cli/host/exposure.c \
	cli/host/exposure.h cli/host/host.c cli/host/host.h \
	cli/host/image.c cli/host/image.h cli/host/paths.c cli/host/paths.h cli/host/process.c \
	cli/host/process.h cli/host/program.c cli/host/program.h

AM_CPPFLAGS += -DBINDIR='"$(bindir)"' -DPKGLIBDIR='"$(pkglibdir)"'
cli/host/paths.$(OBJEXT): Makefile

if CMOCKA
check_PROGRAMS += tests/cli/host_test
TESTS += tests/cli/host_test
tests_cli_host_test_LDADD = libcli.a $(LDADD)
endif
