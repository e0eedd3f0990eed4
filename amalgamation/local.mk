AMALGAMATION = smartcopy-amalgamation-$(VERSION)
EXTRA_DIST += amalgamation/make.sh amalgamation/sources.awk amalgamation/join.awk \
	amalgamation/prologue.h amalgamation/CMakeLists.txt.in amalgamation/meson.build.in examples/vendor
DISTCLEANFILES = $(AMALGAMATION).tar.gz

.PHONY: dist-amalgamation
dist-hook: dist-amalgamation
dist-amalgamation:
	rm -rf $(AMALGAMATION)
	AWK='$(AWK)' $(SHELL) $(srcdir)/amalgamation/make.sh $(srcdir) $(VERSION) $(AMALGAMATION)
	tardir=$(AMALGAMATION) && $(am__tar) | gzip -9n >$(AMALGAMATION).tar.gz
	rm -rf $(AMALGAMATION)
