#!/usr/bin/env bash
# The recipes of docs/running.md, on real servers that listen on unix sockets only.
# shellcheck source=tests/tap.sh
source "$SRCDIR/tests/tap.sh"
# shellcheck source=tests/cli/live.sh
source "$SRCDIR/tests/cli/live.sh"

PATH=$PATH:/usr/sbin

has_children() {
    pgrep -P "$1" >/dev/null
}

redis() {
    need redis-server
    need_tracing
    env -i "${run[@]}" "$(command -v redis-server)" --port 0 --unixsocket "$PWD/redis.socket" --save '' &
    end_with_test $!
    await test -S redis.socket
    lacks "$(tr '\0' ' ' <"/proc/$!/environ")" LD_PRELOAD
    status_is 0 $!
}

nginx_has_upgraded() {
    [[ -s $1/pid.oldbin && -s $1/pid ]]
}

# upgrade_nginx FOLDER DIRECTIVES: leaves the masters' ids in $old and $new.
upgrade_nginx() {
    need nginx pgrep
    need_tracing
    mkdir "$1"
    cat >"$1/nginx.conf" <<END
$2
pid pid;
error_log log;
events {}
END
    "${run[@]}" "$(command -v nginx)" -p "$PWD/$1" -c nginx.conf
    await test -s "$1/pid"
    old=$(<"$1/pid")
    end_with_test "$old"
    await has_children "$old"
    status_is 0 "$old"
    holds '.processes | length == 2'
    kill -USR2 "$old"
    await nginx_has_upgraded "$1"
    new=$(<"$1/pid")
    end_with_test "$new"
    await has_children "$new"
}

nginx_loses_the_fixes() {
    upgrade_nginx plain ''
    status_is 1 "$new"
    all_have memcpy off
    status_is 1 "$old"
}

nginx_keeps_the_fixes() {
    upgrade_nginx kept 'env LD_PRELOAD; env GLIBC_TUNABLES; env SMARTCOPY_TUNABLES;'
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

check_preloaded "Redis overwrites its environment, and its fixes still show" redis
check_preloaded "nginx loses the fixes in a binary upgrade, and status says so" nginx_loses_the_fixes
check_preloaded "it keeps them with env directives" nginx_keeps_the_fixes
check_preloaded "pg_ctlcluster drops them, and takes them from the cluster's environment file" postgresql
