TESTS += tests/link/amalgamation.sh tests/link/cmake.sh tests/link/dropin.sh tests/link/library.sh \
	tests/link/sanitizers.sh
EXTRA_DIST += tests/link
