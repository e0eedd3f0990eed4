#!/usr/bin/env bash
# smartcopy run: what it puts in the environment. reach.sh has its verdicts.
# shellcheck source=tests/preload/preloads.sh
source "$SRCDIR/tests/preload/preloads.sh"
# shellcheck source=tests/cli/report.sh
source "$SRCDIR/tests/cli/report.sh"

unset LD_PRELOAD LD_LIBRARY_PATH GLIBC_TUNABLES SMARTCOPY_TUNABLES
folder=$(realpath "$LIBS")
[[ ! -e /lib/ld-linux.so.2 ]] || folder+=/\$PLATFORM
memcpy=$folder/libsmartcopy-memcpy.so io=$folder/libsmartcopy-io.so
prefault=$folder/libsmartcopy-prefault.so
tunable=glibc.cpu.x86_rep_movsb_threshold=0x40000000
all=(--memcpy --tunable --no-io)
# shellcheck disable=SC2016 # for the inner shell
show=(sh -c 'echo "${LD_PRELOAD-unset} ${GLIBC_TUNABLES-unset}"')

# gives ENVIRONMENT COMMAND...: COMMAND lacks only the program to run.
gives() {
    exits 0 "${@:2}" -- "${show[@]}"
    equal "$out" "$1"
    lacks "$err" smartcopy:
}

test_one_build_chooses_by_the_cpu() {
    need_qemu
    local zen3=(qemu-x86_64 -cpu EPYC-Milan "$SMARTCOPY" run)
    local zen2=(qemu-x86_64 -cpu EPYC-Rome "$SMARTCOPY" run)
    local zen1=(qemu-x86_64 -cpu EPYC "$SMARTCOPY" run)
    local intel=(qemu-x86_64 -cpu Haswell "$SMARTCOPY" run)
    gives "$io:$memcpy $tunable" "${zen3[@]}"
    gives "$io:$memcpy $tunable" "${zen3[@]}" --only-if-affected
    gives "$memcpy $tunable" "${zen2[@]}" --only-if-affected
    gives "$memcpy unset" "${zen1[@]}"
    gives "$memcpy unset" "${intel[@]}"
    gives "unset unset" "${intel[@]}" --only-if-affected "${all[@]}"
    gives "$io:$memcpy $tunable" "${intel[@]}" --io --tunable
    gives "$memcpy unset" "${zen3[@]}" --no-io --no-tunable
}

test_flags_force_each_fix_and_the_last_wins() {
    gives "unset $tunable" "$SMARTCOPY" run "${all[@]}" --no-memcpy
    gives "$memcpy unset" "$SMARTCOPY" run "${all[@]}" --no-tunable --huge-heap --no-huge-heap
    gives "$prefault:$io:$memcpy $tunable" "$SMARTCOPY" run --prefault "${all[@]}" --io
}

test_the_users_preloads_come_first_and_their_tunables_stay() {
    gives "libm.so.6 libdl.so.2:$memcpy $tunable:glibc.malloc.arena_max=1" \
        env LD_PRELOAD='libm.so.6 libdl.so.2' GLIBC_TUNABLES=glibc.malloc.arena_max=1 \
        "$SMARTCOPY" run "${all[@]}"
}

test_the_users_threshold_stays_with_a_warning() {
    local theirs=glibc.cpu.x86_rep_movsb_threshold=4096
    exits 0 env GLIBC_TUNABLES=$theirs "$SMARTCOPY" run --tunable printenv GLIBC_TUNABLES
    equal "$out" $theirs
    matches "$err" "warning: the glibc tunable will miss: .*$theirs"
}

test_a_nested_run_adds_nothing_twice_and_can_turn_a_fix_off() {
    local outer=(env LD_PRELOAD=libm.so.6 "$SMARTCOPY" run "${all[@]}" "$SMARTCOPY" run "${all[@]}")
    gives "libm.so.6:$memcpy $tunable" "${outer[@]}"
    gives "libm.so.6 unset" "${outer[@]}" --no-memcpy --no-tunable
    outer=("$SMARTCOPY" run --prefault --no-io "$SMARTCOPY" run --io --no-tunable)
    gives "$prefault:$io:$memcpy unset" "${outer[@]}"
    gives "$io:$memcpy unset" "${outer[@]}" --no-prefault
    exits 0 "${outer[@]}" --explain
    matches "$out" 'read prefault +on +the environment has it already'
}

