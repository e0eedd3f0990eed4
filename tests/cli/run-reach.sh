#!/usr/bin/env bash
# smartcopy run: which fixes reach which programs. Where it can, a test checks the verdict
# against what the loader then does.
# shellcheck source=tests/tap.sh
source "$SRCDIR/tests/tap.sh"
# shellcheck source=tests/preload/preloads.sh
source "$SRCDIR/tests/preload/preloads.sh"

unset LD_PRELOAD GLIBC_TUNABLES
run=("$SMARTCOPY" run --memcpy --malloc --tunable --no-io)

cat >maps.c <<'END'
#include <fcntl.h>
#include <unistd.h>
int main(void)
{
    char text[4096];
    int fd = open("/proc/self/maps", O_RDONLY);
    for (ssize_t got; (got = read(fd, text, sizeof text)) > 0;)
        if (write(1, text, got) != got)
            return 1;
}
END

# build NAME COMPILER [ARG...]: a program that prints what is mapped into it.
build() {
    "${@:2}" maps.c -o "$1" || skip "'${*:2}' does not work here"
}

# verdict PROGRAM "MEMCPY MALLOC TUNABLE" [REASON]: --explain says so, and a run warns likewise.
verdict() {
    exits 0 "${run[@]}" --explain -- "$1"
    equal "$(awk '/^(memcpy|malloc|glibc) / { print $3 }' <<<"$out" | xargs)" "$2"
    equal "$err" ""
    matches "$out" "${3-.}"
    exits 0 "${run[@]}" --print-env -- "$1"
    if [[ $2 == *misses* ]]; then
        matches "$err" "warning: .* will miss: .*$3"
    else
        equal "$err" ""
    fi
}

loads_preloads() {
    exits 0 "${run[@]}" -- "$1"
    matches "$out" libsmartcopy-memcpy
}

runs_without_preloads() {
    exits 0 "${run[@]}" -- "$1"
    matches "$out" '\[stack\]'
    lacks "$out" libsmartcopy-
    matches "$err" "^smartcopy: warning: "
    equal "$(grep -cv '^smartcopy: warning: ' <<<"$err" || true)" 0
}

# shellcheck disable=SC2206 # CC may hold flags
cc=($CC)

dynamic() {
    build dynamic "${cc[@]}" "$@"
    verdict ./dynamic "reaches reaches reaches"
    loads_preloads ./dynamic
}

static() {
    build static "${cc[@]}" "$1"
    verdict ./static "misses misses reaches" "statically linked"
    runs_without_preloads ./static
}

musl() {
    need musl-gcc
    build musl musl-gcc "${@:2}"
    verdict ./musl "misses misses misses" "$1"
    runs_without_preloads ./musl
}

musl_child() {
    need musl-gcc
    build musl musl-gcc
    exits 0 "${run[@]}" -- sh -c './musl; true'
    matches "$out" '\[stack\]'
    equal "$err" ""
}

sanitized() {
    need gcc
    build sanitized gcc -fsanitize=address
    export ASAN_OPTIONS=detect_leaks=0
    ./sanitized >/dev/null || skip "AddressSanitizer does not work here"
    verdict ./sanitized "misses misses reaches" sanitizer
    runs_without_preloads ./sanitized
}

# own "VERDICTS" REASON SOURCE
own() {
    echo "$3" >own.c
    build own "${cc[@]}" -w -fno-builtin own.c
    verdict ./own "$1" "$2"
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
        PATH=$PWD:$PATH verdict $script "misses misses reaches" "/static is statically linked"
    done
    verdict ./bare "reaches reaches reaches" "/bin/sh \(the script's interpreter\)"
    exits 2 "${run[@]}" ./looped
}

# patched OFFSET BYTES "VERDICTS" REASON
patched() {
    build patched "${cc[@]}"
    printf %b "$2" | dd of=patched bs=1 seek="$1" conv=notrunc status=none
    verdict ./patched "$3" "$4"
}

# own_loader NAME SED_SCRIPT: builds ./own-glibc on a copy of the loader that poses as another.
own_loader() {
    LC_ALL=C sed "$2" /lib64/ld-linux-x86-64.so.2 >"$1"
    chmod +x "$1"
    build own-glibc "${cc[@]}" -Wl,--dynamic-linker="$PWD/$1"
}

glibc_without_the_tunable() {
    own_loader ld-2.31.so 's/x86_rep_movsb_threshold/x86_rep_movsb_THRESHOLD/; s/release version/RELEASE version/'
    verdict ./own-glibc "reaches reaches misses" "a glibc without this tunable"
    loads_preloads ./own-glibc
    build plain "${cc[@]}"
    exits 0 "${run[@]}" --explain ./ld-2.31.so --library-path /nowhere ./plain
    matches "$out" 'program +\./plain.*glibc 2\.31.*memcpy preload +reaches.*tunable +misses'
}

glibc_before_rep_movsb() {
    own_loader ld-2.17.so 's/release version/RELEASE version/'
    verdict ./own-glibc "reaches reaches unneeded"
}

