#!/usr/bin/env bash
# smartcopy bench. One round is enough for the form of its results.
# shellcheck source=tests/tap.sh
. "$SRCDIR/tests/tap.sh"
# shellcheck source=tests/cli/report.sh
. "$SRCDIR/tests/cli/report.sh"

$CC -O1 -shared -fPIC -o peers.so "$SRCDIR/tests/cli/peers.c"
printf '\xef\xbb\xbf777 : 1\r\n' >one.csv
printf '0:1\n' >empty.csv
printf '8:1\n\nlots\n' >bad.csv
printf '\xff\xfe8\0:\0001\0' >wide.csv
head -c 5000 /dev/zero >file

race() {
    exits 0 "$SMARTCOPY" bench --rounds 1 "$@"
}

# gives ARGUMENTS JQ_CONDITION [REGEX]: the last is for what the peer that spies says at exit.
gives() {
    # shellcheck disable=SC2086 # several words
    race $1 --json
    holds "def labels: [.tables[].rows[].label]; def names: [.tables[].name];
        def columns: [.tables[].rows[0].results | map(.routine)]; $2"
    matches "$err" "${3-^$}"
}

check "the default suites are mix, sizes, distances and read" gives --quick '
    names == ["mix", "sizes", "distances", "read"]
    and .cpu.vendor and .libc.name and .kernel and .rounds == 1 and .operation == "memcpy"
    and all(.tables[].rows[].results[]; .ns > 0 and .ns_q1 <= .ns and .ns <= .ns_q3)'
check "threads" gives 'threads --size 5M' '
    (labels | length) == 5 and columns == [["parallel", "one_thread", "libc"]]'
check "gather" gives 'gather --size 24' '
    labels[0] == "1 B to 24 B, from 256 KiB" and columns == [["gather", "memcpy", "overrun"]]'
check "distances" gives distances '
    .tables[0].rows | length == 16 and all(.label == (.dst_offset - .src_offset | tostring))'
check "read" gives 'read --size 4K' '
    names == ["read", "read_offsets"] and columns == [["read_file", "read_malloc"], ["io_place", "read"]]'
check "grid" gives 'grid --size 24 --peer peers.so:forward' '
    (labels | length) == 5 and columns == [["smartcopy", "libc", "peers.so:forward"]]'
check "move" gives 'move --size 24' '
    .tables[0].rows | length == 8 and (.[:2] | map([.src_offset, .dst_offset])) == [[0, 1], [1, 0]]'
check "large" gives 'large --quick' '
    .tables[0].rows | map([.size, .dst_offset]) == [[67108864, 0], [67108864, 16]]'
check "ring" gives '--ring 4M --size 2K' 'names == ["ring", "hot_set"] and (columns | map(.[:4])) == [
    ["stream", "stream+fence", "smartcopy", "libc"], ["stream", "no copies", "smartcopy", "libc"]]'
check "cold covers its working set" gives 'cold --size 777 --working-set 4M --peer peers.so:spy' '
    labels == ["777 B warm to cold", "777 B cold to cold", "777 B cold to warm"]' 'dst 0 span 419....$'

check "--sizes replays histograms" gives '--sizes one.csv --sizes empty.csv --peer peers.so:spy' '
    [.tables[].rows[] | [.label, .size]] == [["one.csv in 8 KiB", 777], ["one.csv in 256 KiB", 777],
        ["empty.csv in 8 KiB", 0], ["empty.csv in 256 KiB", 0]]' '^calls [0-9]{6,} '
check "--chain adds a row to each mix" gives --chain '
    labels == ["typical in 8 KiB", "typical in 256 KiB", "typical in a chain"]'
check "--working-set spreads a mix" gives '--sizes one.csv --working-set 32M --peer peers.so:spy' '
    labels == ["one.csv in 32 MiB"]' 'span 335.....$'
check "--first takes smartcopy's place" gives 'edge --first peers.so:forward --peer smartcopy' '
    columns == [["peers.so:forward", "libc", "smartcopy"]] and (labels | length) == 5'
check "--memset leaves out the reads" gives '--memset --quick' '
    .operation == "memset" and names == ["mix", "sizes", "distances"]'
check "--memset calls a peer as a fill" \
    gives '--memset grid cold edge --size 777 --working-set 1M --peer peers.so:fill' '
    [.tables[].rows | length] == [5, 1, 5] and all(.tables[].title; startswith("memset"))' ^calls

# shellcheck disable=SC2016 # for jq
check "speeds, speed-ups and the closing lines follow from the times" \
    gives '--size 1 --size 100 --size 4K --peer peers.so:forward --peer stream' '
    def near($x): . / $x - 1 | fabs < 0.001;
    def agrees($leads): (.worst | near($leads | min))
        and (.geomean | near($leads | map(log) | add / length | exp));
    .tables[0] | .rows as $rows
    | [$rows[].results[1:] | map(select(.routine != "rep_movsb").speedup) | min] as $best
    | all($rows[]; .size as $size | .results[0].ns as $first
        | all(.results[]; (.gb_per_s * .ns | near($size)) and (.ns / .speedup | near($first))))
    and (.over_best_peer | agrees($best) and .worst_row == $rows[$best | index(min)].label)
    and (.over_each[0] | .routine == "libc" and agrees([$rows[].results[1].speedup]))'

