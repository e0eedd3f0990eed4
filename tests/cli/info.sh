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

zen3() {
    emulated EPYC-Milan info --json
    holds '.cpu | .vendor == "AuthenticAMD" and .family == 25 and .rep_movsb_cliff'
    holds '.plan | .kernel == "avx2" and .rep_movsb_min == null'
    holds '.kernels == ["sse2", "erms", "avx2"]'
    emulated EPYC-Milan info
    matches "$out" 'Zen 3.*Cliff +yes.*rep movsb +never, because this CPU has the cliff'
}
check "Zen 3 has the cliff and gets no rep movsb" zen3

zen2() {
    emulated EPYC-Rome info --json
    holds '.cpu.rep_movsb_cliff and (.cpu.erms | not) and .plan.rep_movsb_min == null'
    holds '.libc.exposed != true'
}
check "Zen 2 has the cliff, which glibc avoids for want of ERMS" zen2

intel() {
    emulated Haswell info --json
    holds '(.cpu.rep_movsb_cliff | not) and .libc.exposed == false and .plan.rep_movsb_min > 0'
    emulated Haswell,-xsave info --json
    holds '(.cpu.avx2 | not) and .kernels == ["sse2", "erms"]'
}
check "Haswell has no cliff, and no AVX2 unless the OS enables it" intel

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

tunables() {
    export SMARTCOPY_TUNABLES='kernel=sse2:rep_movsb_min=4K:rep_movsb_max=1M:kernel=avx512:speed=11'
    emulated EPYC-Milan info --json
    holds '.plan | .kernel == "sse2" and .rep_movsb_min == 4096 and .rep_movsb_max == 1048576'
    holds '.tunables.used == ["kernel", "rep_movsb_min", "rep_movsb_max"]'
    holds '[.tunables.ignored[].item] == ["kernel=avx512", "speed=11"]'
    emulated EPYC-Milan info
    matches "$out" 'sse2, because SMARTCOPY_TUNABLES.*from 4.00 KiB to 1.00 MiB, unless .* 1\.\.127'
    matches "$out" 'Ignored +kernel=avx512 \(this CPU cannot.*Ignored +speed=11 \(there is no such'
}
check "tunables show in the plan, and each ignored one is named with its reason" tunables

never() {
    SMARTCOPY_TUNABLES=stream_min=never emulated Haswell info
    lacks "$out" EiB
    matches "$out" 'moves, [^:]*non-temporal stores never.Fills'
    SMARTCOPY_TUNABLES=stream_min=never emulated Haswell info --json
    holds '.plan | .stream_min == null and .rep_movsb_max == null'
}
check "a threshold that no copy reaches is never" never

fills_and_prefault() {
    emulated Haswell info
    matches "$out" 'Prefault +never'
    export SMARTCOPY_TUNABLES=prefault_min=1M:rep_stosb_min=4K:fill_stream_min=never
    emulated Haswell info
    matches "$out" 'Fills +rep stosb from 4.00 KiB, non-temporal stores never.Prefault +from 1.00 MiB'
    emulated Haswell info --json
    holds '.plan | [.prefault_min, .rep_stosb_min, .fill_stream_min] == [1048576, 4096, null]'
}
check "the thresholds of fills and of prefaulting show" fills_and_prefault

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
