pkglib_LTLIBRARIES += libsmartcopy-prefault.la
# Of libkernels it needs the prefaulting and the reader of tunables, but no kernel and no plan.
libsmartcopy_prefault_la_SOURCES = preload/prefault/prefault.c base/prefault.c base/size.c \
	cpudetect/decode.c ifunc/x86/host.c cpudetect/uarch.c ifunc/kernel.c ifunc/tunables.c
libsmartcopy_prefault_la_CFLAGS = $(PRELOAD_CFLAGS)
libsmartcopy_prefault_la_LDFLAGS = $(AS_PRELOAD)
libsmartcopy_prefault_la_LIBADD = $(PRELOAD_LIBS)

TESTS += tests/prefault/reads.sh
EXTRA_DIST += tests/prefault/reads.sh tests/prefault/reader.c