while IFS='|' read -r call cause; do
    read -ra words <<<"$call"
    check "never timed: ${words[*]}" refused "${cause# }" bench "${words[@]}"
done <<'END'
--peer peers.so:absent                  | cannot load 'peers.so:absent'
--peer peers.so:half                    | peers.so:half does not copy
--peer peers.so:fill                    | peers.so:fill does not copy
--peer peers.so:overrun                 | peers.so:overrun writes outside
--peer peers.so:data                    | peers.so:data (crashes|uses an instruction)
--peer peers.so:wrong_at_777 --size 777 | does not copy 777 B
--peer peers.so:wrong_at_777 --size 777 --ring 1M | does not copy 777 B
--peer peers.so:forward move            | does not copy .* between buffers that overlap
--peer peers.so:forward --memset        | crashes when it is called as memset
--peer peers.so:half_fill --memset      | peers.so:half_fill does not fill
gather --size 1M                        | pieces of at most 64 KiB
--sizes wide.csv                        | UTF-16
--sizes one.csv --sizes bad.csv         | bad.csv: line 3
END

cold_moves_on() {
    race cold --memset --size 777 --working-set 1M --peer peers.so:fill
    local once=${err##* }
    race cold --memset --size 777 --working-set 1M --peer peers.so:fill --rounds 50
    ((${err##* } > once))
}
check "cold takes other places in each round, so that short calls stay cold" cold_moves_on

# alone ARGUMENTS CALLS: what the peer that spies saw.
alone() {
    # shellcheck disable=SC2086 # several words
    exits 0 "$SMARTCOPY" bench --size 777 --routine $1
    equal "$err" "$2"
    matches "$out" '^peers.so:[a-z]+: [0-9]+ x 777 B in .* GB/s$'
}
check "--routine makes exactly the calls that it is asked for" \
    alone 'peers.so:spy --count 1e3 --src-offset 5 --dst-offset 0x10' 'calls 1000 src 5 dst 16 span 0'
check "--routine fills" alone 'peers.so:fill --memset --count 3 --dst-offset 5' 'calls 3 src 0 dst 5 span 0'
check "--routine goes round a ring, whose slots are 832 bytes apart" \
    alone 'peers.so:spy --count 6 --ring 4K --dst-offset 3' 'calls 6 src 0 dst 835 span 2496'

every_routine() {
    need jq
    local name kernels
    kernels=$("$SMARTCOPY" info --json | jq -r '.kernels[]')
    for name in smartcopy LIBC stream $kernels; do
        exits 0 "$SMARTCOPY" bench --routine "$name" --size 4k --count 3 --json
        holds ".routine == \"${name,,}\" and .size == 4096 and .count == 3"
    done
    for name in read read_malloc read-file; do
        exits 0 "$SMARTCOPY" bench --routine $name --file file --count 3 --json
        holds ".routine == \"${name/-/_}\" and .size == 5000"
    done
    race --memset --size 4k --peer "${kernels##*$'\n'}"
}
check "every routine runs alone, and a kernel fills too" every_routine

lone_read() {
    need strace
    strace -o /dev/null true || skip "strace may not trace here"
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

text_and_chart() {
    local name=$'<a>&\'\033\xff.csv'
    echo 64:1 >"$name"
    race mix distances --quick --sizes "$name" --svg chart.svg
    matches "$out" 'smartcopy +libc.*csv in 8 KiB +[0-9.]+ +±[0-9]+% .*[0-9]x.*geomean'
    matches "$out" $'\nOver the best peer: geomean [0-9.]+ worst [0-9.]+ \\([^\n]*\\)$'
    lacks "$out$(<chart.svg)" $'\033|nan|inf'
    fits_100_columns
    need xmllint
    matches "$(xmllint --xpath 'string(/*)' chart.svg)" "<a>&'.*csv in 8 KiB.*libc.*GB/s.*distance.*2048"
}
check "the text and the chart are labelled, whatever a file is called" text_and_chart

failed_chart() {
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

replaced_chart() {
    echo old >kept.svg
    chmod 640 kept.svg
    exec {reader}<kept.svg
    race --size 1 --svg kept.svg
    equal "$(cat <&"$reader") $(stat -c %a kept.svg)" 'old 640'
    matches "$(<kept.svg)" '</svg>'
}
check "a new chart takes the old one's place and mode, and never its blocks" replaced_chart

one_test_file() {
    ulimit -n 12
    race read --size 4K
}
check "the twelve rows of read_offsets share one test file" one_test_file
