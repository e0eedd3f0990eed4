#include "cli/perf-stat/counters.h"
#include "tests/unit.h"

TEST(every_form_of_a_count_is_read)
{
    static const struct {
        const char *output;
        double total, running_percent;
        enum counter counter;
        bool user_only;
    } cases[] = {
        {"90321344;;cycles;1000;100.00;2.9;GHz\n", 90321344, 100, COUNTER_CYCLES, false},
        {"{\"ns\": 5}\n7;;instructions;9;100.00;;\n5;;cycles:u;4;40.50;;\r\n;;;;;0.5;stalls", 5,
         40.5, COUNTER_CYCLES, true},
        {"1.50;msec;task-clock;1500000;100.00;0.9;CPUs", 1.5e6, 100, COUNTER_TASK_CLOCK, false},
        {"1500000;;task-clock;1500000;100.00;0.9;CPUs", 1.5e6, 100, COUNTER_TASK_CLOCK, false},
        {"<not counted>;;cpu_atom/cycles/u;0;0.00;;\n8;;cpu_core/cycles/u;9;100.00;;", 8, 100,
         COUNTER_CYCLES, true},
        {"8;;cpu_core/cycles:u/;9;99.00;;\n999;;cpu_atom/cycles:u/;1;1.00;;", 8, 99, COUNTER_CYCLES,
         true},
        {"6;;cpu_core/L1-dcache-loads/;9;100.00;;\n<not supported>;;cpu_atom/L1-dcache-loads/;0;0",
         6, 100, COUNTER_L1_LOADS, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct reading reading = reading_parse(cases[i].output, cases[i].counter);
        assert_int_equal(reading.state, READING_COUNTED);
        assert_true(reading.total == cases[i].total);
        assert_true(reading.running_percent == cases[i].running_percent);
        assert_int_equal(reading.user_only, cases[i].user_only);
    }
}

TEST(nothing_else_passes_for_a_count)
{
    static const char *const outputs[] = {"",
                                          "cycles",
                                          "0;;cycles;9;100.00;;",
                                          "-5;;cycles;9;100.00;;",
                                          "inf;;cycles;9;100.00;;",
                                          "1,5;;cycles;9;100,00;;",
                                          "<not counted>;;cycles;0;0.00;;",
                                          "5;;ref-cycles;9;100.00;;"};
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        assert_int_equal(reading_parse(outputs[i], COUNTER_CYCLES).state, READING_NOT_COUNTED);
    assert_int_equal(reading_parse("<not supported>;;cycles:u;0;100.00;;", COUNTER_CYCLES).state,
                     READING_NOT_SUPPORTED);
}

TEST(a_complaint_tells_a_locked_machine_from_one_without_counters)
{
    assert_int_equal(perf_failure("perf_event_paranoid setting is 4:"), READING_NOT_PERMITTED);
    assert_int_equal(perf_failure("The sys_perf_event_open() syscall returned with 19"),
                     READING_NOT_SUPPORTED);
    assert_int_equal(perf_failure("WARNING: perf not found for kernel"), READING_NOT_COUNTED);
}

SUITE(NULL, NULL)
