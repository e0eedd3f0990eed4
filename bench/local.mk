# The arena's races need other libraries, so they are built only on request and never installed.
EXTRA_DIST += bench/build.sh bench/allocators.hpp bench/arena.cpp bench/bumpalo.rs bench/jobs.hpp \
	bench/libraries.hpp bench/lives.cpp bench/table.hpp
CLEANFILES += bench/arena bench/lives bench/timing.o bench/libbumpalo.rlib bench/libjobs.a

.PHONY: bench-arena bench-lives
bench-arena bench-lives: libsmartcopy.la
	@CC='$(CC)' CXX='$(CXX)' bash $(srcdir)/bench/build.sh $(srcdir) $(@:bench-%=%)
	@bench/$(@:bench-%=%) '$(ROWS)'

include bench/programs/local.mk
include bench/traces/local.mk
