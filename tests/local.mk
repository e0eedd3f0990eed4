# A *_test program is a cmocka suite; a *.sh script speaks TAP through tests/tap.sh.
TEST_EXTENSIONS = .sh
SH_LOG_DRIVER = AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = unset SMARTCOPY_TUNABLES MAKEFLAGS MFLAGS; \
	export SRCDIR='$(abs_srcdir)' BUILDDIR='$(abs_builddir)' CC='$(CC)' CXX='$(CXX)';
# What a program links unless it says otherwise.
LDADD = libcore.la $(CMOCKA_LIBS) $(SYSTEM_LIBS)
EXTRA_DIST += tests/check.sh tests/tap.sh tests/unit.h tests/user.bash tests/fuzz tests/build
TESTS += tests/build/binaries.sh

UNIT_TESTS = $(filter %_test$(EXEEXT),$(check_PROGRAMS))
MEMCHECK = valgrind -q --fair-sched=yes --error-exitcode=9 --leak-check=full \
	--errors-for-leak-kinds=definite

.PHONY: check-valgrind
check-valgrind:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(UNIT_TESTS) tests/build/memcheck.sh tests/arena/examples.sh' \
		LOG_COMPILER='$(MEMCHECK)' MEMCHECK='$(MEMCHECK)'
