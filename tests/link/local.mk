TESTS += tests/link/archive.sh tests/link/cmake.sh tests/link/headers.sh
EXTRA_DIST += tests/link/archive.sh tests/link/cmake.sh tests/link/headers.sh tests/link/link.bash
