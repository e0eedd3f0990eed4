#!/usr/bin/env bash
# libsmartcopy-prefault.so, in a program that knows nothing of it.
# shellcheck source=tests/tap.sh
. "$SRCDIR/tests/tap.sh"

PREFAULT=$LIBS/libsmartcopy-prefault.so
CALLS=(read pread pread64 fread fread_unlocked fread-after-getc)
head -c 5000000 /dev/urandom >data

build() {
    need_plain_library
    need strace
    [[ -x plain ]] && return
    local compile=("$CC" -O2 -D_GNU_SOURCE -I"$SRCDIR" "$SRCDIR/tests/prefault/reader.c")
    "${compile[@]}" -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -o fortified
    "${compile[@]}" -U_FORTIFY_SOURCE -o plain
}

# watched PRELOADS PROGRAM ARG...: holds the program to what it sees and keeps resident without us.
# Leaves its calls of madvise in $advice.
watched() {
    local bare
    bare=$("${@:2}")
    equal "$(strace -o calls -e trace=madvise -E LD_PRELOAD="$1" "${@:2}")" "$bare"
    advice=$(<calls)
}

POPULATE='MADV_POPULATE_WRITE|0x17 '

prefaults_as_far_as_the_file_goes() {
    build
    local program call
    for program in ./plain ./fortified; do
        for call in "${CALLS[@]}"; do
            watched "$1" "$program" "$call" data 1234567
            matches "$advice" "$POPULATE"
        done
    done
}
check "every form of read prefaults as far as the file goes" \
    prefaults_as_far_as_the_file_goes "$PREFAULT"
check "it does so before the io preload too" \
    prefaults_as_far_as_the_file_goes "$PREFAULT $LIBS/libsmartcopy-io.so"

is_left_alone() {
    build
    watched "$PREFAULT" ./plain "$@"
    lacks "$advice" "$POPULATE"
}
check "a read near the end of a file is left alone" is_left_alone read data 4999000
check "so is one past the end" is_left_alone pread data 9000000
check "so is one at a negative offset" is_left_alone pread data -1
check "so is one of a write-only descriptor" is_left_alone write-only data 0
check "so is one of a descriptor that is not open" is_left_alone read missing 0
check "so is one of a device" is_left_alone read /dev/null 0
check "so is one of a stream with no descriptor" is_left_alone fread-memory data 0
check "so is one into memory that is present" is_left_alone read-warm data 0

honours_the_tunable() {
    build
    SMARTCOPY_TUNABLES=prefault_min=never is_left_alone read data 0
    SMARTCOPY_TUNABLES=prefault_min=8M is_left_alone read data 0
    SMARTCOPY_TUNABLES=prefault_min=0 is_left_alone read /sys/devices/system/cpu/online 0
    SMARTCOPY_TUNABLES=prefault_min=64K watched "$PREFAULT" ./plain read data 4900000
    matches "$advice" "$POPULATE"
}
check "prefault_min says from which size" honours_the_tunable