prefault_needs_our_routines() {
    build plain "${cc[@]}"
    exits 0 "${run[@]}" --prefault --explain ./plain
    matches "$out" 'copy prefault +reaches.*read prefault +reaches'
    exits 0 "${run[@]}" --prefault --no-memcpy --explain ./plain
    matches "$out" 'copy prefault +misses +./plain has neither.*read prefault +reaches'
    build static "${cc[@]}" -static
    exits 0 "${run[@]}" --prefault --io --explain ./static
    matches "$out" 'io preload +misses.*copy prefault +misses.*read prefault +misses'
}

glibc_that_minds_a_malformed_tunable() {
    own_loader ld-linux-x86-64.so.2 's/release version 2\.[0-9][0-9]/release version 2.39/'
    GLIBC_TUNABLES=a=1:b=2 verdict ./own-glibc "reaches reaches reaches"
    local line
    for line in a a=1: a=b=c:d=1; do
        GLIBC_TUNABLES=$line verdict ./own-glibc "reaches reaches misses" malformed
    done
}

malloc_debugging() {
    build plain "${cc[@]}"
    MALLOC_CHECK_=3 verdict ./plain "reaches misses reaches" "malloc debugging"
}

truncated() {
    build whole "${cc[@]}"
    local size
    for size in 0 3 63 64 500; do
        head -c $size whole >part
        chmod +x part
        exits 0 "${run[@]}" --explain ./part
    done
}

names_stay_text() {
    build $'odd\e[31m\n' "${cc[@]}" -static
    verdict $'./odd\e[31m\n' "misses misses reaches" 'odd\\x1[bB]'
    lacks "$err" $'\e'
}

# privileged REASON COMMAND...: COMMAND gives ./privileged a privilege, which is root's already.
privileged() {
    ((EUID == 0)) || skip "only root can make a privileged program"
    need setpriv "$2"
    rm -f privileged
    build privileged "${cc[@]}"
    "${@:2}" privileged || skip "'${*:2}' does not work here"
    verdict ./privileged "reaches reaches reaches" "privilege +$1"
    loads_preloads ./privileged

    mkdir -p .libs
    cp "$SMARTCOPY" .
    cp "$MEMCPY_PRELOAD" "$MALLOC_PRELOAD" .libs
    chmod -R a+rX .
    run=(setpriv --reuid 65534 --regid 65534 --clear-groups ./smartcopy "${run[@]:1}")
    "${run[@]}" true || skip "another user cannot run programs here"
    if grep -q 'NoNewPrivs:.1' /proc/self/status || findmnt -no OPTIONS -T . | grep -q nosuid; then
        skip "privileges have no effect here"
    fi
    verdict ./privileged "misses misses misses" "$1"
    runs_without_preloads ./privileged
}

check_preloaded "every fix reaches a dynamic program" dynamic
check_preloaded "and one that is stripped and not position-independent" dynamic -s -no-pie
check_preloaded "only the tunable reaches a static program" static -static
check_preloaded "and a static-pie one" static -static-pie
check_preloaded "nothing reaches a musl program, which still runs" musl "built for musl"
check_preloaded "nor a static musl one" musl "statically linked" -static
check_preloaded "a child built for musl still runs" musl_child
check_preloaded "a sanitized program still runs" sanitized
check_preloaded "an allocator of its own is named" own "reaches misses reaches" \
    "allocator of its own \(malloc\)" 'void *malloc(unsigned long n) { return 0; }'
check_preloaded "also under a prefix" own "reaches misses reaches" \
    "allocator of its own \(_rjem_malloc\)" 'void _rjem_malloc(void) {}'
check_preloaded "a memcpy of its own is named" own "misses reaches reaches" \
    "memcpy of its own" 'void *memcpy(void *to) { return to; }'
check_preloaded "a Go program is named" own "misses misses reaches" \
    "written in Go" '__attribute__((section(".go.buildinfo"))) char info[] = "Go";'
check_preloaded "a script is judged by its interpreter" scripts
check_preloaded "a 32-bit program is named" patched 4 '\x01' "misses misses misses" "not a 64-bit"
check_preloaded "a program without sections is not vouched for" patched 60 '\x00\x00' \
    "misses misses reaches" "no section headers"
check_preloaded "a glibc of its own may lack the tunable" glibc_without_the_tunable
check_preloaded "or ignore it beside a malformed one" glibc_that_minds_a_malformed_tunable
check_preloaded "or be too old to need it" glibc_before_rep_movsb
check_preloaded "copies prefault only through our routines" prefault_needs_our_routines
check_preloaded "malloc debugging stops the malloc preload" malloc_debugging
check_preloaded "a truncated program is explained" truncated
check_preloaded "a program's name stays text" names_stay_text
check_preloaded "setuid stops every fix, for another user" privileged setuid chmod u+s
check_preloaded "so does setgid" privileged setgid chmod g+s
check_preloaded "so do file capabilities" privileged "file capabilities" setcap cap_net_bind_service+ep
