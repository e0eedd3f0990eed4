#!/usr/bin/env bash
# find_package(smartcopy) accepts an install exactly when the project can use it.
# shellcheck source=tests/link/link.bash
. "$SRCDIR/tests/link/link.bash"
version=$(sed -n 's/^VERSION = //p' "$BUILDDIR/Makefile")

install_in() {
    need cmake make
    need_archive "$LIBS/libsmartcopy.a"
    [[ -d $1 ]] || make -s -C "$BUILDDIR" DESTDIR="$PWD/$1" install-{cmakeDATA,libLTLIBRARIES} \
        install-{,pkg}includeHEADERS
    package=$(dirname "$(find "$PWD/$1" -name smartcopy-config.cmake)")
}

# answers found|refused REQUEST [CMAKE OPTION...]
answers() {
    install_in "${root-root}"
    rm -rf asker && mkdir asker
    cat >asker/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.10)
project(asker NONE)
find_package(smartcopy $2 QUIET CONFIG PATHS "$package" NO_DEFAULT_PATH)
if(smartcopy_FOUND)
  message(STATUS "smartcopy is found")
else()
  message(STATUS "smartcopy is refused")
endif()
END
    exits 0 cmake -S asker -B asker/build "${@:3}"
    matches "$out" "smartcopy is $1"
}

refuses_another_cpu() {
    need_x86_64
    answers found '' -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=AMD64 -DCMAKE_SIZEOF_VOID_P=8
    answers refused '' -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64
    answers refused '' -DCMAKE_SIZEOF_VOID_P=4
}

# refuses_without FILE REQUEST
refuses_without() {
    local root=without-$1
    answers found "$2"
    find "$root" -name "$1" -delete
    answers refused "$2"
}

links_the_dropin() {
    need_x86_64
    install_in root
    cp -a root 'moved root'
    install_in 'moved root'
    mkdir user
    cat >user/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.10)
project(user C)
find_package(smartcopy 0.2 REQUIRED COMPONENTS dropin PATHS "$package" NO_DEFAULT_PATH)
add_library(calls STATIC "$SRCDIR/tests/link/calls.c")
target_link_libraries(calls PRIVATE smartcopy::dropin)
add_executable(program "$SRCDIR/tests/link/whose.c")
target_link_libraries(program c calls)
END
    CC=$CC cmake -S user -B user/build -DCMAKE_C_FLAGS="-D_GNU_SOURCE -I$SRCDIR"
    cmake --build user/build
    all_ours user/build/program user/build/program
}

for request in '' 0.1 "$version EXACT" "0.1...$version" '0.1...<99' 'OPTIONAL_COMPONENTS unheard-of'; do
    check "find_package(smartcopy $request) finds it" answers found "$request"
done
for request in 99 0.99 '0.1 EXACT' "0.1...<$version" 0.0.1...0.1 0.99...99 'COMPONENTS unheard-of'; do
    check "find_package(smartcopy $request) refuses it" answers refused "$request"
done
check "a project for another CPU or pointer size refuses it" refuses_another_cpu
check "a project for another system refuses it" answers refused '' -DCMAKE_SYSTEM_NAME=FreeBSD
check "an install with no headers is refused" refuses_without smartcopy.h ''
check "an install with no archive is refused if that is asked for" \
    refuses_without libsmartcopy.a 'COMPONENTS static'
check "smartcopy::dropin takes effect, from a moved prefix and through a static library" links_the_dropin
