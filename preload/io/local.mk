pkglib_LTLIBRARIES += libsmartcopy-io.la
libsmartcopy_io_la_SOURCES = preload/io/aside.c preload/io/aside.h preload/io/backoff.c \
	preload/io/backoff.h preload/io/detour.h preload/io/io.c preload/io/source.c \
	preload/io/source.h preload/io/steer.c preload/io/steer.h preload/io/stream.c preload/io/stream.h
libsmartcopy_io_la_CFLAGS = $(PRELOAD_CFLAGS)
libsmartcopy_io_la_LDFLAGS = $(AS_PRELOAD)
libsmartcopy_io_la_LIBADD = $(PRELOAD_LIBS)
