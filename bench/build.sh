#!/usr/bin/env bash
# Builds one of the arena's races as bench/NAME under the current directory, which holds a built
# smartcopy, with whichever peers are installed.
# Usage: build.sh SRCDIR arena|lives; reads CC, CXX, RUSTC and BUMPALO.
set -euo pipefail
src=$1 name=$2
read -ra cc <<<"${CC:-cc}"
read -ra cxx <<<"${CXX:-c++}"
rustc=${RUSTC:-rustc}
crates=(/usr/share/cargo/registry/bumpalo-3*)
bumpalo=${BUMPALO:-${crates[-1]}}

# Aligned loops and functions keep the luck of layout out of the ratios. rustc calls libc
# without the PLT, so the others do too.
flags=(-O3 -falign-functions=64 -falign-loops=64 -fno-plt -Wall -Wextra
    -D_GNU_SOURCE -I"$src" -I"$src/include")
rust_flags=(--edition 2021 -C opt-level=3 -C panic=abort -C codegen-units=1
    -C llvm-args=-align-all-functions=6 -C llvm-args=-align-loops=64)
# libstdc++ and libc come before mimalloc, which would otherwise replace new and malloc.
libs=(-L.libs -lsmartcopy "-Wl,-rpath,$PWD/.libs" "-Wl,--no-as-needed,-lstdc++,-lc")

left_out() {
    echo "arena race: leaving out $1, which needs $2" >&2
}

has_header() {
    "${cxx[@]}" -E -x c++ - <<<"#include <$1>" &>/dev/null
}

# with_package MACRO PKG-CONFIG-NAME DEBIAN-PACKAGE
with_package() {
    local found
    if pkg-config --exists "$2" 2>/dev/null; then
        read -ra found <<<"$(pkg-config --cflags "$2")"
        flags+=("-DHAVE_$1" "${found[@]}")
        read -ra found <<<"$(pkg-config --libs "$2")"
        libs+=("${found[@]}")
    else
        left_out "$2" "$3 and pkg-config"
    fi
}

mkdir -p bench
if has_header obstack.h; then
    flags+=(-DHAVE_OBSTACK)
else
    left_out obstack "glibc's obstack.h"
fi

if has_header mimalloc.h; then
    flags+=(-DHAVE_MIMALLOC) libs+=(-lmimalloc)
else
    left_out mimalloc libmimalloc-dev
fi

with_package APR apr-1 libapr1-dev

if [[ $name == lives ]]; then
    with_package CJSON libcjson libcjson-dev
    with_package ZLIB zlib zlib1g-dev
    flags+=(-pthread)
elif command -v "$rustc" >/dev/null && [[ -f $bumpalo/src/lib.rs ]]; then
    "$rustc" "${rust_flags[@]}" --cap-lints allow --crate-type rlib --crate-name bumpalo \
        "$bumpalo/src/lib.rs" -o bench/libbumpalo.rlib
    "$rustc" "${rust_flags[@]}" -C lto --crate-type staticlib --crate-name jobs \
        --extern bumpalo=bench/libbumpalo.rlib "$src/bench/bumpalo.rs" -o bench/libjobs.a
    flags+=(-DHAVE_BUMPALO) libs=(bench/libjobs.a "${libs[@]}" -lpthread -ldl)
    echo "arena race: ${bumpalo##*/}, $("$rustc" --version)" >&2
else
    left_out bumpalo "rustc and librust-bumpalo-dev (or the crate's folder in BUMPALO)"
fi

"${cc[@]}" "${flags[@]}" -c "$src/cli/race/timing.c" -o bench/timing.o
"${cxx[@]}" -std=c++17 "${flags[@]}" "$src/bench/$name.cpp" bench/timing.o "${libs[@]}" \
    -o "bench/$name"
