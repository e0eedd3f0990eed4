#!/usr/bin/env bash
# Which instructions the shared library runs, on this CPU and on others, through the real resolver.
# shellcheck source=tests/user.bash
. "$SRCDIR/tests/user.bash"

# trace CPU ROUTINE SIZES DISTANCES: CPU is a qemu model, or "host". Leaves the lines in $out.
trace() {
    need_x86_64
    [[ -x tracer ]] || build tracer "$CC" -O1 -D_GNU_SOURCE -I"$SRCDIR" "$SRCDIR"/tests/copy/trace{,r}.c
    if [[ $1 == host ]]; then
        exits 0 ./tracer "${@:2}"
    else
        need_qemu
        exits 0 qemu-x86_64 -cpu "$1" ./tracer "${@:2}"
    fi
    matches "$out" ' B, d='
}

zen3_never_runs_rep_movsb() {
    local copies
    for copies in '2113 0-33' '64,2112,16384 0-1' '65536 2053'; do
        trace EPYC-Milan smartcopy "${copies% *}" "${copies#* }"
        lacks "$out" rep_movsb
        matches "$out" vex
    done
}

# The control: a blind tracer would pass every test that expects no rep movsb.
sees_rep_movsb() {
    trace "$1" smartcopy 65536 "$2"
    matches "$out" rep_movsb
}

allowed_but_never_in_the_window() {
    export SMARTCOPY_TUNABLES=$1
    trace EPYC-Milan smartcopy 2113 1-31
    lacks "$out" rep_movsb
    trace EPYC-Milan mempcpy 2113 127
    lacks "$out" rep_movsb
    sees_rep_movsb EPYC-Milan 0
    sees_rep_movsb EPYC-Milan 128
}

keeps_to_sse2() {
    trace "$1" smartcopy 1,20,100,200,3000 0
    lacks "$out" vex
}

# forced KERNEL FLAG WANTED UNWANTED: with each kind of binding, at sizes that take whole vectors.
forced() {
    grep -qw "$2" /proc/cpuinfo || skip "this CPU has no $2"
    local now routine
    for now in '' 1; do
        for routine in smartcopy mempcpy; do
            LD_BIND_NOW=$now SMARTCOPY_TUNABLES=kernel=$1 trace host $routine 65,100,200,256 0
            equal "$(grep -cE "$3" <<<"$out")" 8
            lacks "$out" "$4"
        done
    done
}

# One that straddles a 64-byte line takes 20 ns longer on Ice Lake. Two bytes at an even address
# cannot, wherever a linker puts them. gcc is told to make none of its own; clang cannot be.
no_rep_can_straddle_a_line() {
    need_x86_64
    need objdump
    local functions='<smartcopy_(rep_|.*_(copy|fill)_long)'
    ! grep -q '^NO_COMPILED_REP = -' "$BUILDDIR/Makefile" || functions=.
    shopt -s nullglob
    objdump -d "$LIBS"/libsmartcopy*.{a,so} |
        awk -v wanted="$functions" '/>:$/ { name = $2 } /\trep (movs|stos)/ && name ~ wanted' >reps
    matches "$(<reps)" 'rep movsb.*rep stos'
    equal "$(grep -vP '[02468ace]:\tf3 a[4a] +\t' reps || true)" ''
}

check "no rep can straddle a line of code" no_rep_can_straddle_a_line
check "Zen 3 never runs rep movsb" zen3_never_runs_rep_movsb
check "Haswell runs rep movsb at 64 KiB" sees_rep_movsb Haswell 1
for tunables in rep_movsb_min=2K kernel=erms rep_movsb_min=0:slow_distance_min=9:slow_distance_max=0; do
    check "Zen 3 with $tunables runs rep movsb, but never at d = 1..127" \
        allowed_but_never_in_the_window $tunables
done
check "Nehalem gets SSE2" keeps_to_sse2 Nehalem
check "AVX2 that the OS has not enabled is not used" keeps_to_sse2 Haswell,-xsave
check "kernel=sse2 takes effect" forced sse2 sse2 ':$' vex
check "kernel=avx2 takes effect" forced avx2 avx2 ' vex' evex
check "kernel=evex takes effect" forced evex avx512bw ' evex' zmm
check "kernel=avx512 takes effect" forced avx512 avx512bw ' zmm' rep_movsb
