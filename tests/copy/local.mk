copy_scripts = tests/copy/cliff.sh tests/copy/gather.sh tests/copy/inline.sh tests/copy/loading.sh
TESTS += $(copy_scripts)
EXTRA_DIST += $(copy_scripts) tests/copy/record.h tests/copy/tracer.c tests/copy/user.c

if CMOCKA
copy_tests = tests/copy/cpu_test tests/copy/kernel_test tests/copy/stress_test tests/copy/gather_test
tests_copy_kernel_test_SOURCES = tests/copy/kernel_test.c tests/copy/plans.h tests/copy/trace.h
if X86_64
copy_tests += tests/copy/plan_test tests/copy/route_test tests/copy/gate_test
tests_copy_route_test_SOURCES = tests/copy/route_test.c tests/copy/trace.c
tests_copy_kernel_test_SOURCES += tests/copy/trace.c
tests_copy_gate_test_SOURCES = tests/copy/gate_test.c tests/copy/plain_entries.S tests/copy/trace.c
endif
check_PROGRAMS += $(copy_tests)
TESTS += $(copy_tests)
endif
