#!/usr/bin/env bash
# Which fixes reach which programs: what `run --explain` foresees, what `run` warns of, and what
# `status` then finds in the process, must all agree.
# shellcheck source=tests/cli/live.sh
source "$SRCDIR/tests/cli/live.sh"

fixes+=(--huge-heap) run+=(--huge-heap)
loader=/lib64/ld-linux-x86-64.so.2
heap=misses # unless both this glibc and this Linux give huge pages
if grep -qs glibc.malloc.hugetlb $loader && grep -qsvF '[never]' /sys/kernel/mm/transparent_hugepage/enabled; then
    heap=reaches
fi
all="reaches reaches reaches $heap" tunables="misses reaches misses $heap"
none="misses misses misses misses"

# foreseen "MEMCPY TUNABLE IO HUGE_HEAP" REASON COMMAND...
foreseen() {
    exits 0 "${run[@]}" --explain -- "${@:3}"
    equal "$(awk '/^(memcpy|glibc|io|huge) / { print $3 }' <<<"$out" | xargs)$err" "$1"
    matches "$out" "$2"
}

# agreed VERDICTS REASON COMMAND...
agreed() {
    foreseen "$@"
    start "${run[@]}" -- "${@:3}"
    local expected=${1//misses/off} status=0
    [[ $1 != *misses* ]] || status=1
    [[ $1 != *misses* || $(<warnings) == *"will miss"* ]] || fail "no warning"
    equal "$(grep -v '^smartcopy: warning: .* will miss: ' warnings || true)" ""
    exits $status "$SMARTCOPY" status "${fixes[@]}" "$pid"
    equal "$(awk -v pid="$pid" '$1 == pid { print $4, $5, $6, $9 }' <<<"$out")" \
        "$(sed -E 's/reaches|linked/on/g' <<<"$expected")"
}

# built VERDICTS REASON COMPILER [ARG...]
built() {
    need "$3"
    build program "${@:3}"
    agreed "$1" "$2" ./program
}

# with_source VERDICTS REASON SOURCE [ARG...]
with_source() {
    echo "$3" >own.c
    built "$1" "$2" "${cc[@]}" -fno-builtin own.c "${@:4}"
}

# with_dropin VERDICTS REASON SOURCE [ARG...]
with_dropin() {
    need pkg-config
    # shellcheck disable=SC2046 # a list of flags
    with_source "$@" -s -L"$LIBS" $(pkg-config --libs "$BUILDDIR/smartcopy-dropin.pc")
}

# with_preload VERDICTS FUNCTION
with_preload() {
    "${cc[@]}" -w -shared -fPIC -fno-builtin -xc - -o libtheirs.so <<<"void $2(void) {}"
    run=(env LD_PRELOAD="$PWD/libtheirs.so" "${run[@]}")
    built "$1" "libtheirs.so defines $2, and keeps" "${cc[@]}"
    matches "$out" "libtheirs.so defines $2, and keeps"
}

# on_glibc VERSION VERDICTS REASON
on_glibc() {
    compiler_for "$1"
    built "$2" "$3" "${compiler[@]}"
}

by_the_loader() {
    build program "${cc[@]}"
    agreed "$all" 'program +\./program' $loader --library-path /nowhere ./program
}

scripts() {
    build static "${cc[@]}" -static
    printf '#!%s\n' "$PWD/static" >direct
    printf '#! /usr/bin/env -S A=1 static\n' >through-env
    printf '#!%s\n' "$PWD/direct" >chained
    printf '#!%s\n' "$PWD/looped" >looped
    printf 'echo no first line\n' >bare
    chmod +x direct through-env chained looped bare
    local script
    for script in direct through-env chained; do
        PATH=$PWD:$PATH foreseen "$tunables" "/static is statically linked" $script
    done
    foreseen "$all" "/bin/sh \(the script's interpreter\)" ./bare
    exits 2 "${run[@]}" ./looped
}

# patched VERDICTS REASON OFFSET BYTES
patched() {
    cp /bin/true patched
    printf %b "$4" | dd of=patched bs=1 seek="$3" conv=notrunc status=none
    foreseen "$1" "$2" ./patched
}

truncated() {
    local size
    for size in 0 3 63 64 500; do
        head -c $size /bin/true >$'odd\e[31m'
        chmod +x $'odd\e[31m'
        exits 0 "${run[@]}" --explain $'./odd\e[31m'
        lacks "$out" $'\e'
    done
}

# posing_loader NAME SED_SCRIPT: builds ./program on a copy of the loader that poses as another.
posing_loader() {
    LC_ALL=C sed "$2" $loader >"$1"
    chmod +x "$1"
    build program "${cc[@]}" -Wl,--dynamic-linker="$PWD/$1"
}

glibc_without_the_tunable() {
    posing_loader ld-2.31.so 's/movsb_threshold/movsb_THRESHOLD/; s/release version/RELEASE version/'
    agreed "reaches misses reaches $heap" "glibc 2.31.*a glibc without this tunable" ./program
}

glibc_that_minds_a_malformed_tunable() {
    posing_loader ld-linux-x86-64.so.2 's/release version 2\.[0-9][0-9]/release version 2.39/'
    GLIBC_TUNABLES=a=1:b=2 foreseen "$all" . ./program
    local line
    for line in a a=1: a=b=c:d=1; do
        GLIBC_TUNABLES=$line foreseen "reaches misses reaches misses" malformed ./program
    done
}

prefault_needs_our_routines() {
    exits 0 "${run[@]}" --prefault --explain true
    matches "$out" 'copy prefault +reaches.*read prefault +reaches'
    exits 0 "${run[@]}" --prefault --no-memcpy --explain true
    matches "$out" 'copy prefault +misses +the memcpy preload is off.*read prefault +reaches'
}

# privileged REASON COMMAND...: COMMAND gives ./program a privilege, which is root's already.
privileged() {
    need_another_user
    need "$2"
    rm -f program
    build program "${cc[@]}"
    "${@:2}" program || skip "'${*:2}' does not work here"
    foreseen "$all" "privilege +$1" ./program
    if grep -q 'NoNewPrivs:.1' /proc/self/status || findmnt -no OPTIONS -T . | grep -q nosuid; then
        skip "privileges have no effect here"
    fi
    copy_the_build .
    run=("${as_nobody[@]}" "$copy" "${run[@]:1}")
    agreed "$none" "$1" ./program
}

pinned='__asm__(".symver memcpy, memcpy@GLIBC_2.2.5"); void *memcpy();
    void *copy(void *to, void *from) { return memcpy(to, from, 9); }'

check_preloaded "a dynamic program" built "$all" . "${cc[@]}"
check_preloaded "stripped, and not position-independent" built "$all" . "${cc[@]}" -s -no-pie
check_preloaded "started by its loader" by_the_loader
check_preloaded "static" built "$tunables" "statically linked" "${cc[@]}" -s -static
check_preloaded "static-pie" built "$tunables" "statically linked" "${cc[@]}" -static-pie
check_preloaded "musl" built "$none" "built for musl" musl-gcc
check_preloaded "static musl" built "$none" "statically linked" musl-gcc -static
check_preloaded "ASan" built "misses reaches misses misses" sanitizer gcc -fsanitize=address
check_preloaded "with an allocator of its own" with_source "reaches reaches reaches misses" \
    "allocator of its own \(_rjem_malloc\)" 'void _rjem_malloc(void) {}'
check_preloaded "with a memmove of its own" with_source "misses reaches reaches $heap" \
    "memmove of its own" 'void memmove(void) {}'
check_preloaded "in Go" with_source "misses reaches misses misses" "written in Go" \
    '__attribute__((section(".go.buildinfo"))) char info[] = "Go";'
check_preloaded "with the drop-in" with_dropin "linked reaches reaches $heap" "drop-in +linked" ""
check_preloaded "static, with the drop-in" with_dropin "linked reaches misses $heap" . "" -static
check_preloaded "with the drop-in, but a pinned memcpy" with_dropin "$all" "drop-in +bypassed" "$pinned"
check_preloaded "with the user's mempcpy" with_preload "misses reaches reaches $heap" mempcpy
check_preloaded "with the user's pread64" with_preload "reaches reaches misses $heap" pread64
check_preloaded "on glibc 2.17" on_glibc 2.17 "reaches unneeded reaches misses" "new in 2.35"
check_preloaded "on 2.28, with the tunable backported" on_glibc 2.28 "reaches reaches reaches misses" .
check_preloaded "on a glibc without the tunable" glibc_without_the_tunable
check_preloaded "on one that minds a malformed tunable" glibc_that_minds_a_malformed_tunable
check_preloaded "setuid, for another user" privileged setuid chmod u+s
check_preloaded "setgid" privileged setgid chmod g+s
check_preloaded "with file capabilities" privileged "file capabilities" setcap cap_net_bind_service+ep
check_preloaded "a script is judged by its interpreter" scripts
check_preloaded "a 32-bit program is named" patched "$none" "not a 64-bit" 4 '\x01'
check_preloaded "one without sections is not vouched for" patched "$tunables" "no section" 60 '\x00\x00'
check_preloaded "a truncated one is explained, and its name stays text" truncated
check_preloaded "copies prefault only through our routines" prefault_needs_our_routines
