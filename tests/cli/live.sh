# shellcheck shell=bash
# What the tests of running processes start from.
# shellcheck source=tests/preload/preloads.sh
source "$SRCDIR/tests/preload/preloads.sh"
# shellcheck source=tests/cli/report.sh
source "$SRCDIR/tests/cli/report.sh"

unset LD_PRELOAD GLIBC_TUNABLES SMARTCOPY_TUNABLES
# Forced, so that the tests mean the same on every CPU.
fixes=(--memcpy --tunable --io)
# shellcheck disable=SC2034 # for the scripts that source this one
run=("$SMARTCOPY" run "${fixes[@]}")
as_nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)

read -ra cc <<<"$CC"

# end_with_test PID...
end_with_test() {
    started+=("$@")
    trap 'kill "${started[@]}" 2>/dev/null || true' EXIT
}

# Yama lets a user read the memory of descendants only, and `status` is no ancestor.
need_tracing() {
    ((EUID == 0)) || [[ $(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null) != [123] ]] ||
        skip "only root may read another process's memory here"
}

# build NAME COMPILER [ARG...]: a program from idle.c.
build() {
    "$2" -w -D_GNU_SOURCE "$SRCDIR/tests/cli/idle.c" "${@:3}" -pthread -o "$1" ||
        skip "'${*:2}' does not work here"
}

# start COMMAND...: leaves its id in $pid, once it is ready, and its warnings in ./warnings.
start() {
    need_tracing
    [[ -x idle ]] || build idle "${cc[@]}"
    : >ready
    "$@" >ready 2>warnings &
    pid=$!
    end_with_test $pid
    await test -s ready
}

need_another_user() {
    ((EUID == 0)) || skip "only root can become another user"
    need setpriv
    chmod a+rx .
    "${as_nobody[@]}" test -x "$PWD" || skip "another user cannot enter $PWD"
}

# status_is EXIT_STATUS PID [OPTION...]: leaves the JSON in $out.
status_is() {
    exits "$1" "$SMARTCOPY" status "${fixes[@]}" "${@:3}" --json "$2"
}

# all_have FIX STATUS [REASON]: about every process in $out.
all_have() {
    holds "[.processes[].fixes.$1 | .status == \"$2\" and (.reason // \"\" | test(\"${3-}\"))] | all"
}
