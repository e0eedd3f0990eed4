# shellcheck shell=bash
# For each row of run.sh, a function that makes what the row needs in the current folder, unless it
# is there, and sets `command`. It leaves `missing` set if a program is not installed.
# shellcheck disable=SC2034,SC2154 # run.sh reads those two, and sets `here`

have() {
    command -v "$1" >/dev/null || { missing=$1 && false; }
}

# compiled SOURCE COMPILER [FLAG...]
compiled() {
    command=./${1%.*}
    have "$2" || return 0
    [[ $command -nt $here/$1 ]] || "${@:2}" "$here/$1" -o "$command"
}

# interpreted SOURCE INTERPRETER
interpreted() {
    command="$2 ${here@Q}/$1"
    have "$2" || return 0
}

: "${PYTHON:=/usr/bin/python3}"

row_c() { compiled fread.c cc -O2; }
row_c++() { compiled vectors.cpp c++ -O2 -std=c++17; }
row_python() { interpreted slices.py "$PYTHON"; }
row_perl() { interpreted strings.pl perl; }
row_node() { interpreted buffers.js node; }
row_rust() { compiled concat.rs rustc -O; }

# Without the flag the compiler would drop or inline the calls that are to be timed.
row_warm() { compiled warm.c cc -O2 -fno-builtin; }
row_sparse() { compiled sparse.c cc -O2 -fno-builtin; }
row_overask() { compiled overask.c cc -O2; }

row_framing() { interpreted framing.py "$PYTHON"; }
row_chunks() { interpreted chunks.js node; }

row_numpy() {
    interpreted arrays.py "$PYTHON"
    "$PYTHON" -c 'import numpy' 2>/dev/null || missing=numpy
}

row_ffmpeg() {
    interpreted ffmpeg.sh sh
    have ffmpeg || return 0
}

row_git() {
    interpreted git.sh sh
    have git || return 0
    export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
    [[ ! -d repository ]] || return 0
    local git=(git -C repository -c user.name=bench -c user.email=bench@localhost) version
    git init -q -b main repository
    for version in 1 2; do
        { head -c 16M text && echo "$version"; } >repository/text
        "${git[@]}" add text
        "${git[@]}" commit -qm "Version $version"
    done
    "${git[@]}" gc -q
    rm repository/text
}

row_postgres() {
    interpreted postgres.sh sh
    local versions=(/usr/lib/postgresql/*/bin)
    export POSTGRES_BIN=${POSTGRES_BIN:-${versions[-1]}} AS_USER=
    have "$POSTGRES_BIN/postgres" || return 0
    # It refuses to run as root. The other user must be able to read the preloads.
    ((EUID)) || AS_USER='setpriv --reuid=nobody --regid=nogroup --clear-groups'
    [[ ! -d database ]] || return 0
    mkdir database
    ((EUID)) || { chmod go+x . && chown nobody database; }
    $AS_USER "$POSTGRES_BIN/initdb" --no-sync --no-locale --auth=reject database >/dev/null
}
