#!/usr/bin/env bash
# Usage: tests/fuzz/run.sh TARGET [LIBFUZZER OPTION...]
# Builds tests/fuzz/TARGET.c with clang, ASan and UBSan, and runs it. The program, its corpus and
# any input that fails are kept in $FUZZ_DIR (build/fuzz).
set -euo pipefail
cd "$(dirname "$0")/../.."
target=${1:?name a target: $(basename -s .c tests/fuzz/*.c | xargs)}
shift
[[ -f tests/fuzz/$target.c ]] || { echo "$0: there is no target '$target'" >&2 && exit 2; }
: "${FUZZ_DIR:=build/fuzz}"
work=$FUZZ_DIR/$target objects=$FUZZ_DIR/objects
# Older sanitizers cannot cope with all of a newer Linux's randomisation, hence setarch.
unrandomised=(setarch -R)
flags='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'

# All targets share one build of the project's archives.
if [[ ! -f $objects/Makefile ]]; then
    [[ -x configure && -f Makefile.in ]] || autoreconf --install
    mkdir -p "$objects"
    configure=$PWD/configure
    (cd "$objects" && "${unrandomised[@]}" "$configure" -q --disable-shared --disable-ifunc CC=clang \
        CFLAGS="$flags -fsanitize=fuzzer-no-link")
fi
make -s -C "$objects" -j"$(nproc)" V=0 libcli.a libcore.la

mkdir -p "$work/corpus"
# The ELF reader's seed is made here, so that the source holds no binary.
seed='void *malloc(unsigned long n) { return 0; } void _start(void) {}'
case $target in
image) clang -x c - -nostartfiles -Wl,-z,noseparate-code,-z,norelro -o "$work/corpus/seed" <<<"$seed" ;;
*) cp "tests/fuzz/seeds/$target"/* "$work/corpus" ;;
esac

# With ifunc/generic/libc.c in the kernels' place, ASan checks the copies too.
# shellcheck disable=SC2086 # several flags
clang -std=gnu11 $flags -fsanitize=fuzzer -D_GNU_SOURCE -I. -Iinclude -I"$objects" \
    "tests/fuzz/$target.c" ifunc/generic/libc.c "$objects/libcli.a" "$objects/.libs/libcore.a" -lm \
    -Wl,--allow-multiple-definition -o "$work/fuzzer"
exec "${unrandomised[@]}" "$work/fuzzer" -artifact_prefix="$work/" -max_len=8192 -timeout=60 "$@" \
    "$work/corpus"
