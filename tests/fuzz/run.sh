#!/usr/bin/env bash
# Usage: tests/fuzz/run.sh TARGET [LIBFUZZER OPTION...]
# Builds tests/fuzz/TARGET.c with clang, ASan and UBSan, and runs it. The program, its corpus and
# any input that fails are kept in $FUZZ_DIR (build/fuzz).
set -euo pipefail
cd "$(dirname "$0")/../.."
target=${1:?name a target: $(basename -s .c tests/fuzz/*.c | xargs)}
shift
work=${FUZZ_DIR:-build/fuzz}/$target

case $target in
arena) sources=(arena/*.c base/pages.c ifunc/{libc,kernel}.c) ;; # libc's copies are the ones that ASan checks
counters) sources=(cli/perf-stat/counters.c) ;;
cpuid | tunables) sources=(cpudetect/{decode,uarch}.c base/size.c ifunc/{kernel,plan,select,tunables}.c) ;;
escape) sources=(cli/util/escape.c) ;;
histogram) sources=(cli/measure/histogram*.c base/size.c) ;;
image) sources=(cli/host/image.c cli/host/elf-file.c) ;;
size) sources=(base/size.c) ;;
symbols) sources=(cli/profile/symbols.c cli/host/elf-file.c) ;;
*) echo "$0: there is no target '$target'" >&2 && exit 2 ;;
esac

mkdir -p "$work/corpus"
# The ELF readers' seeds are made here, so that the source holds no binary.
seed='void *malloc(unsigned long n) { return 0; } void _start(void) {}'
case $target in
image) clang -x c - -nostartfiles -Wl,-z,noseparate-code,-z,norelro -o "$work/corpus/seed" <<<"$seed" ;;
symbols) clang -x c - -c -o "$work/corpus/seed" <<<"$seed" ;;
*) cp "tests/fuzz/seeds/$target"/* "$work/corpus" ;;
esac

# --gc-sections drops what a source needs for its other jobs.
clang -std=gnu11 -O1 -g -D_GNU_SOURCE -I. -Iinclude -ffunction-sections -Wl,--gc-sections \
    -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
    "tests/fuzz/$target.c" "${sources[@]}" -lm -o "$work/fuzzer"
# Older sanitizers cannot cope with all of a newer kernel's randomisation, hence setarch.
exec setarch -R "$work/fuzzer" -artifact_prefix="$work/" -max_len=8192 -timeout=60 "$@" "$work/corpus"
