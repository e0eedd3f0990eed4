pkglib_LTLIBRARIES += libsmartcopy-memcpy.la
libsmartcopy_memcpy_la_SOURCES = preload/memcpy/memcpy.S preload/memcpy/rival.c dropin/names.inc \
	preload/common/dlopen.S preload/common/seccomp.c
libsmartcopy_memcpy_la_CFLAGS = $(PRELOAD_CFLAGS)
libsmartcopy_memcpy_la_LIBADD = libkernels.la $(PRELOAD_LIBS)
# No version script: under a named version these would replace none of glibc's, silently.
libsmartcopy_memcpy_la_LDFLAGS = $(AS_PRELOAD)
