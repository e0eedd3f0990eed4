#!/usr/bin/env bash
# The cache of chunks and the current arena, in whole programs.
# shellcheck source=tests/user.bash
. "$SRCDIR/tests/user.bash"

SOURCE=(-D_GNU_SOURCE -pthread -I"$SRCDIR" "$SRCDIR/tests/arena/process.c")
read -ra cc <<<"$CC"

a_child_of_fork_does_not_hang() {
    build program "$CC" "${SOURCE[@]}"
    exits 0 ./program fork
}

so_in_a_static_program() {
    need_static_library
    "${cc[@]}" "${STRICT[@]}" "${SOURCE[@]}" -static "$LIBS/libsmartcopy.a" -o program
    exits 0 ./program fork
}

the_environment_sets_the_bound() {
    build program "$CC" "${SOURCE[@]}"
    equal "$(env -u SMARTCOPY_ARENA_CACHE ./program limit)" $((64 << 20))
    equal "$(SMARTCOPY_ARENA_CACHE=' 2 MiB' ./program limit)" $((2 << 20))
    equal "$(SMARTCOPY_ARENA_CACHE=0 ./program limit)" 0
    equal "$(SMARTCOPY_ARENA_CACHE=lots ./program limit)" $((64 << 20))
}

dlclose_drains() {
    need_glibc_library
    if [[ $1 == archive ]]; then
        need_static_library
        "${cc[@]}" "${STRICT[@]}" "${SOURCE[@]}" -shared -fPIC "$LIBS/libsmartcopy.a" -o plugin.so
    else
        build plugin.so "$CC" "${SOURCE[@]}" -shared -fPIC
    fi
    "${cc[@]}" "${STRICT[@]}" "${SOURCE[@]}" -DHOST -ldl -o host
    exits 0 ./host ./plugin.so
}

tsan_sees_no_race() {
    build_for thread gcc "${SOURCE[@]}" -fno-builtin
    exits 0 "${watched[@]}" follow
}

check "the child of a fork does not hang in the cache" a_child_of_fork_does_not_hang
check "nor in a static program" so_in_a_static_program
check "SMARTCOPY_ARENA_CACHE sets the bound" the_environment_sets_the_bound
check "dlclose of the library drains the cache, and its threads may exit later" dlclose_drains shared
check "so does dlclose of a plugin that embeds the archive" dlclose_drains archive
check "TSan sees no race between the arenas of two threads" tsan_sees_no_race
