#!/usr/bin/env bash
# smartcopy info
# shellcheck source=tests/tap.sh
. "$SRCDIR/tests/tap.sh"
# shellcheck source=tests/cli/report.sh
. "$SRCDIR/tests/cli/report.sh"

plain_lines() {
    exits 0 "$SMARTCOPY" info
    matches "$out" '^CPU .*Cliff .*C library .*exposed.*Available .*Kernel .*, because .*Tunables'
    lacks "$out" $'\033'
    equal "$err" ''
    fits_100_columns
}
check "a few plain lines say what was chosen and why" plain_lines

json_keys() {
    exits 0 "$SMARTCOPY" info --json
    holds '.cpu | (.vendor | type) == "string"
        and ([.family, .model, .l1d, .l2, .l3] | all(type == "number"))
        and ([.erms, .fsrm, .avx2, .avx512f, .rep_movsb_cliff] | all(type == "boolean"))'
    holds '(.libc | has("exposed")) and (.kernels - [.plan.kernel] != .kernels)'
}
check "the JSON has the promised keys" json_keys

# on CPU TUNABLES JQ_CONDITION [TEXT_REGEX]
on() {
    export SMARTCOPY_TUNABLES=$2
    emulated "$1" info --json
    holds "$3"
    [[ ${4-} ]] || return 0
    emulated "$1" info
    matches "$out" "$4"
}
check "Zen 3 has the cliff and gets no rep movsb" on EPYC-Milan '' '
    (.cpu | .vendor == "AuthenticAMD" and .family == 25 and .rep_movsb_cliff)
    and .kernels == ["sse2", "erms", "avx2"] and .plan.kernel == "avx2" and .plan.rep_movsb_min == null' \
    'Zen 3.*Cliff +yes.*rep movsb +never, because this CPU has the cliff.*Prefault +never'
check "Zen 2 has the cliff, which glibc avoids for want of ERMS" on EPYC-Rome '' '
    .cpu.rep_movsb_cliff and (.cpu.erms | not) and .plan.rep_movsb_min == null and .libc.exposed != true'
check "Haswell has no cliff, and no AVX2 unless the OS enables it" on Haswell,-xsave '' '
    (.cpu.rep_movsb_cliff or .cpu.avx2 | not) and .libc.exposed == false and .plan.rep_movsb_min > 0
    and .kernels == ["sse2", "erms"]'
check "tunables show in the plan, and each ignored one is named with its reason" \
    on EPYC-Milan kernel=sse2:rep_movsb_min=4K:rep_movsb_max=1M:kernel=avx512:speed=11 '
    (.plan | [.kernel, .rep_movsb_min, .rep_movsb_max] == ["sse2", 4096, 1048576])
    and .tunables.used == ["kernel", "rep_movsb_min", "rep_movsb_max"]
    and [.tunables.ignored[].item] == ["kernel=avx512", "speed=11"]' \
    'sse2, because SMARTCOPY_T.*4.00 KiB to 1.00 MiB, unless .* 1\.\.127.*Ignored +speed=11 \(there is no such'
check "each threshold shows, and one that no copy reaches is never" \
    on Haswell stream_min=never:prefault_min=1M:rep_stosb_min=4K:fill_stream_min=never '.plan
    | [.stream_min, .rep_movsb_max, .prefault_min, .rep_stosb_min, .fill_stream_min]
    == [null, null, 1048576, 4096, null]' \
    'movsb +from [0-9.]+ KiB.Loop.*never.Fills +rep stosb from 4.00 KiB, [a-z -]+ never.Prefault +from 1.00 MiB'

loader=/lib64/ld-linux-x86-64.so.2

need_loader_with_thresholds() {
    $loader --list-diagnostics 2>&1 | grep rep_movsb_stop_threshold ||
        skip "no glibc loader here reports its thresholds"
    grep -qw erms /proc/cpuinfo || skip "the loader runs on the real CPU, which has no ERMS"
    grep -q gnu_get_libc_version "$SMARTCOPY" || skip "this is not a glibc build"
}

glibc_tunables() {
    need_loader_with_thresholds
    GLIBC_TUNABLES=glibc.cpu.x86_rep_movsb_threshold=4096 emulated EPYC-Milan info --json
    holds '.libc.exposed and (.libc.reason | test("between 4 KiB and"))'
    GLIBC_TUNABLES=glibc.cpu.x86_rep_movsb_threshold=0x40000000 emulated EPYC-Milan info --json
    holds '.libc.exposed == false'
}
check "GLIBC_TUNABLES decides whether glibc is exposed" glibc_tunables

another_loader() {
    need_loader_with_thresholds
    emulated EPYC-Milan info --json
    holds '.libc.exposed != null'
    LC_ALL=C sed s/rep_movsb_stop_threshold/REP_MOVSB_STOP_THRESHOLD/ $loader >silent-loader
    chmod +x silent-loader
    exits 0 qemu-x86_64 -cpu EPYC-Milan ./silent-loader "$SMARTCOPY" info --json
    holds '.libc.exposed == null'
}
check "started through another loader, it asks that one" another_loader

outside_text() {
    export SMARTCOPY_TUNABLES=$'a"\033[2J\xff=1'
    exits 0 "$SMARTCOPY" info
    matches "$out" 'a"\\x1b\[2J\\xff=1'
    exits 0 "$SMARTCOPY" info --json
    holds '.tunables.ignored[0].item == "a\"\u001b[2J\ufffd=1"'
}
check "an ignored tunable stays text" outside_text

colour() {
    need script
    export SMARTCOPY TERM=xterm NO_COLOR=
    # shellcheck disable=SC2016 # for the shell that script starts
    local command='"$SMARTCOPY" info'
    matches "$(script -qec "$command" /dev/null)" $'\033\\[1mCPU'
    matches "$(NO_COLOR=1 script -qec "$command" /dev/null)" '^CPU'
    matches "$(TERM=dumb script -qec "$command" /dev/null)" '^CPU'
}
check "a terminal gets colour, unless NO_COLOR is set or it is dumb" colour
