pkglib_LTLIBRARIES += libsmartcopy-malloc.la
libsmartcopy_malloc_la_SOURCES = preload/malloc/allocator.c preload/malloc/allocator.h \
	preload/malloc/malloc.c preload/malloc/retry.c preload/malloc/retry.h preload/malloc/shifts.c \
	preload/malloc/shifts.h
libsmartcopy_malloc_la_CFLAGS = $(PRELOAD_CFLAGS)
libsmartcopy_malloc_la_LDFLAGS = $(AS_PRELOAD)
libsmartcopy_malloc_la_LIBADD = $(PRELOAD_LIBS)
