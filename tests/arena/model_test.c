#include "arena/poison.h"
#include "tests/arena/model.h"
#include "tests/unit.h"

enum { SCRIPT_SIZE = 2000 };

/* valgrind is some fifty times slower. */
static uint64_t seeds(uint64_t natively)
{
    return smartcopy_poison_enabled() ? natively / 20 : natively;
}

static size_t run_seed(uint64_t seed, struct backing faults)
{
    uint8_t script[SCRIPT_SIZE];
    for (size_t i = 0; i < sizeof script; i++)
        script[i] = (uint8_t)random_below(&seed, 256);
    return model_run(script, sizeof script, faults);
}

TEST(random_calls_agree_with_the_model)
{
    size_t calls = 0;
    for (uint64_t seed = 0; seed < seeds(2000); seed++)
        calls += run_seed(seed, (struct backing){0});
    assert_true(calls > seeds(2000));
}

TEST(any_backing_call_may_fail_once_or_for_good)
{
    size_t injected = 0;
    for (uint64_t seed = 0; seed < seeds(60); seed++) {
        const size_t calls = run_seed(seed, (struct backing){0});
        for (size_t call = 1; call <= calls; call++, injected++) {
            run_seed(seed, (struct backing){.refuse_call = call});
            run_seed(seed, (struct backing){.refuse_call = call, .stay_refusing = true});
        }
    }
    assert_true(injected > seeds(60));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_calls_agree_with_the_model),
        cmocka_unit_test(any_backing_call_may_fail_once_or_for_good),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
