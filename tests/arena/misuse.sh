#!/usr/bin/env bash
# Mistakes are reported, against the library as it is installed; and correct use is not.
# shellcheck source=tests/user.bash
. "$SRCDIR/tests/user.bash"

BAD_ACCESSES=(overrun overrun-in-buffer overrun-odd-size overrun-big overrun-after-shrinking
    use-after-sliding-up use-after-moving-out
    underrun use-after-rewind use-after-rewind-of-a-chunk use-after-reset
    overrun-by-memdup overrun-by-strdup-len realloc-after-rewind append-after-rewind)
AFTER_DESTROY=(use-after-destroy use-of-big-after-destroy)
MISUSE=$SRCDIR/tests/arena/misuse.c

# With no mistake made, the tool is silent and changes nothing. The program is not optimised, since
# valgrind reports each call site once.
decides_as_without() {
    [[ -f plain ]] || build plain "$CC" "$MISUSE"
    exits 0 "${watched[@]}" decisions
    matches "$out" KiB
    equal "$out" "$(./plain decisions)"
}

# each_is_followed_by REGEX MISTAKE...: in $err, where the program names each before it makes it.
each_is_followed_by() {
    local mistake
    for mistake in "${@:2}"; do
        matches "$err" "making ${mistake}[[:space:]=0-9]+$1"
    done
}

valgrind_reports() {
    build_for valgrind "$CC" "$MISUSE"
    decides_as_without
    exits 9 "${watched[@]}" "${BAD_ACCESSES[@]}" "${AFTER_DESTROY[@]}"
    each_is_followed_by "Invalid (read|write)" "${BAD_ACCESSES[@]}" "${AFTER_DESTROY[@]}"
    exits 0 valgrind -q --tool=dhat --dhat-out-file=dhat.out ./plain mark-in-order
    lacks "$err" "[Ww]arning"
}

msan_reports() {
    build_for memory clang "$MISUSE"
    decides_as_without
    local mistake
    for mistake in read-of-{new,reused,gained,copied}; do
        exits 9 "${watched[@]}" "$mistake"
        matches "$err" use-of-uninitialized-value
    done
}

asan_reports() {
    build_for address "$1" -fsanitize-recover=address "$MISUSE"
    ASAN_OPTIONS+=:detect_leaks=0
    decides_as_without
    ASAN_OPTIONS+=:halt_on_error=0:suppress_equal_pcs=0:print_legend=0
    exits 0 "${watched[@]}" "${BAD_ACCESSES[@]}" "${AFTER_DESTROY[@]}"
    each_is_followed_by "ERROR: AddressSanitizer: use-after-poison" "${BAD_ACCESSES[@]}"
    each_is_followed_by "ERROR: AddressSanitizer: heap-use-after-free" "${AFTER_DESTROY[@]}"
}

# stops MISTAKE MESSAGE
stops() {
    ulimit -c 0
    exits 134 ./misuse "$1"
    matches "$err" "smartcopy_arena_rewind: $2"
}

bad_marks_stop() {
    build misuse "$CC" "$@" "$MISUSE"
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

check "valgrind reports overruns and stale blocks, and its DHAT has nothing to warn of" valgrind_reports
check "gcc's ASan reports them" asan_reports gcc
check "clang's ASan reports them" asan_reports clang
check "MSan reports bytes that were never written" msan_reports
check "any build stops on a plainly wrong mark" bad_marks_stop
check "a checked build stops on a well hidden one too" checked_build_stops
