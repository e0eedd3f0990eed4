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

# Not optimised, since valgrind reports each call site once.
build_plain() {
    [[ -f plain ]] || build plain "$CC" "$ARENA_TESTS/misuse.c"
}

need_valgrind() {
    need valgrind
    need_glibc_library
    build_plain
    # valgrind 3.19, for one, gives up on clang's DWARF 5.
    valgrind -q --tool=none ./plain &>/dev/null || skip "this valgrind cannot run this build"
}

# decides_as_without COMMAND...
decides_as_without() {
    build_plain
    exits 0 "$@" decisions
    matches "$out" KiB
    equal "$out" "$(./plain decisions)"
}

valgrind_reports() {
    need_valgrind
    decides_as_without "${VALGRIND[@]}" ./plain
    local mistake mistakes=("${BAD_ACCESSES[@]}" "${AFTER_DESTROY[@]}" "${BAD_COPIES[@]}")
    exits 9 "${VALGRIND[@]}" ./plain "${mistakes[@]}"
    for mistake in "${mistakes[@]}"; do
        matches "$err" "making $mistake"$'\n'"==[0-9]+== Invalid (read|write)"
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
    build misuse "$1" -O1 -fsanitize="$2" "$ARENA_TESTS/misuse.c"
    decides_as_without ./misuse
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

dhat_has_nothing_to_warn_of() {
    need_valgrind
    exits 0 valgrind -q --tool=dhat --dhat-out-file=dhat.out ./plain mark-in-order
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
