# Only ever an archive, since what it defines must be inside the file that links it. Off x86-64 it
# is empty.
lib_LTLIBRARIES += libsmartcopy-dropin.la
libsmartcopy_dropin_la_SOURCES =
libsmartcopy_dropin_la_LDFLAGS = -static
pkgconfig_DATA += smartcopy-dropin.pc

if X86_64
libsmartcopy_dropin_la_SOURCES += dropin/linked.S dropin/names.inc
libsmartcopy_dropin_la_LIBADD = libkernels.la
endif
