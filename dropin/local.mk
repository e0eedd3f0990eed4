# Only ever an archive, since what it defines must be inside the file that links it. Off x86-64 it
# is empty. It is built where libtool leaves the other libraries.
lib_LIBRARIES = .libs/libsmartcopy-dropin.a
_libs_libsmartcopy_dropin_a_SOURCES =
pkgconfig_DATA += smartcopy-dropin.pc

if X86_64
_libs_libsmartcopy_dropin_a_SOURCES += dropin/forwarders.S
noinst_LTLIBRARIES += libdropin.la
libdropin_la_SOURCES = dropin/linked.S dropin/names.inc dropin/checker.h dropin/checker.c
libdropin_la_LIBADD = libkernels.la
_libs_libsmartcopy_dropin_a_LIBADD = dropin/smartcopy-dropin.o
CLEANFILES += dropin/smartcopy-dropin.o

# One object, in which the library's names are local. So it links beside any libsmartcopy.a, in
# either order, and whether or not the archives are taken whole.
dropin/smartcopy-dropin.o: libdropin.la
	$(AM_V_GEN)$(CC) $(filter -flto% -fuse-ld=%,$(CFLAGS) $(LDFLAGS)) -r -nostdlib \
		-Wl,--build-id=none,--whole-archive .libs/libdropin.a -Wl,--no-whole-archive -o $@.all
	$(AM_V_at)$(OBJCOPY) --wildcard --localize-symbol='smartcopy_*' $@.all $@ && rm $@.all
endif
