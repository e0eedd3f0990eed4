#include "preload/io/backoff.h"

#include "base/bytes.h"

#include <stdatomic.h>
#include <stdint.h>

enum {
    /* Measured on Zen 3: from here, what a read gains exceeds two system calls. */
    PAYING_MIN = 8 << 10,
    /* After that many, we skip 64 reads or 1 MiB, whichever comes first. */
    MISSES_ALLOWED = 4,
    SKIPS = 64,
    BYTES_PER_SKIP = 16 << 10,
    RECORD_COUNT = 256,
};

struct record {
    uint32_t size;
    uint8_t misses, skips_left;
    uint16_t starved; /* the last miss was for want of data */
};

static _Atomic struct record records[RECORD_COUNT];

static struct record load(int fd, size_t size)
{
    const struct record record =
        atomic_load_explicit(&records[(unsigned)fd % RECORD_COUNT], memory_order_relaxed);
    return record.size == (uint32_t)size ? record : (struct record){.size = (uint32_t)size};
}

bool backoff_skips(int fd, size_t size)
{
    return load(fd, size).skips_left;
}

ssize_t backoff_record(int fd, size_t size, enum attempt attempt, ssize_t result)
{
    struct record record = load(fd, size);
    const bool plenty = result >= PAYING_MIN;
    if (plenty && (attempt == ATTEMPT_STEERED || (attempt == ATTEMPT_SKIPPED && record.starved))) {
        record = (struct record){.size = record.size};
    } else if (attempt == ATTEMPT_SKIPPED) {
        const size_t skips = result > BYTES_PER_SKIP ? (size_t)result / BYTES_PER_SKIP : 1;
        record.skips_left = (uint8_t)(record.skips_left - smaller(skips, record.skips_left));
    } else {
        record.starved = !plenty;
        if (record.misses < MISSES_ALLOWED)
            record.misses++;
        if (record.misses == MISSES_ALLOWED)
            record.skips_left = SKIPS;
    }
    atomic_store_explicit(&records[(unsigned)fd % RECORD_COUNT], record, memory_order_relaxed);
    return result;
}
