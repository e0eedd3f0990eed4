#!/usr/bin/env bash
# The inline fast path, as gcc and clang compile it for x86-64.
# shellcheck source=tests/user.bash
. "$SRCDIR/tests/user.bash"

# Prints each instruction of each fast path after its function's name. The slow path is laid out
# of line, so the fast one ends at the first ret or call.
disassemble() {
    need_x86_64
    need "$1" objdump
    [[ $1-$("$1" -dumpversion) =~ ^(gcc-12|clang-14) ]] || skip "the counts are for gcc 12 and clang 14"
    "$1" "$2" "${STRICT[@]}" -fcf-protection=none -fomit-frame-pointer -fPIC \
        -c "$SRCDIR/tests/arena/codegen.c" -o codegen.o
    objdump -d --no-show-raw-insn codegen.o | awk '
        /^[0-9a-f]+ </ { name = $2; gsub(/[<>:]/, "", name); live = name !~ /cold/; next }
        /\tret/ { live = 0 }
        live && /^ +[0-9a-f]+:/ { print name, $0 }
        /\tcall/ { live = 0 }' >paths
}

# count FUNCTION REGEX
count() {
    grep "^$1 " paths | grep -cE "$2" || true
}

functions() {
    grep -o "^$1[^ ]*" paths | uniq
}

# One branch, and 7 instructions for a constant size.
single_allocations() {
    local name
    equal "$(functions constant | wc -l) $(functions variable | wc -l)" "30 6"
    for name in $(functions constant); do
        (($(count "$name" .) + 1 <= 7)) || fail "over 7 instructions with ret: $(grep "^$name " paths)"
    done
    for name in $(functions constant) $(functions variable); do
        equal "$name $(count "$name" '\s(j[a-z]+|call)q?\s')" "$name 1"
    done
}

# A run loads and stores top_ once, and drops the tests for NULL.
# top_ is the only thing at offset 0 that these functions read. The loop's load must precede it.
runs_of_allocations() {
    local load='\s(mov|add)q?\s+(0x0)?\(%r[a-z0-9]+\),' branch='\sj[a-z]+\s' load_at loop_at
    equal "$(count run_of_three "$load") $(count run_of_three "$branch")" "1 3"
    # Two fields in each of three links, and top_.
    equal "$(count run_of_three '\smovq?\s.*\)$')" 7
    equal "$(count run_in_a_loop "$load")" 1
    load_at=$(grep '^run_in_a_loop ' paths | grep -E "$load" | awk '{ print $2 }')
    loop_at=$(grep '^run_in_a_loop ' paths | grep -E "$branch" | awk '{ print $4 }' |
        while read -r target; do echo $((16#$target)); done | sort -n | awk 'NR == 1')
    ((16#${load_at%:} < loop_at)) || fail "the loop reloads top: $(grep '^run_in_a_loop ' paths)"
}

fast_paths() {
    disassemble "$@"
    single_allocations
    runs_of_allocations
}

for compiler in gcc clang; do
    for level in -O2 -O3; do
        check "$compiler $level keeps the fast path short" fast_paths "$compiler" "$level"
    done
done
