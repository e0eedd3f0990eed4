#!/usr/bin/env bash
# Times whole programs with hyperfine, bare and in five other ways, and prints Markdown tables of
# their speed and peak memory. It needs hyperfine, jq and GNU time; a row whose program is missing
# says so. docs/prefault.md describes the rows.
#
# Usage: bash bench/programs/run.sh SMARTCOPY [REGEX]    REGEX picks rows by name or group
#   ROUNDS  how often each row is run in each way, in shuffled order (7). 0 only prepares
#   WARMUP  how many untimed runs come just before each timed one (1)
#   WORK    a folder that keeps the programs and their input for the next time
set -euo pipefail
export LC_ALL=C
unset LD_PRELOAD GLIBC_TUNABLES SMARTCOPY_TUNABLES
unset NODE_EXTRA_CA_CERTS NODE_OPTIONS # they add to Node's start-up
smartcopy=$(realpath "${1:?name the smartcopy command}") wanted=${2:-.} rounds=${ROUNDS:-7}
here=$(dirname "$(realpath "$0")")
# shellcheck source=bench/programs/prepare.bash
. "$here/prepare.bash"

ROWS=(fresh/{c,c++,python,perl,node,rust} guard/{warm,sparse,overask} cliff/{framing,chunks}
    real/{numpy,ffmpeg,postgres,git})
# A column's heading, and what it puts before the command.
WAYS=("Bare|"
    "Bare again|"
    "glibc tunable|env GLIBC_TUNABLES=glibc.cpu.x86_rep_movsb_threshold=0x40000000"
    "\`run\`|${smartcopy@Q} run --"
    "\`run --prefault\`|${smartcopy@Q} run --prefault --"
    "\`hugetlb=1\`|env GLIBC_TUNABLES=glibc.malloc.hugetlb=1")

die() {
    echo "run.sh: $*" >&2
    exit 1
}

# peaks COMMAND: the peak KiB in each way. Every way must print what the bare one does.
peaks() {
    local way
    for way in "${!WAYS[@]}"; do
        eval "/usr/bin/time -f %M -o peak ${WAYS[way]#*|} $1" >"output.$way" 2>&1 ||
            die "$1 failed: $(<"output.$way")"
        diff output.0 "output.$way" >&2 || die "$1 prints something else under ${WAYS[way]%|*}"
        cat peak
    done
}

# timings COMMAND: for each round, a JSON array of the seconds in each way.
timings() {
    local round way commands
    for ((round = 0; round < rounds; round++)); do
        commands=()
        # A run inherits the state of memory from the one before: hence shuffling, and a warm-up.
        for way in $(shuf -e "${!WAYS[@]}"); do
            commands+=(--command-name "$way" "${WAYS[way]#*|} $1")
        done
        hyperfine --shell=none --style=none --warmup "${WARMUP:-1}" --runs 1 \
            --export-json round.json "${commands[@]}"
        jq -c '.results | sort_by(.command) | map(.mean)' round.json
    done
}

for tool in hyperfine jq /usr/bin/time; do
    have $tool || die "$tool is not installed"
done
if [[ -z ${WORK-} ]]; then
    WORK=$(mktemp -d)
    trap 'rm -rf "$WORK"' EXIT
fi
mkdir -p "$WORK"
cd "$WORK"
[[ -f text ]] || head -c 48M /dev/urandom | base64 -w 1023 >text # 64 MiB

: >rows.json
for row in "${ROWS[@]}"; do
    [[ $row =~ $wanted ]] || continue
    missing='' command=''
    "row_${row#*/}"
    [[ -z $missing ]] || echo "$row: skipped, since $missing is not installed" >&2
    [[ -z $missing && $rounds -gt 0 ]] || continue
    echo "$row" >&2
    peaks "$command" >peaks.json
    timings "$command" >timings.json
    jq -n --arg name "$row" --slurpfile peaks peaks.json --slurpfile rounds timings.json \
        '{$name, $peaks, $rounds}' >>rows.json
done
((rounds)) || exit 0
[[ -s rows.json ]] || die "no row that matches '$wanted' can run"

echo "$(sed -n '/^model name/{s/.*: //p;q}' /proc/cpuinfo), Linux $(uname -r)," \
    "huge pages: $(cat /sys/kernel/mm/transparent_hugepage/enabled)"
jq -rs -f "$here/report.jq" <rows.json --args "${WAYS[@]%|*}"