# heap_has "NAME..." VARIABLE=VALUE [OPTION...]: the settings of malloc that --huge-heap leaves.
heap_has() {
    exits 0 env "$2" "$SMARTCOPY" run --no-tunable --huge-heap "${@:3}" env
    equal "$(sed -n 's/^GLIBC_TUNABLES=//p' <<<"$out" | tr : '\n' |
        sed -E 's/glibc.malloc.//; s/=0x.*//' | sort | xargs)" "$1"
}

test_huge_heap_yields_to_the_user() {
    local ours="hugetlb=1 mmap_threshold top_pad trim_threshold" inner=("$SMARTCOPY" run --no-tunable)
    heap_has "$ours" A=1 "${inner[@]}" --huge-heap
    heap_has "" A=1 "${inner[@]}" --no-huge-heap
    heap_has "${ours/top_pad/top_pad=9}" GLIBC_TUNABLES=glibc.malloc.top_pad=9
    heap_has top_pad=9 GLIBC_TUNABLES=glibc.malloc.top_pad=9 "${inner[@]}" --no-huge-heap
    heap_has "${ours/top_pad /}" MALLOC_TOP_PAD_=9
    heap_has "${ours/=1/}" GLIBC_TUNABLES=glibc.malloc.hugetlb=0x1
    lacks "$err" stays
    heap_has hugetlb=0 GLIBC_TUNABLES=glibc.malloc.hugetlb=0
    matches "$err" "huge heap will miss: .*hugetlb=0, which stays"
    exits 0 "$SMARTCOPY" run --huge-heap --print-env=plain
    matches "$out" 'GLIBC_TUNABLES=[^ ]*glibc.malloc.hugetlb=1'
}

# The warning is of a prefault_min that stays. SIGPIPE, SIGXFSZ or a wait would stop the program.
test_a_warning_that_cannot_be_written_stops_nothing() {
    local warns=(env SMARTCOPY_TUNABLES=prefault_min=never timeout 60 "$SMARTCOPY" run --prefault
        grep '^Sig[BI]' /proc/self/status)
    local bare
    bare=$(timeout 60 "${warns[@]: -3}")
    equal "$("${warns[@]}" 2>warning)" "$bare"
    matches "$(<warning)" "will miss"
    equal "$("${warns[@]}" 2>&-)" "$bare"
    equal "$("${warns[@]}" 2>/dev/full)" "$bare"
    equal "$(ulimit -f 0 && "${warns[@]}" 2>warning)" "$bare"
    mkfifo pipe
    # shellcheck disable=SC2094 # both ends are meant
    exec 7<>pipe 8>pipe
    dd if=/dev/zero of=pipe bs=4096 oflag=nonblock 2>/dev/null || true
    equal "$("${warns[@]}" 2>&8)" "$bare"
    dd of=/dev/null if=pipe bs=4096 iflag=nonblock 2>/dev/null || true
    exec 7<&-
    equal "$("${warns[@]}" 2>&8)" "$bare"
}

# tunables_become BEFORE AFTER OPTION...: AFTER is a regular expression.
tunables_become() {
    exits 0 env SMARTCOPY_TUNABLES="$1" "$SMARTCOPY" run "${@:3}" env
    matches "$(sed -n 's/^SMARTCOPY_TUNABLES=//p' <<<"$out")" "^$2\$"
}

test_prefault_keeps_the_users_tunables() {
    local ours='prefault_min=[0-9]+' inner=("$SMARTCOPY" run)
    tunables_become '' "$ours" --prefault
    tunables_become stream_min=8M "$ours:stream_min=8M" --prefault "${inner[@]}" --prefault
    tunables_become stream_min=8M stream_min=8M --prefault "${inner[@]}" --no-prefault
    tunables_become prefault_min=4M prefault_min=4M --prefault "${inner[@]}" --no-prefault
    tunables_become cpu=Other-1-2:kernel=sse2 "$ours:cpu=Other-1-2:kernel=sse2" --prefault
    equal "$err" ""
    local long
    printf -v long 'kernel=sse2%4080s' ''
    tunables_become "$long" "$long" --prefault
    matches "$err" "copy prefault will miss: .* too long"
    tunables_become prefault_min=never prefault_min=never --prefault
    matches "$err" "copy prefault and the read prefault will miss: .*never, which stays"
}

