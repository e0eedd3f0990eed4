cmakedir = $(libdir)/cmake/smartcopy
cmake_DATA = cmake/smartcopy-config.cmake cmake/smartcopy-config-version.cmake
EXTRA_DIST += $(cmake_DATA:=.in)
CLEANFILES += $(cmake_DATA)

# Not by configure, which would leave ${prefix} unexpanded.
$(cmake_DATA): %: %.in Makefile
	$(AM_V_GEN)$(MKDIR_P) cmake && sed -e 's|@libdir[@]|$(libdir)|' \
		-e 's|@includedir[@]|$(includedir)|' -e 's|@VERSION[@]|$(VERSION)|' \
		-e 's|@host_cpu[@]|$(host_cpu)|' -e 's|@POINTER_SIZE[@]|$(POINTER_SIZE)|' \
		-e 's|@enable_shared[@]|$(enable_shared)|' -e 's|@enable_static[@]|$(enable_static)|' \
		-e 's|@THREAD_LIBS[@]|$(strip $(THREAD_LIBS))|' -e 's|@DROPIN_FLAGS[@]|$(DROPIN_FLAGS)|' $< >$@
