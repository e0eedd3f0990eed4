#!/usr/bin/env bash
# Records the copies of ten programs, and races smartcopy_memcpy against libc on those traces. A
# program that is missing is named and left out. Traces stay in BUILD/bench/traces/ until
# `make clean`, and any other *.trace there is raced too.
#
# Usage: bash bench/traces/run.sh BUILD [LIB.so:SYMBOL...]    with further peers
#   GLIBC  the folder of another glibc's libc.so.6 and loader, to race that one
set -euo pipefail
export LC_ALL=C
top=$(realpath "$(dirname "$0")/../..") build=$(realpath "${1:?name the build folder}")
work=$build/bench/traces
read -ra cc <<<"${CC:-cc} -O2 -D_GNU_SOURCE"
cc+=(-I"$top" -I"$top/include" -I"$build")
mkdir -p "$work"

# record NAME COMMAND...
record() {
    local trace=$work/$1.trace
    [[ ! -f $trace ]] || return 0
    ! command -v "$2" >/dev/null || TRACE=$trace LD_PRELOAD=$work/record.so "${@:2}" >/dev/null
    [[ -f $trace ]] || echo "$1 is left out: $2 is missing, or made too few copies" >&2
}

"${cc[@]}" -fno-builtin -U_FORTIFY_SOURCE -shared -fPIC "$top/bench/traces/record.c" -o "$work/record.so"
text=$work/text
cat "$top"/{cli,tests}/*/*.c >"$text"
compile=(-fsyntax-only -x c++ -include regex /dev/null)
record gcc g++ "${compile[@]}"
record clang clang++ "${compile[@]}"
record cmake cmake --help-full
record objdump objdump -d "$build/smartcopy"
shuf -i 1-500000 >"$work/numbers"
record sort sort --parallel=1 "$work/numbers"
if [[ -e $top/.git ]]; then
    record git git -C "$top" log -p -150
fi
# shellcheck disable=SC2016 # Perl's variables
record perl perl -ne 's/(\w+)_(\w+)/$2.$1/g; $seen{$_}++ for split' "$text"
record python python3 -c 'import json, re, sys
words = re.findall(r"\w+", open(sys.argv[1], encoding="latin-1").read())
json.loads(json.dumps([{"word": w, "tag": w + str(i)} for i, w in enumerate(words)], indent=1))' "$text"
record node node -e 'const lines = require("fs").readFileSync(process.argv[1], "utf8").split("\n")
JSON.parse(JSON.stringify(lines.map((l, id) => ({id, l, b: Buffer.from(l).toString("base64")}))))' "$text"
record sqlite sqlite3 :memory: 'create table t(key text primary key, value);
insert into t select hex(value * 2654435761 % 1000003), printf("%.*c", value % 90, "x")
from generate_series(1, 30000); select * from t order by value'

# The other glibc is linked in. Started by its loader instead, the race would lie beside the libraries,
# and on Zen 3 one of two equal routines then comes out 0.8 ns ahead.
[[ ! ${GLIBC-} ]] || cc+=("-Wl,--dynamic-linker=$GLIBC/ld-linux-x86-64.so.2,--disable-new-dtags,-rpath,$GLIBC")
"${cc[@]}" "$top/bench/traces/race.c" "$build/libcli.a" "$build/.libs/libcore.a" -lm -ldl -pthread -o "$work/race"
"$work/race" "$build/.libs/libsmartcopy.so:smartcopy_memcpy" "${@:2}" -- "$work"/*.trace