test_the_program_gets_our_process_arguments_files_and_signals() {
    exits 7 "$SMARTCOPY" run sh -c 'exit 7'
    exits 0 "$SMARTCOPY" run printf '[%s]' --help '' 'a b'
    equal "$out" '[--help][][a b]'
    equal "$(echo in | "$SMARTCOPY" run cat)" in
    equal "$("$SMARTCOPY" run ls /proc/self/fd)" "$(env ls /proc/self/fd)"
    equal "$("$SMARTCOPY" run grep '^Sig[BI]' /proc/self/status)" \
        "$(env grep '^Sig[BI]' /proc/self/status)"
    "$SMARTCOPY" run sh -c 'echo $$' >pid &
    wait $!
    equal "$(<pid)" $!
}

test_a_wrong_call_exits_2_and_names_the_cause() {
    touch plain
    refused "no program to run" run
    refused "no program to run" run --only-if-affected --
    refused "unknown .* option '--fast'" run --fast true
    refused "'yaml' is neither" run --print-env=yaml
    refused "needs an equals sign: --print-env=plain" run --print-env plain
    refused "choose one" run --explain --print-env
    refused "cannot run 'no-such-program': No such file" run no-such-program
    refused "cannot run 'no-such-program': No such file" run --explain no-such-program
    refused "cannot run '': No such file" run ''
    refused "cannot run './plain': Permission denied" run ./plain
    refused "cannot run '/': Is a directory" run /
}

test_print_env_quotes_for_a_shell_and_runs_nothing() {
    local odd="a'b\$(touch injected)=1"
    exits 0 env GLIBC_TUNABLES="$odd" "$SMARTCOPY" run "${all[@]}" --print-env touch ran
    matches "$out" '# Right for this CPU only: '
    equal "$(eval "$out" && "${show[@]}")" "$memcpy $tunable:$odd"
    [[ ! -e injected && ! -e ran ]]
}

test_plain_env_quotes_only_where_it_must() {
    exits 0 "$SMARTCOPY" run "${all[@]}" --print-env=plain
    equal "$(grep -v '^#' <<<"$out")" "LD_PRELOAD=$(realpath "$MEMCPY_PRELOAD")"$'\n'"GLIBC_TUNABLES=$tunable"
    local odd=$'a\'"\\ `touch injected`$(touch injected)\n=1'
    exits 0 env GLIBC_TUNABLES="$odd" "$SMARTCOPY" run --tunable --print-env=plain
    equal "$(eval "$out" && echo "$GLIBC_TUNABLES")" "$tunable:$odd"
    [[ ! -e injected ]]
    exits 0 env GLIBC_TUNABLES=$tunable "$SMARTCOPY" run --no-tunable --print-env=PLAIN
    matches "$out" $'GLIBC_TUNABLES=\n'
}

test_json_has_fixes_and_variables() {
    need jq
    exits 0 "$SMARTCOPY" run "${all[@]}" --json sh
    equal "$(jq -r '[(.fixes | keys_unsorted[]), .fixes[].status, .environment[]] | join(" ")' <<<"$out")" \
        "memcpy tunable io prefault prefault_reads huge_heap reaches reaches off off off off $memcpy $tunable"
}

test_a_moved_prefix_works() {
    make -s -C "$BUILDDIR" install-exec DESTDIR="$PWD/moved" >/dev/null
    exits 0 "$(find moved -type f -name smartcopy)" run "${all[@]}" cat /proc/self/maps
    equal "$err" ""
    matches "$out" "/moved/[^ ]*/libsmartcopy-memcpy.so"
}

test_a_prefix_that_the_loader_cannot_be_given_is_warned_of() {
    copy_the_build a:b
    exits 0 "$copy" run --memcpy echo ran
    equal "$out" ran
    matches "$err" "memcpy preload will miss: the loader cannot be given the path"
}

test_a_preload_on_a_noexec_mount_is_left_out() {
    need unshare
    unshare -rm true || skip "a mount namespace cannot be made here"
    copy_the_build noexec
    # shellcheck disable=SC2016 # for the inner shell
    exits 0 unshare -rm sh -c 'mount --bind -o noexec "$0" "$0" && exec "$@"' noexec/.libs \
        "$copy" run "${show[@]}"
    matches "$out" '^unset '
    matches "$err" '^smartcopy: warning: the memcpy preload will miss: [^ ]+ is on a noexec mount'
}

test_a_missing_preload_is_warned_of() {
    cp "$SMARTCOPY" alone
    exits 0 ./alone run --memcpy "${show[@]}"
    [[ $out != */libsmartcopy-memcpy.so* ]] || skip "smartcopy is installed on this machine"
    matches "$err" "libsmartcopy-memcpy.so is not installed"
}

check_each_test with_preloads
