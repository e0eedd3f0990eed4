#!/usr/bin/env bash
# find_package(smartcopy) accepts an install exactly when the project can use it.
# shellcheck source=tests/link/link.bash
. "$SRCDIR/tests/link/link.bash"
version=$(sed -n 's/^VERSION = //p' "$BUILDDIR/Makefile")

install_in() {
    need cmake make
    need_archive "$LIBS/libsmartcopy.a"
    [[ -d $1 ]] || make -s -C "$BUILDDIR" DESTDIR="$PWD/$1" install-{cmakeDATA,lib{,LT}LIBRARIES} \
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
find_package(smartcopy $2 QUIET CONFIG PATHS "$package" NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
if(smartcopy_FOUND)
  message(STATUS "smartcopy is found")
else()
  message(STATUS "smartcopy is refused")
endif()
END
    # The sysroot keeps it from an install that this machine has.
    exits 0 cmake -S asker -B asker/build -DCMAKE_SYSROOT="$PWD/asker" "${@:3}"
    matches "$out" "smartcopy is $1"
}

# answers_a_project_for found|refused SYSTEM PROCESSOR POINTER-SIZE
answers_a_project_for() {
    need_x86_64
    answers "$1" '' -DCMAKE_SYSTEM_NAME="$2" -DCMAKE_SYSTEM_PROCESSOR="$3" -DCMAKE_SIZEOF_VOID_P="$4"
}

# refuses_without FILE REQUEST...
refuses_without() {
    local root=without-$1
    answers found "${*:2}"
    find "$root" -name "$1" -delete
    answers refused "${*:2}"
}

finds() { answers found "$*"; }
refuses() { answers refused "$*"; }

# A project links every target, from the package in $package.
builds_a_project() {
    rm -rf user && mkdir user
    cat >user/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.10)
project(user C)
find_package(smartcopy 0.2 REQUIRED COMPONENTS dropin PATHS "$package" NO_DEFAULT_PATH)
add_library(calls STATIC "$SRCDIR/tests/link/calls.c")
target_link_libraries(calls PRIVATE smartcopy::dropin)
add_executable(program "$SRCDIR/tests/link/whose.c")
target_link_libraries(program c calls)
foreach(library smartcopy static)
  add_executable(hello-\${library} "$SRCDIR/examples/vendor/hello.c")
  target_link_libraries(hello-\${library} smartcopy::\${library})
endforeach()
END
    CC=$CC cmake -S user -B user/build -DCMAKE_C_FLAGS="-D_GNU_SOURCE -I$SRCDIR"
    cmake --build user/build
    all_ours user/build/program user/build/program
    matches "$(user/build/hello-smartcopy && user/build/hello-static)" 'hello.*hello'
}

from_a_moved_prefix() {
    need_x86_64
    install_in root
    cp -a root "$*"
    install_in "$*"
    builds_a_project
}

# As if installed in out/, with the headers in HEADERS/. The CMake files then go to dev/.
from_a_split_prefix() {
    need_x86_64
    install_in root
    rm -rf out dev headers
    mkdir -p out dev/lib "$1"
    cp -a "$package/../.." out/lib
    cp -a "$SRCDIR/include" "$1"
    mv out/lib/cmake dev/lib
    make -s -f "$BUILDDIR/Makefile" -o Makefile VPATH="$SRCDIR" cmake/smartcopy-config.cmake \
        libdir="$PWD/out/lib" includedir="$PWD/$1/include" -o "$BUILDDIR/Makefile" -B
    package=$PWD/dev/lib/cmake/smartcopy
    mv cmake/smartcopy-config.cmake "$package"
    builds_a_project
}

rows "find_package finds it" finds 0.1 --all "$version EXACT" "0.1...$version" '0.1...<99' \
    'OPTIONAL_COMPONENTS unheard-of'
rows "find_package refuses it" refuses 0.99 --all 99 '0.1 EXACT' "0.1...<$version" 0.0.1...0.1 0.99...99 \
    'COMPONENTS unheard-of'
rows "it suits one kind of machine" answers_a_project_for --all 'found Linux AMD64 8' \
    'refused '{'Linux aarch64 8','Linux i686 4','FreeBSD AMD64 8'}
rows "an install is refused without what is asked for" refuses_without --all smartcopy.h \
    'libsmartcopy.a COMPONENTS static'
rows "every target works from a moved prefix" from_a_moved_prefix --all 'with a space'
rows "and from a prefix for development files" from_a_split_prefix --all dev headers
