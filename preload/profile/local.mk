pkglib_LTLIBRARIES += libsmartcopy-profile.la
libsmartcopy_profile_la_SOURCES = preload/profile/attach.c preload/profile/copies.c \
	preload/profile/count.c preload/profile/heap.c preload/profile/launches.c \
	preload/profile/profiler.h preload/profile/tables.c preload/profile/transfers.c \
	preload/common/seccomp.c
libsmartcopy_profile_la_CFLAGS = $(PRELOAD_CFLAGS)
libsmartcopy_profile_la_LDFLAGS = $(AS_PRELOAD)
libsmartcopy_profile_la_LIBADD = $(PRELOAD_LIBS)
