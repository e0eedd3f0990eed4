/* Copies and fills from many threads into adjacent bytes, and from a signal handler. */
#include "tests/unit.h"

#include <pthread.h>
#include <signal.h>
#include <smartcopy.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/time.h>

enum { THREADS = 8, LONGEST = 1100, LEAST_ROUNDS = 150, LEAST_INTERRUPTIONS = 50 };
static const size_t sizes[] = {1, 3, 7, 13, 31, 63, 100, 200, 400, LONGEST};

static uint8_t patterns[LONGEST + 256];
static uint8_t slots[COUNT_OF(sizes)][THREADS * LONGEST];
static atomic_uint faults, interruptions;
static atomic_bool stop;

static void verify(const uint8_t *slot, size_t n, size_t pattern)
{
    if (memcmp(slot, patterns + pattern % 256, n) != 0)
        faults++;
}

static void copy_and_verify(uint8_t *slot, size_t n, size_t pattern)
{
    (smartcopy_memset)(slot, (int)pattern, n);
    if (slot[0] != (uint8_t)pattern || memcmp(slot, slot + 1, n - 1) != 0)
        faults++;
    (smartcopy_memcpy)(slot, patterns + pattern % 256, n);
    verify(slot, n, pattern);
}

/* A neighbour that wrote one of these bytes back, even with the value it had read, would undo it.
 */
static void *fill_own_slots(void *argument)
{
    const size_t thread = (uintptr_t)argument;
    for (size_t round = 0; round < LEAST_ROUNDS || !stop; round++)
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            uint8_t *const slot = slots[i] + thread * sizes[i];
            if (round)
                verify(slot, sizes[i], round - 1);
            copy_and_verify(slot, sizes[i], round);
        }
    return NULL;
}

static void copy_each_size(void)
{
    uint8_t slot[LONGEST];
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        copy_and_verify(slot, sizes[i], interruptions);
}

static void on_timer(int signal)
{
    (void)signal;
    copy_each_size();
    interruptions++;
}

TEST(threads_and_handlers_do_not_disturb_each_other)
{
    for (size_t i = 0; i < sizeof patterns; i++)
        patterns[i] = (uint8_t)(i * 7);
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, fill_own_slots, (void *)i), 0);

    const struct sigaction action = {.sa_handler = on_timer, .sa_flags = SA_RESTART};
    assert_int_equal(sigaction(SIGPROF, &action, NULL), 0);
    assert_int_equal(setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL), 0);
    while (interruptions < LEAST_INTERRUPTIONS)
        copy_each_size();
    assert_int_equal(setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 0}}, NULL), 0);

    stop = true;
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    assert_int_equal(faults, 0);
}

SUITE(NULL, NULL)
