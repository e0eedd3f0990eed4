#!/usr/bin/env bash
# The malloc preload over each allocator. heap.c has the cases.
# shellcheck source=tests/tap.sh
source "$SRCDIR/tests/tap.sh"
# shellcheck source=tests/preload/preloads.sh
source "$SRCDIR/tests/preload/preloads.sh"

heap=$BUILDDIR/tests/preload/heap

# holds ALLOCATOR CASE
holds() {
    need_built "$MALLOC_PRELOAD"
    need_library "$1"
    [[ $1 != *mimalloc* ]] || export HEAP_PAGE_START_OK=1
    exits 0 env LD_PRELOAD="$MALLOC_PRELOAD:$1" "$heap" "$2"
    equal "$err" ""
}

# peak_is_close_to_bare ALLOCATOR CASE. A MiB is allowed for the preload's own pages.
peak_is_close_to_bare() {
    holds "$@"
    local bare
    bare=$(LD_PRELOAD=$1 "$heap" "$2")
    ((out <= bare * 12 / 10 + 1024)) || fail "$out KiB against $bare KiB"
}

bare_glibc_is_misplaced() {
    need_built "$MALLOC_PRELOAD"
    exits 1 "$heap" placement
}

jemalloc_without_randomness() {
    $CC -shared -fPIC -xc -o fixed.so - <<<'#include <stdlib.h>
        void mallctl(void) {}
        void *malloc(size_t size) { return aligned_alloc(4096, size); }'
    HEAP_PAGE_START_OK=1 holds "$PWD/fixed.so" refusals
}

# glibc's own profiler puts a header on each block, and leaves malloc_usable_size to misread it.
an_opaque_allocator_is_left_alone() {
    need_built "$MALLOC_PRELOAD"
    need_library libmemusage.so
    exits 0 env LD_PRELOAD="$MALLOC_PRELOAD:libmemusage.so" "$heap" array
    matches "$err" 'realloc\|[^ ]* +1 +2097147 '
}

an_allocator_in_front_keeps_its_blocks() {
    need_built "$MALLOC_PRELOAD"
    need_library libjemalloc.so.2
    exits 0 env LD_PRELOAD="libjemalloc.so.2:$MALLOC_PRELOAD" "$heap" array
}

# glibc_finds_an_overrun VARIABLE=VALUE
glibc_finds_an_overrun() {
    need_built "$MALLOC_PRELOAD"
    need_library libc_malloc_debug.so.0
    ulimit -c 0
    exits 134 env "$1" LD_PRELOAD=libc_malloc_debug.so.0 "$heap" overrun
    local bare=$err preloads
    for preloads in "$MALLOC_PRELOAD:libc_malloc_debug.so.0" "libc_malloc_debug.so.0:$MALLOC_PRELOAD"; do
        exits 134 env "$1" LD_PRELOAD="$preloads" "$heap" overrun
        equal "$err" "$bare"
        exits 0 env "$1" LD_PRELOAD="$preloads" "$heap" array
    done
}

for allocator in libc.so.6 libjemalloc.so.2 libmimalloc.so.2; do
    over="over ${allocator%%.*}"
    check "large blocks are clear of the cliff $over" holds $allocator placement
    check "contents survive random calls $over" holds $allocator contents
    check "blocks pass between threads and across fork $over" holds $allocator threads
    check "no stored data passes for a shifted block $over" holds $allocator lookalikes
    check "aligned blocks stay aligned and can grow $over" holds $allocator aligned
    check "an impossible size is refused and the block kept $over" holds $allocator refusals
    check "we touch no page of a large calloc $over" peak_is_close_to_bare $allocator untouched
    check "peak memory is within 1.2 times $over" peak_is_close_to_bare $allocator churn
done
check "without the preload the placement case fails" bare_glibc_is_misplaced
check "jemalloc's own functions take our blocks" holds libjemalloc.so.2 jemalloc_extensions
check "a jemalloc that never moves its blocks still serves" jemalloc_without_randomness
check "an allocator in front of us keeps its own blocks" an_allocator_in_front_keeps_its_blocks
check "an allocator without malloc_usable_size is left alone" an_opaque_allocator_is_left_alone
for setting in MALLOC_CHECK_=3 GLIBC_TUNABLES=glibc.malloc.check=3; do
    check "glibc still finds an overrun with $setting" glibc_finds_an_overrun $setting
done
