/* The timing core. Contestants take short turns in rounds, and each round starts with the next of
 * them, so that whatever else the machine does falls on all alike. */
#ifndef CLI_RACE_TIMING_H
#define CLI_RACE_TIMING_H

#include <stddef.h>

enum { MAX_ROUNDS = 101 };

struct contestant {
    void (*run)(void *job, size_t repeats); /* does the job that many times */
    void *job;
    void (*prepare)(void *job); /* if set, runs before each turn and is not timed */
    size_t repeats;             /* in a turn; while 0, take_turns() chooses it */
    size_t rounds;              /* run so far */
    double seconds[MAX_ROUNDS]; /* of one repeat, in each round */
};

/* Keeps this process, and its future children, on the core where it is now, if it may. */
void pin_to_core(void);
void unpin_from_core(void); /* gives it back the cores that it had */

double now_seconds(void);
double seconds_of(void (*run)(void *job, size_t repeats), void *job, size_t repeats);

/* Adds `rounds` rounds, to at most MAX_ROUNDS in all, with turns of about `turn_seconds` or else of
 * one repeat. A sweep that comes back for more rounds later is proof against a burst of noise. */
void take_turns(struct contestant *contestants, size_t count, size_t rounds, double turn_seconds);

/* The value that `share` of the others lie below. Sorts them; count > 0. */
double quantile(double *values, size_t count, double share);

/* The median, between the first and third quartiles. */
struct spread {
    double low, median, high;
};

struct spread contestant_seconds(const struct contestant *contestant);

/* How many times faster `first` was than `rival` of the same race, round by round. */
struct spread contestant_speedup(const struct contestant *first, const struct contestant *rival);

#endif
