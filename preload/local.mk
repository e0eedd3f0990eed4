# Every preload is built with these three, and links no other library: see preload/common/libc.h.
# Another model of thread-local storage would make it need glibc's loader by name.
PRELOAD_CFLAGS = $(AM_CFLAGS) -include $(srcdir)/preload/common/prelude.h -fno-builtin \
	-ftls-model=initial-exec
PRELOAD_LIBS = libpreload.la
AS_PRELOAD = $(AM_LDFLAGS) -module -avoid-version -shared

if PRELOADS
noinst_LTLIBRARIES += libpreload.la
libpreload_la_SOURCES = preload/common/asan.c preload/common/libc.c preload/common/libc.h \
	preload/common/next.c preload/common/next.h preload/common/prelude.h preload/common/reads.h
libpreload_la_CFLAGS = $(PRELOAD_CFLAGS)

include tests/preload/local.mk
include preload/platforms/local.mk
include preload/memcpy/local.mk
include preload/io/local.mk
include preload/profile/local.mk
include preload/prefault/local.mk
endif
