#!/usr/bin/env bash
# Mistakes are reported, against the library as it is installed; and correct use is not.
# shellcheck source=tests/arena/build.bash
. "$SRCDIR/tests/arena/build.bash"

BAD_ACCESSES=(overrun overrun-in-buffer overrun-odd-size overrun-big overrun-after-shrinking
    use-after-sliding-up use-after-moving-out
    underrun use-after-rewind use-after-rewind-of-a-chunk use-after-reset)
AFTER_DESTROY=(use-after-destroy use-of-big-after-destroy)
# Here the arena's own copy makes the access.
BAD_COPIES=(overrun-by-memdup overrun-by-strdup-len realloc-after-rewind append-after-rewind)
VALGRIND=(valgrind --error-exitcode=9 --leak-check=full --read-inline-info=no)

need_valgrind() {
    need valgrind
    need_glibc_library
    # valgrind 3.19, for one, gives up on clang's DWARF 5.
    [[ -f runnable ]] && return
    build misuse "$CC" -O2 "$ARENA_TESTS/misuse.c"
    valgrind -q --tool=none ./misuse &>/dev/null || skip "this valgrind cannot run this build"
    touch runnable
}

valgrind_reports() {
    need_valgrind
    exits 9 "${VALGRIND[@]}" ./misuse "${BAD_ACCESSES[@]}"
    matches "$err" "Invalid write of size 1"
    matches "$err" "ERROR SUMMARY: ${#BAD_ACCESSES[@]} errors"
    local mistake
    for mistake in "${BAD_COPIES[@]}" "${AFTER_DESTROY[@]}"; do
        exits 9 "${VALGRIND[@]}" ./misuse "$mistake"
        matches "$err" "Invalid (read|write)"
    done
}

# sanitized COMPILER SANITIZER: builds the program, which is clean when it makes no mistake.
sanitized() {
    need "$1"
    need_glibc_library
    echo 'int main(void) { return 0; }' >probe.c
    export ASAN_OPTIONS=exitcode=9:symbolize=0:detect_leaks=0 MSAN_OPTIONS=exitcode=9:symbolize=0
    { "$1" -fsanitize="$2" probe.c -o probe && ./probe; } &>/dev/null ||
        skip "$1 has no working -fsanitize=$2 here"
    build misuse "$1" -O2 -fsanitize="$2" "$ARENA_TESTS/misuse.c"
    exits 0 ./misuse
}

msan_reports() {
    sanitized clang memory
    local mistake
    for mistake in read-of-{new,reused,gained,copied}; do
        exits 9 ./misuse "$mistake"
        matches "$err" use-of-uninitialized-value
    done
}

asan_reports() {
    sanitized "$1" address
    local mistake
    for mistake in "${BAD_ACCESSES[@]}" "${BAD_COPIES[@]}"; do
        exits 9 ./misuse "$mistake"
        matches "$err" use-after-poison
    done
    for mistake in "${AFTER_DESTROY[@]}"; do
        exits 9 ./misuse "$mistake"
        matches "$err" heap-use-after-free
    done
}

clean_under_valgrind() {
    [[ -x $BUILDDIR/tests/arena/$1 ]] || skip "it is not built, for want of cmocka"
    need_valgrind
    exits 0 "${VALGRIND[@]}" "$BUILDDIR/tests/arena/$1"
}

dhat_has_nothing_to_warn_of() {
    need_valgrind
    exits 0 valgrind -q --tool=dhat --dhat-out-file=dhat.out ./misuse
    lacks "$err" "[Ww]arning"
}

# stops MISTAKE MESSAGE
stops() {
    ulimit -c 0
    exits 134 ./misuse "$1"
    matches "$err" "smartcopy_arena_rewind: $2"
}

bad_marks_stop() {
    build misuse "$CC" "$@" "$ARENA_TESTS/misuse.c"
    exits 0 ./misuse mark-in-order
    stops mark-of-another "the mark comes from another arena"
    stops mark-from-before-reset "stale mark: the arena has been reset"
    stops mark-never-made "the mark comes from another arena"
    local mistake
    for mistake in mark-passed{,-with-a-large-block,-in-another-chunk}; do
        stops "$mistake" "stale mark: the arena has been rewound"
    done
}

checked_build_stops() {
    bad_marks_stop -DSMARTCOPY_ARENA_CHECKED
    stops mark-passed-and-covered "stale mark: the arena has been rewound"
}

check "valgrind reports overruns and stale blocks" valgrind_reports
check "valgrind's DHAT has nothing to warn of" dhat_has_nothing_to_warn_of
check "gcc's ASan reports them" asan_reports gcc
check "clang's ASan reports them" asan_reports clang
check "MSan reports bytes that were never written" msan_reports
check "any build stops on a plainly wrong mark" bad_marks_stop
check "a checked build stops on a well hidden one too" checked_build_stops
for suite in alloc chunks hooks model resize scope; do
    check "${suite}_test is clean under valgrind" clean_under_valgrind "${suite}_test"
done
