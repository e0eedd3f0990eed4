libcore_la_SOURCES += arena/state.h arena/alloc.h arena/alloc.c arena/cache.c arena/chunks.h \
	arena/chunks.c arena/growable.c arena/heap.h arena/heap.c arena/hooks.c arena/inline.c \
	arena/internal.h arena/printf.c arena/resize.c arena/rooms.h arena/rooms.c arena/scope.c \
	arena/shelf.h base/poison.h base/poison.c
pkginclude_HEADERS += include/smartcopy/arena.h include/smartcopy/arena.hpp

ARENA_CHECKS = tests/arena/codegen.sh tests/arena/examples.sh tests/arena/misuse.sh \
	tests/arena/process.sh tests/arena/programs.sh
TESTS += $(ARENA_CHECKS)
dist_man_MANS += man/smartcopy-arena.3
EXTRA_DIST += $(ARENA_CHECKS) tests/arena/backing.h tests/arena/common.h tests/arena/model.h \
	tests/arena/system.h tests/arena/codegen.c tests/arena/misuse.c \
	tests/arena/pmr.cpp tests/arena/portable.c tests/arena/process.c \
	examples/arena/cjson.c examples/arena/expat.c examples/arena/lua.c examples/arena/zlib.c

if CMOCKA
ARENA_UNITS = tests/arena/alloc_test tests/arena/chunks_test \
	tests/arena/heap_test tests/arena/hooks_test tests/arena/model_test tests/arena/resize_test \
	tests/arena/scope_test
check_PROGRAMS += $(ARENA_UNITS)
TESTS += $(ARENA_UNITS)
endif
