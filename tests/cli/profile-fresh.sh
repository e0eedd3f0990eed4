#!/usr/bin/env bash
# `smartcopy profile` counts what goes into fresh memory, and says when --prefault would pay.
# shellcheck source=tests/cli/profiled/common.bash
source "$SRCDIR/tests/cli/profiled/common.bash"

MIB=$((1 << 20))
settings=/sys/kernel/mm/transparent_hugepage

# advises true|false WHY_NOT SIZE PIECE PASSES HUGE
advises() {
    profiles 0 -- ./workload fill "${@:3}"
    why_not=$(jq -r .prefault.why_not report.json)
    if [[ $why_not == 'it needs Linux'* ]]; then
        ! grep -q '\[madvise]' $settings/enabled || [[ $(uname -r) =~ ^([1-5]|6\.0)\. ]] ||
            fail "$why_not"
        skip "huge pages are not in madvise mode here, or Linux is older than 6.1"
    fi
    reports .prefault.suggested "$1"
    matches "$why_not" "$2"
}

each_writer_counts_the_absent_pages_that_it_fills() {
    profiles 0 -- ./workload fresh_forms
    reports '.fresh | [.copy_bytes, .fill_bytes, .read_bytes, .bytes]' \
        "[$((MIB - 4096)),$((3 * MIB)),$((5 * MIB)),$((9 * MIB - 4096))]"
    exits 0 "$SMARTCOPY" profile -- ./workload fresh_forms
    matches "$out" 'fresh memory.* 9.00 MiB \(copies 1020 KiB, fills 3.00 MiB, file reads 5.00 MiB'
    lacks "$out" --prefault
}

prefault_is_suggested_for_large_calls_into_fresh_memory() {
    advises true null $((64 * MIB)) $((64 * MIB)) 1 0
    exits 0 "$SMARTCOPY" profile -- ./workload fill $((64 * MIB)) $((64 * MIB)) 1 0
    matches "$out" "try 'smartcopy run --prefault': 64.0 MiB"
}

prefault_is_not_suggested_for_warm_buffers() {
    advises false 'few page faults' $((4 * MIB)) $((4 * MIB)) 50 0
    reports .fresh.bytes $((4 * MIB))
    advises false 'small part of the running time' $((16 * MIB)) $((16 * MIB)) 1500 0
}

prefault_is_not_suggested_for_small_calls() {
    advises false 'few page faults' $((32 * MIB)) 65536 1 0
    reports .fresh.bytes $((32 * MIB))
}

prefault_is_not_suggested_to_a_program_that_has_huge_pages() {
    advises false 'few page faults' $((16 * MIB)) $((16 * MIB)) 1 1
    reports .fresh.bytes $((16 * MIB))
}

# refrains COMMAND_PREFIX...
refrains() {
    exits 0 "$@" "$SMARTCOPY" profile -- ./workload fill $((32 * MIB)) $((32 * MIB)) 1 0
    matches "$out" 'would not pay: .*madvise mode'
    lacks "$out" --prefault
}

prefault_is_not_suggested_where_the_process_has_huge_pages_turned_off() {
    refrains ./workload without_huge_pages
}

prefault_is_not_suggested_with_huge_pages_set_to_never_or_always() {
    mkdir posed
    unshare -rm mount --bind posed $settings 2>/dev/null || skip "no mount namespace here"
    for mode in 'always madvise [never]' '[always] madvise never'; do
        echo "$mode" >posed/enabled
        refrains unshare -rm sh -c "mount --bind posed $settings && exec \"\$@\"" -
    done
}

it each_writer_counts_the_absent_pages_that_it_fills
it prefault_is_suggested_for_large_calls_into_fresh_memory
it prefault_is_not_suggested_for_warm_buffers
it prefault_is_not_suggested_for_small_calls
it prefault_is_not_suggested_to_a_program_that_has_huge_pages
it prefault_is_not_suggested_where_the_process_has_huge_pages_turned_off
it prefault_is_not_suggested_with_huge_pages_set_to_never_or_always
