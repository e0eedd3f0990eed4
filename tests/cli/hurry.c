/* A preload with a clock that runs fast, so that check and tune reach their deadlines early. */
#include <time.h>

enum { PACE = 16, BILLION = 1000000000 };

int clock_gettime(clockid_t clock, struct timespec *time)
{
    static time_t start;
    (void)clock;
    timespec_get(time, TIME_UTC);
    start = start ? start : time->tv_sec;
    const long long ns = ((time->tv_sec - start) * (long long)BILLION + time->tv_nsec) * PACE;
    *time = (struct timespec){(time_t)(ns / BILLION), (long)(ns % BILLION)};
    return 0;
}
