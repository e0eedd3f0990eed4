# shellcheck shell=bash
# builds_example DIRECTORY: the README's example, and a program for the drop-in, in each way that a
# user would build them against an installed smartcopy.
# PKG_CONFIG_PATH and CMAKE_PREFIX_PATH say where that is.
builds_example() (
    mkdir "$1"
    cd "$1" || exit
    awk -v fence="\`\`\`" 'inside && $0 == fence { exit } inside; $0 == fence "c" { inside = 1 }' \
        "$TOP/README.md" >hello.c
    cat >plain.c <<'END'
#include <stdio.h>
#include <string.h>
int main(int argc, char **argv) { return puts(memcpy(argv[0], "hello", 5 + argc)) < 0; }
END
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.10)
project(hello C)
find_package(smartcopy 0.1 REQUIRED)
add_executable(cmake-shared hello.c)
target_link_libraries(cmake-shared smartcopy::smartcopy)
add_executable(cmake-static hello.c)
target_link_libraries(cmake-static smartcopy::static)
add_executable(cmake-dropin plain.c)
target_link_libraries(cmake-dropin smartcopy::dropin)
END
    local pkg_config=(pkg-config "${@:2}" smartcopy) libdir program
    libdir=$("${pkg_config[@]}" --variable=libdir)
    # shellcheck disable=SC2046 # several flags
    cc -Wall -Wextra -Werror hello.c $("${pkg_config[@]}" --cflags --libs) -Wl,-rpath,"$libdir" -o shared
    # shellcheck disable=SC2046
    cc -static hello.c $("${pkg_config[@]}" --static --cflags --libs) -o static
    # shellcheck disable=SC2046
    cc plain.c $(pkg-config "${@:2}" --libs smartcopy-dropin) -o dropin
    quietly cmake .
    quietly make

    for program in {,cmake-}{shared,static,dropin}; do
        [[ $("./$program") == hello* ]] || fail "$program does not say hello"
    done
    for program in shared cmake-shared; do
        [[ $(ldd "$program") == *" $libdir/libsmartcopy.so"* ]] || fail "$program does not use $libdir"
    done
    for program in dropin cmake-dropin; do
        [[ $(nm -D "$program") != *' memcpy'* || $(uname -m) != x86_64 ]] ||
            fail "$program calls libc's memcpy"
    done
    [[ $(ldd cmake-static) != *smartcopy* ]] || fail "cmake-static needs the shared library"
)

# finds_preloads ROOT: the command under ROOT loads the preloads that are under it too, and each has
# an empty twin for 32-bit programs.
finds_preloads() {
    local maps name
    maps=$("$1/bin/smartcopy" run --memcpy --io --prefault cat /proc/self/maps)
    for name in memcpy io prefault; do
        grep -q " $1/.*/libsmartcopy-$name.so" <<<"$maps" || fail "no $name preload under $1"
        [[ $(find "$1" -path "*/i686/libsmartcopy-$name.so" -exec readelf -h {} +) == *ELF32* ]] ||
            fail "no 32-bit twin of the $name preload under $1"
    done
    quietly "$1/bin/smartcopy" profile -- true
}
