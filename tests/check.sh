#!/usr/bin/env bash
# Usage: [TARGET=check-valgrind] tests/check.sh BUILD_DIRECTORY [MAKE ARGUMENT...]
# `make check`, told for a reader: the log of each failure, each skip with its reason, and a count
# in which every cmocka case and every TAP line is one test.
set -euo pipefail
cd "${1:?name the build directory}"
shift

# skips LOG RESULTS: a line "CASE: REASON" for each skip, even one that gives no reason.
skips() {
    awk '
        function report(text) { print text; reported++; name = "" }
        /^\[ RUN +\] / { name = substr($0, 14) }
        /^skipped: / { report(name ": " substr($0, 10)) }
        /^\[ +SKIPPED \] / && name == substr($0, 14) { report(name ": no reason given") }
        /^ok [0-9]+ - .* # SKIP/ { sub(/^ok [0-9]+ - /, ""); sub(/ # SKIP */, ": "); report($0) }
        /^:test-result: SKIP/ && !reported { report("all of it: no reason given") }
    ' "$@"
}

mkdir -p tests
find tests -name '*.trs' -delete
status=0
make -s -k -j"$(nproc)" "${TARGET:-check}" "$@" >check.log 2>&1 || status=1

passed=0 failed=0 skipped=0
while read -r results; do
    name=${results%.trs}
    log=$name.log
    if grep -q '^\[==========\]' "$log"; then
        passes=$(grep -c '^\[       OK \]' "$log" || true)
    else
        passes=$(grep -c '^:test-result: PASS' "$results" || true)
    fi
    mapfile -t skips < <(skips "$log" "$results")
    failures=$(grep -cE '^:test-result: (FAIL|XPASS|ERROR)' "$results" || true)

    ((${#skips[@]} == 0)) || printf "skipped $name: %s\n" "${skips[@]}"
    if ((failures)); then
        echo "FAILED $name:"
        grep -avE '^(ok [0-9]|PASS: |SKIP: )' "$log" | sed 's/^/    /'
    fi
    passed=$((passed + passes)) failed=$((failed + failures)) skipped=$((skipped + ${#skips[@]}))
done < <(find tests -name '*.trs' | sort)

if ((status && !failed)); then
    grep -vE '^  [A-Z]+ +[^ ]+$' check.log || true
    echo "FAILED: make could not build or run the tests"
    failed=1
fi
! grep -q '^CMOCKA_TRUE = #' Makefile || {
    echo "skipped the unit tests: configure found no cmocka"
    skipped=$((skipped + 1))
}
echo "$passed passed, $failed failed, $skipped skipped"
((passed && !failed))
