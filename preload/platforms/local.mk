# Where 32-bit programs can run, `smartcopy run` names each preload as FOLDER/$PLATFORM/FILE, and
# glibc's loader fills in its name for the CPU. The 64-bit names hold links to the preloads. A 32-bit
# loader would complain of those files in every program, so it finds stubs.
PLATFORMS_64 = x86_64 haswell xeon_phi
stub_library = preload/platforms/stub.so

# $(call add_platforms,FOLDER)
add_platforms = $(MKDIR_P) $(addprefix $(1)/,$(PLATFORMS_64) i686) && \
	for file in $(pkglib_LTLIBRARIES:.la=.so); do \
		$(INSTALL_DATA) $(stub_library) $(1)/i686/$$file || exit; \
		for name in $(PLATFORMS_64); do ln -sf ../$$file $(1)/$$name/$$file || exit; done; \
	done

# It takes no 32-bit libc, and none of the user's flags.
$(stub_library): preload/platforms/stub.c Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) -m32 -fno-sanitize=all -shared -nostdlib -s $(AM_LDFLAGS) \
		-fPIC -fno-stack-protector $< -o $@ && $(call add_platforms,.libs)

noinst_DATA = $(stub_library)
EXTRA_DIST += preload/platforms/stub.c
CLEANFILES += $(stub_library)

install-exec-local: $(stub_library)
	$(call add_platforms,'$(DESTDIR)$(pkglibdir)')

uninstall-local:
	rm -rf $(addprefix '$(DESTDIR)$(pkglibdir)'/,$(PLATFORMS_64) i686)
