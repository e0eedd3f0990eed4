#!/usr/bin/env bash
# The command line: help, and calls that are wrong before anything is measured.
# shellcheck source=tests/tap.sh
. "$SRCDIR/tests/tap.sh"
# shellcheck source=tests/cli/report.sh
. "$SRCDIR/tests/cli/report.sh"

helps() {
    local option manual
    exits 0 "$SMARTCOPY" help "$1"
    matches "$out" "^usage: smartcopy $1"
    fits_100_columns
    manual=$(awk -v name="$1" '/^\.S[sh] / { inside = $2 == name } inside' "$SRCDIR/man/smartcopy.1")
    [[ $1 != status ]] || return 0 # it takes the options of run
    while read -r option; do
        matches "$manual" "(Fl|,) -${option}[^a-z-]"
    done < <(sed -nE '/^  --json/d; s/^  --(\[no-\])?([a-z-]+).*/\2/p' <<<"$out")
}

commands=$("$SMARTCOPY" --help | awk '/^  [a-z]/ { print $1 }')
check "--help lists eight commands" equal "$(wc -l <<<"$commands")" 8
for command in $commands; do
    check "$command has help, and its options are in the manual" helps "$command"
done
suites_are_in_the_manual() {
    local suite
    for suite in $("$SMARTCOPY" bench --help | awk '/^  [a-z]/ { print $1 }'); do
        grep -qx ".It Cm $suite" "$SRCDIR/man/smartcopy.1" || fail "no $suite"
    done
    [[ $suite ]]
}
check "each suite of bench is in the manual" suites_are_in_the_manual
check "--version" matches "$("$SMARTCOPY" --version)" '^smartcopy [0-9.]+$'

lost_output() {
    exits 2 bash -c '"$@" >/dev/full' - "$SMARTCOPY" info
    matches "$err" 'No space left'
}
check "a result that cannot be written is a failure" lost_output

while IFS='|' read -r call cause; do
    read -ra words <<<"$call"
    check "refused: ${words[*]}" refused "${cause# }" "${words[@]}"
done <<'END'
frobnicate                                | unknown command 'frobnicate'
--json                                    | unknown option '--json'
info --jason                              | option '--jason'
info --json=yes                           | --json takes no value
info json                                 | unexpected argument 'json'
check now                                 | unexpected argument 'now'
check --svg absent/map.svg                | cannot write 'absent/map.svg': No such
tune fast                                 | unexpected argument 'fast'
perf-stat ls                              | unexpected argument 'ls'
perf-stat --duration soon                 | 'soon' is not a duration
perf-stat --duration 0s                   | '0s' is not above 0
bench fast                                | no suite 'fast'
bench -- mix --quick                      | no suite '--quick'
bench --size                              | --size needs a value
bench --size 4Q                           | '4Q' is not a size
bench --size 0                            | '0' is not between
bench --size 1000T                        | over a third of this machine's memory
bench read --size 1000T                   | over a third of this machine's memory
bench --rounds 102                        | '102' is not between 1 and 101
bench --rounds 1.5                        | '1.5' is not a whole number
bench --rounds nan                        | 'nan' is not a whole number
bench --ring 1K                           | a ring of 1 KiB cannot take payloads of 2 KiB
bench --svg absent/chart.svg              | cannot write 'absent/chart.svg': No such
bench --svg .                             | Is a directory
bench --sizes absent                      | absent: No such file
bench --sizes .                           | Is a directory
bench --sizes /dev/zero                   | limit of 4 MiB
bench --count 5                           | --count does not apply
bench read --peer libc                    | --peer does not apply
bench grid move --memset                  | --memset does not apply to move
bench --memset --chain                    | --chain does not apply to --memset
bench --memset --peer stream              | no routine 'stream' on this CPU for memset
bench --peer peers.so                     | no routine 'peers.so'
bench --peer peers.so:                    | LIB.so:SYMBOL
bench --peer ./absent.so:copy             | cannot load './absent.so:copy'
bench --routine libc --size 1 --svg x.svg | --svg does not apply
bench mix --routine libc --size 1         | runs alone
bench --routine libc                      | needs one --size
bench --routine read                      | needs --file
bench --routine read --file absent        | cannot read 'absent'
bench --routine read --file /dev/zero     | not a regular file
END
check "refused: nine peers" refused 'at most 8' bench --peer=libc{,,,,,,,,}
