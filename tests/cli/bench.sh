#!/usr/bin/env bash
# smartcopy bench. One round is enough for the form of its results.
# shellcheck source=tests/tap.sh
. "$SRCDIR/tests/tap.sh"
# shellcheck source=tests/cli/report.sh
. "$SRCDIR/tests/cli/report.sh"

need_peers() {
    [[ -f peers.so ]] || $CC -O1 -shared -fPIC -o peers.so "$SRCDIR/tests/cli/bench_peer.c"
    "$SMARTCOPY" bench --routine peers.so:spy --size 1 --count 1 2>&1 |
        grep -E 'not supported|static' && skip "this build cannot load a library"
    true
}

race() {
    exits 0 "$SMARTCOPY" bench --rounds 1 "$@"
}

default_run() {
    race --json
    holds '[.tables[].name] == ["mix", "sizes", "distances", "read", "read_offsets"]'
    holds '[.tables[].rows[].results[]] | length > 100
        and all(.ns > 0 and .ns_q1 <= .ns and .ns <= .ns_q3 and .speedup > 0)'
    holds '.tables[2].rows | all(.label == (.dst_offset - .src_offset | tostring))'
    holds '.tables[1].rows[] | select(.size == 4096) | .results[0]
        | .routine == "smartcopy" and (.gb_per_s * .ns - 4096 | fabs) < 1'
    holds '.cpu.vendor and .libc.name and .kernel and .rounds == 1'
}
check "the default run covers mixes, sizes, distances and reads" default_run

quick_text() {
    race --quick
    matches "$out" 'smartcopy +libc.*typical in 8 KiB +[0-9.]+ +±[0-9]+% .*[0-9]x.*geomean'
    lacks "$out" $'\033|nan|inf'
    equal "$err" ''
    fits_100_columns
}
check "the text shows figures, spreads and speed-ups" quick_text

speedups() {
    race --size 16K --json
    # shellcheck disable=SC2016 # for jq
    holds '.tables[0].rows[0].results | .[0].ns as $first
        | all(.speedup * $first / .ns - 1 | fabs < 0.01)'
}
check "a speed-up is a column's time over the first column's" speedups

many_peers() {
    need_peers
    race --size 1K --size 2K --peer=./peers.so:spy{,,,,,,,}
    equal "$(grep -o peers.so:spy <<<"$out" | wc -l)" 8
    fits_100_columns
    refused 'at most 8' bench --peer=libc{,,,,,,,,}
}
check "many peers wrap into bands" many_peers

bad_peers() {
    need_peers
    refused 'peers.so:half does not copy' bench --peer peers.so:half
    refused 'peers.so:overrun writes outside' bench --peer peers.so:overrun
    refused 'peers.so:data (crashes|uses an instruction)' bench --peer peers.so:data
    refused 'byte 0 of 777 is wrong' bench --peer peers.so:wrong_at_777 --size 777
    refused 'byte 0 of 777 is wrong' bench --peer peers.so:wrong_at_777 --size 777 --ring 1M
    refused "cannot load 'peers.so:absent'" bench --peer peers.so:absent
    refused "cannot load './absent.so:copy'" bench --peer ./absent.so:copy
    refused 'LIB.so:SYMBOL' bench --peer peers.so:
    refused "no routine 'peers.so'" bench --peer peers.so
}
check "a peer that is wrong or missing is never timed" bad_peers

replay() {
    need_peers
    printf '\xef\xbb\xbf777 : 1\r\n' >one.csv
    printf '0:1\n' >empty.csv
    race --sizes one.csv --sizes empty.csv --peer peers.so:spy --json
    holds '[.tables[].rows[] | [.label, .size]] == [["one.csv in 8 KiB", 777],
        ["one.csv in 256 KiB", 777], ["empty.csv in 8 KiB", 0], ["empty.csv in 256 KiB", 0]]'
    matches "$err" '^calls [0-9]{6,} '
    printf '8:1\n\nlots\n' >bad.csv
    refused 'bad.csv: line 3' bench --sizes one.csv --sizes bad.csv
}
check "--sizes replays a histogram, and names the line of a bad one" replay

chain() {
    race --chain --json
    holds '[.tables[].rows[].label]
        == ["typical in 8 KiB", "typical in 256 KiB", "typical in a chain"]'
}
check "--chain adds a row to each mix" chain

working_set() {
    need_peers
    echo 777:1 >one.csv
    race --sizes one.csv --working-set 32M --peer peers.so:spy --json
    holds '[.tables[].rows[].label] == ["one.csv in 32 MiB"]'
    matches "$err" 'span 335[0-9]{5}$'
}
check "--working-set spreads a mix over that many bytes" working_set

