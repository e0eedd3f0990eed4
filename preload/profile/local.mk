pkglib_LTLIBRARIES += libsmartcopy-profile.la
libsmartcopy_profile_la_SOURCES = preload/profile/attach.c preload/profile/attach.h \
	preload/profile/bypass.c preload/profile/bypass.h \
	preload/profile/copies.c preload/profile/count.c preload/profile/count.h \
	preload/profile/fresh.c preload/profile/fresh.h preload/profile/launches.c \
	preload/profile/launches.h preload/profile/pass.h preload/profile/reads.c \
	preload/profile/sites.c preload/profile/sites.h preload/profile/sockets.c \
	preload/profile/streams.c preload/profile/streams.h preload/profile/tables.c \
	preload/profile/tables.h preload/profile/vectors.c preload/profile/writes.c
libsmartcopy_profile_la_CFLAGS = $(PRELOAD_CFLAGS)
libsmartcopy_profile_la_LDFLAGS = $(AS_PRELOAD)
libsmartcopy_profile_la_LIBADD = $(PRELOAD_LIBS)
