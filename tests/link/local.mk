TESTS += tests/link/amalgamation.sh tests/link/archive.sh tests/link/cmake.sh tests/link/dropin.sh \
	tests/link/headers.sh
EXTRA_DIST += tests/link