rows_of_each_suite() {
    race grid move edge --json
    holds '[.tables[] | [.name, (.rows | length)]] == [["grid", 100], ["move", 48], ["edge", 5]]'
    holds 'all(.tables[].rows[]; [.results[].routine] == ["smartcopy", "libc"])'
    holds '.tables[1].rows[:2] | map([.size, .src_offset, .dst_offset]) == [[24, 0, 1], [24, 1, 0]]'
    race large --quick --json
    holds '.tables[0].rows | map([.size, .dst_offset]) == [[67108864, 0], [67108864, 16]]'
}
check "grid, move, edge and large have their rows" rows_of_each_suite

cold() {
    need_peers
    exits 0 "$SMARTCOPY" bench cold --size 777 --working-set 4M --peer peers.so:spy --json
    holds '.rounds == 9 and [.tables[].rows[].label]
        == ["777 B warm to cold", "777 B cold to cold", "777 B cold to warm"]'
    matches "$err" 'dst 0 span 419[0-9]{4}$'
}
check "cold copies to and from all of its working set" cold

cold_moves_on() {
    need_peers
    local once
    exits 0 "$SMARTCOPY" bench cold --memset --size 777 --working-set 64M --rounds 1 --peer peers.so:fill
    once=${err##* }
    exits 0 "$SMARTCOPY" bench cold --memset --size 777 --working-set 64M --rounds 2 --peer peers.so:fill
    lacks "$err" " $once\$"
}
check "cold takes other places in each round, so that short calls stay cold" cold_moves_on

overlap() {
    need_peers
    race grid --size 24 --peer peers.so:forward
    refused 'peers.so:forward does not copy between buffers that overlap' \
        bench move --peer peers.so:forward
}
check "move refuses a peer that cannot overlap" overlap

closing_line() {
    need_peers
    race --size 1 --size 100 --size 4K --peer peers.so:forward --peer stream --json
    # shellcheck disable=SC2016 # for jq
    holds 'def near($x): . / $x - 1 | fabs < 0.001;
        def agrees($leads): (.worst | near($leads | min))
            and (.geomean | near($leads | map(log) | add / length | exp));
        .tables[0] | .rows as $rows
        | [$rows[].results[1:] | map(select(.routine != "rep_movsb").speedup) | min] as $best
        | (.over_best_peer | agrees($best) and .worst_row == $rows[$best | index(min)].label)
        and (.over_each[0] | .routine == "libc" and agrees([$rows[].results[1].speedup]))'
    race edge
    matches "$out" $'\nOver the best peer: geomean [0-9.]+ worst [0-9.]+ \\([^\n]*\\)$'
}
check "a table closes with the geomean and the worst row over each row's best peer" closing_line

first() {
    need_peers
    race edge --first peers.so:forward --peer smartcopy --json
    holds '[.tables[0].rows[0].results[].routine] == ["peers.so:forward", "libc", "smartcopy"]'
}
check "--first takes smartcopy's place" first

fills() {
    need_peers
    race --memset --quick --json
    holds '.operation == "memset" and [.tables[].name] == ["mix", "sizes", "distances"]'
    race --memset grid cold edge --size 777 --working-set 1M --peer peers.so:fill \
        --peer "$(jq -r .kernel <<<"$out")" --json
    holds '[.tables[].rows | length] == [5, 1, 5] and all(.tables[].title; startswith("memset"))'
    holds 'all(.tables[].rows[].results; length == 4 and .[2].routine == "peers.so:fill")'
    exits 0 "$SMARTCOPY" bench --memset --routine peers.so:fill --size 777 --count 3 --dst-offset 5
    equal "$err" 'calls 3 src 0 dst 5 span 0'
}
check "--memset races fills, with peers and kernels" fills

wrong_fills() {
    need_peers
    refused 'peers.so:half_fill does not fill' bench --memset --peer peers.so:half_fill
    refused 'peers.so:forward crashes when it is called as memset' \
        bench --memset --peer peers.so:forward
    refused 'peers.so:fill does not copy' bench --peer peers.so:fill
    refused "no routine 'stream' on this CPU for memset" bench --memset --peer stream
    refused '--memset does not apply' bench grid move --memset
    refused '--chain does not apply to --memset' bench --memset --chain
}
check "a fill is never mistaken for a copy, nor a copy for a fill" wrong_fills

ring() {
    race --ring 4M --size 2K --json
    holds '[.tables[].name] == ["ring", "hot_set"]'
    holds '[.tables[].rows[0].results[:4] | map(.routine)] == [
        ["stream", "stream+fence", "smartcopy", "libc"], ["stream", "no copies", "smartcopy", "libc"]]'
    refused 'a ring of 1 KiB cannot take payloads of 2 KiB' bench --ring 1K
}
check "--ring races stream beside memcpy, for throughput and for a hot set" ring

