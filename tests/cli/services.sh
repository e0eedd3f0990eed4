#!/usr/bin/env bash
# The recipes of docs/running.md, on real servers that listen on unix sockets only.
# shellcheck source=tests/cli/live.sh
source "$SRCDIR/tests/cli/live.sh"

PATH=$PATH:/usr/sbin

nginx_upgrade() {
    need nginx pgrep
    need_tracing
    echo 'env LD_PRELOAD; env GLIBC_TUNABLES; env SMARTCOPY_TUNABLES;
        pid pid; error_log log; events {}' >nginx.conf
    "${run[@]}" "$(command -v nginx)" -p "$PWD" -c nginx.conf
    await test -s pid
    local old
    old=$(<pid)
    end_with_test "$old"
    await pgrep -P "$old"
    kill -USR2 "$old"
    await test -s pid.oldbin -a -s pid
    end_with_test "$(<pid)"
    await pgrep -P "$(<pid)"
    status_is 0 "$old"
    holds '.processes | length == 4'
}

postgresql() {
    need pg_createcluster
    need_another_user
    local version
    version=$(find /usr/lib/postgresql -name initdb | cut -d/ -f5 | sort -n | tail -n 1)
    [[ $version ]] || skip "no PostgreSQL server is installed"
    copy_the_build tools
    install -d -o nobody pg
    export PG_CLUSTER_CONF_ROOT=$PWD/pg
    "${as_nobody[@]}" pg_createcluster "$version" ours -d "$PWD/pg/data" -s "$PWD/pg" -l "$PWD/pg/log" \
        -o listen_addresses= -o fsync=off -o external_pid_file= -- --no-sync
    local control=("${as_nobody[@]}" pg_ctlcluster --skip-systemctl-redirect "$version" ours)

    # cycle EXIT_STATUS COMMAND...
    cycle() {
        "${@:2}"
        local pid
        pid=$(head -n 1 pg/data/postmaster.pid)
        end_with_test "$pid"
        status_is "$1" "$pid"
        "${control[@]}" stop
    }
    cycle 1 "$copy" run "${fixes[@]}" "${control[@]}" start
    "$copy" run "${fixes[@]}" --print-env=plain | sed -E "s/=(.*)/='\1'/" \
        >>"pg/$version/ours/environment"
    cycle 0 "${control[@]}" start
    holds '.processes | length > 3'
}

check_preloaded "nginx keeps the fixes in a binary upgrade, with env directives" nginx_upgrade
check_preloaded "pg_ctlcluster drops them, and takes them from the cluster's environment file" postgresql
