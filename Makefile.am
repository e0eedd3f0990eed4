ACLOCAL_AMFLAGS = -I m4
ARFLAGS = cr
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include -include config.h
AM_CFLAGS = -std=gnu11 -fPIC -fvisibility=hidden $(WARNINGS) -Wstrict-prototypes \
	-Wmissing-prototypes -Wwrite-strings $(CET_FLAGS) $(NO_COMPILED_REP)
AM_CCASFLAGS = $(CET_FLAGS) $(ALIGN_JUMPS)
AM_CXXFLAGS = -std=c++17 $(WARNINGS)
AM_LDFLAGS = -Wl,-z,relro,-z,now,-z,noexecstack

# The installed library exports what smartcopy.map lists. The command and the unit tests link
# libcore instead, which holds the same objects, to reach the internals too.
noinst_LTLIBRARIES = libkernels.la libcore.la
libkernels_la_SOURCES =
libcore_la_SOURCES =
libcore_la_LIBADD = libkernels.la
lib_LTLIBRARIES = libsmartcopy.la
# Not through libcore, which would give the archive the shared library's objects, and its exports.
libsmartcopy_la_SOURCES = $(libkernels_la_SOURCES) $(libcore_la_SOURCES)
libsmartcopy_la_LIBADD = $(THREAD_LIBS)
libsmartcopy_la_LDFLAGS = $(AM_LDFLAGS) -version-info 1:0:0 \
	-Wl,--version-script=$(srcdir)/smartcopy.map
EXTRA_libsmartcopy_la_DEPENDENCIES = smartcopy.map

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = smartcopy.pc
EXTRA_DIST = CHANGELOG.md LICENSE README.md dev docs smartcopy.map

# Each folder's local.mk adds to these.
include_HEADERS =
pkginclude_HEADERS =
pkglib_LTLIBRARIES =
dist_man_MANS =
check_PROGRAMS =
CLEANFILES =
TESTS =

include tests/local.mk
include base/local.mk
include cpudetect/local.mk
include ifunc/local.mk
include arena/local.mk
include io/local.mk
include parallel/local.mk
include dropin/local.mk
include preload/local.mk
include cli/local.mk
include bench/local.mk
include cmake/local.mk
include amalgamation/local.mk
include tests/link/local.mk

# Distributions do not want libtool's .la files. Without them libtool cannot uninstall, so we do.
install-exec-hook:
	rm -f '$(DESTDIR)$(libdir)/libsmartcopy.la' '$(DESTDIR)$(pkglibdir)'/libsmartcopy-*.la

uninstall-hook:
	rm -f '$(DESTDIR)$(libdir)'/libsmartcopy.a '$(DESTDIR)$(libdir)'/libsmartcopy.so* \
		'$(DESTDIR)$(pkglibdir)'/libsmartcopy-*.so
	for dir in '$(DESTDIR)$(pkglibdir)' '$(DESTDIR)$(pkgincludedir)' '$(DESTDIR)$(cmakedir)'; do \
		rmdir "$$dir" 2>/dev/null || :; \
	done