one_routine() {
    need_peers
    exits 0 "$SMARTCOPY" bench --routine peers.so:spy --size 777 --count 1e3 --src-offset 5 \
        --dst-offset 0x10
    equal "$err" 'calls 1000 src 5 dst 16 span 0'
    matches "$out" '^peers.so:spy: 1000 x 777 B in .* GB/s$'
    # Slots are 832 bytes apart, and four fit.
    exits 0 "$SMARTCOPY" bench --routine peers.so:spy --size 777 --count 6 --ring 4K --dst-offset 3
    equal "$err" 'calls 6 src 0 dst 835 span 2496'
}
check "--routine makes exactly the calls that it is asked for" one_routine

every_routine() {
    need jq
    head -c 5000 /dev/zero >file
    local name
    for name in smartcopy LIBC stream $("$SMARTCOPY" info --json | jq -r '.kernels[]'); do
        exits 0 "$SMARTCOPY" bench --routine "$name" --size 4k --count 3 --json
        holds ".routine == \"${name,,}\" and .size == 4096 and .count == 3"
    done
    for name in read read_malloc read-file; do
        exits 0 "$SMARTCOPY" bench --routine $name --file file --count 3 --json
        holds ".routine == \"${name/-/_}\" and .size == 5000"
    done
}
check "every routine runs alone" every_routine

lone_read() {
    need strace
    strace -o /dev/null true || skip "strace may not trace here"
    head -c 5000 /dev/zero >file
    ASAN_OPTIONS=detect_leaks=0 strace -o calls -e trace=pread64 -e raw=pread64 \
        "$SMARTCOPY" bench --routine read --file file --dst-offset 16 --count 3
    equal "$(grep -cE ', 0x[0-9a-f]+010, 0x1388, 0\)' calls)" 3
}
check "--routine read reads to the offset that it is given" lone_read

old_cpu() {
    emulated Nehalem bench --size 4K --rounds 1 --peer sse2 --json
    holds '.kernel == "sse2" and .tables[0].rows[0].results[-1].routine == "sse2"'
    exits 2 qemu-x86_64 -cpu Nehalem "$SMARTCOPY" bench --routine avx2 --size 4K
    matches "$err" "no routine 'avx2' on this CPU"
}
check "an old CPU runs the race, and is refused a kernel that it lacks" old_cpu

chart() {
    need xmllint
    local name=$'<a>&\'\033\xff.csv'
    echo 64:1 >"$name"
    race mix distances --quick --sizes "$name" --svg chart.svg
    lacks "$out" $'\033'
    local text
    text=$(xmllint --xpath 'string(/*)' chart.svg)
    matches "$text" "libc.*<a>&'.*\.csv in 8 KiB.*GB/s.*distance.*2048"
    lacks "$(<chart.svg)" 'nan|inf'
}
check "the chart is well-formed and labelled, whatever a file is called" chart

failed_chart() {
    refused "cannot write 'absent/chart.svg': No such" bench --svg absent/chart.svg
    refused 'Is a directory' bench --svg .
    exits 2 "$SMARTCOPY" bench --size 1 --rounds 1 --svg /dev/full
    matches "$err" 'No space left'
    mkdir full
    echo old >full/chart.svg
    trap '' XFSZ
    ulimit -f 1
    exits 2 "$SMARTCOPY" bench --size 1 --rounds 1 --svg full/chart.svg
    equal "$(cat full/*)" old
}
check "a chart that cannot be written is an error, and spares the old one" failed_chart

wrong_calls() {
    exits 0 "$SMARTCOPY" bench --help
    matches "$out" '^usage: smartcopy bench'
    fits_100_columns
    refused "no suite 'fast'" bench fast
    refused "no suite 'fast'" bench -- mix fast
    refused '--size needs a value' bench --size
    refused "'4Q' is not a size" bench --size 4Q
    refused "'0' is not between" bench --size 0
    refused "over a third of this machine's memory" bench --size 1000T
    refused "over a third of this machine's memory" bench read --size 1000T
    refused "'102' is not between 1 and 101" bench --rounds 102
    refused "'1.5' is not a whole number" bench --rounds 1.5
    refused "'nan' is not a whole number" bench --rounds nan
    refused '--count does not apply' bench --count 5
    refused '--peer does not apply' bench read --peer libc
    refused '--svg does not apply' bench --routine libc --size 1 --svg unused.svg
    refused 'runs alone' bench mix --routine libc --size 1
    refused 'needs one --size' bench --routine libc
    refused 'needs --file' bench --routine read
    refused "cannot read 'absent'" bench --routine read --file absent
    refused 'not a regular file' bench --routine read_file --file /dev/zero
}
check "--help helps, and a wrong call is refused" wrong_calls
