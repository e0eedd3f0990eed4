#!/usr/bin/env bash
# Usage: [TARGET=check-valgrind] tests/check.sh BUILD_DIRECTORY [MAKE ARGUMENT...]
# `make check`, told for a reader: the log of each failure, the reasons for skips, and a count in
# which every cmocka case and every TAP line is one test. Each skip is a line of BUILD_DIRECTORY/skips.
set -euo pipefail
cd "${1:?name the build directory}"
shift

# skipped_cases FILE: a line "FILE, CASE, REASON", with tabs, for each skip, even with no reason.
skipped_cases() {
    awk -v file="$1" '
        function report(text) { print file "\t" text; reported++; name = "" }
        /^\[ RUN +\] / { name = substr($0, 14) }
        /^skipped: / { report(name "\t" substr($0, 10)) }
        /^\[ +SKIPPED \] / && name == substr($0, 14) { report(name "\tno reason given") }
        /^ok [0-9]+ - .* # SKIP/ { sub(/^ok [0-9]+ - /, ""); sub(/ # SKIP */, "\t"); report($0) }
        /^:test-result: SKIP/ && !reported { report("all\tno reason given") }
    ' "$1.log" "$1.trs"
}

mkdir -p tests
find tests -name '*.trs' -delete
: >skips
status=0
make -s -k -j"$(nproc)" "${TARGET:-check}" "$@" >check.log 2>&1 || status=1

passed=0 failed=0
while read -r results; do
    name=${results%.trs}
    log=$name.log
    if grep -q '^\[==========\]' "$log"; then
        passes=$(grep -c '^\[       OK \]' "$log" || true)
    else
        passes=$(grep -c '^:test-result: PASS' "$results" || true)
    fi
    skipped_cases "$name" >>skips
    failures=$(grep -cE '^:test-result: (FAIL|XPASS|ERROR)' "$results" || true)

    if ((failures)); then
        echo "FAILED $name:"
        grep -avE '^(ok [0-9]|PASS: |SKIP: )' "$log" | sed 's/^/    /'
    fi
    passed=$((passed + passes)) failed=$((failed + failures))
done < <(find tests -name '*.trs' | sort)

if ((status && !failed)); then
    grep -vE '^  [A-Z]+ +[^ ]+$' check.log || true
    echo "FAILED: make could not build or run the tests"
    failed=1
fi
! grep -q '^CMOCKA_TRUE = #' Makefile || printf 'unit tests\tall\tconfigure found no cmocka\n' >>skips
cut -f1,3 skips | sort | uniq -c | sed -E 's/^ *([0-9]+) (.*)\t/skipped \1 in \2: /'
echo "$passed passed, $failed failed, $(wc -l <skips) skipped"
((passed && !failed))
