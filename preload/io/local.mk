pkglib_LTLIBRARIES += libsmartcopy-io.la
libsmartcopy_io_la_SOURCES = preload/io/aside.c preload/io/aside.h preload/io/file.c \
	preload/io/file.h preload/io/filters.h preload/io/io.c preload/io/steer.c preload/io/steer.h \
	preload/io/stream.c preload/io/stream.h preload/common/seccomp.c preload/common/seccomp.h \
	preload/common/dlopen.S cpudetect/decode.c cpudetect/uarch.c ifunc/x86/host.c
libsmartcopy_io_la_CFLAGS = $(PRELOAD_CFLAGS)
libsmartcopy_io_la_LDFLAGS = $(AS_PRELOAD)
libsmartcopy_io_la_LIBADD = $(PRELOAD_LIBS)
