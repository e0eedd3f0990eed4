#include "cli/profile/advice.h"

#include "base/prefault.h"
#include "cli/fixes/apply.h"
#include "cli/host/exposure.h"
#include "cli/host/host.h"
#include "cli/race/timing.h"

#include <math.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

static const double worthwhile_speedup = 1.05;

/* Measured on a Zen 3 in a virtual machine. */
static const double copy_call_seconds = 4e-9, copy_byte_seconds = 1 / 15e9;
static const double counted_copy_seconds = 8e-9, counted_transfer_seconds = 1.3e-6;
static const double launch_seconds = 0.0015; /* that `run` adds */
/* Of the faults' time. */
static const double saved_by_prefaulting = 0.4, saved_by_huge_pages = 0.8;
/* Small blocks are reached at random, so huge pages spare them TLB misses too: this much of their
 * faults' time, up to this much of the run's. */
static const double saved_in_tlb = 0.7, most_in_tlb = 0.1;

/* Measured on a Zen 4, where its cliff is steep. */
static const double zen4_cliff_byte_seconds = 1 / 1.8e9;

/* A heap is sparse if huge pages would add this much to the memory that the run touched. */
static const double sparse_growth = 0.25;

/* So that estimates which add up to more than the whole run still leave some of it. */
static const double largest_share = 0.9;

static double thread_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* It varies several times over between machines, and most under a hypervisor. */
static double measure_fault(void)
{
    enum { ROUNDS = 7, PAGES = 512, SIZE = PAGES * PAGE_BYTES };
    double seconds[ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++) {
        const double start = thread_seconds();
        char *const block =
            mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (block == MAP_FAILED)
            fatal_errno("cannot time a page fault");
        madvise(block, SIZE, MADV_NOHUGEPAGE);
        for (size_t page = 0; page < PAGES; page++)
            ((volatile char *)block)[page * PAGE_BYTES] = 1;
        munmap(block, SIZE);
        seconds[round] = (thread_seconds() - start) / PAGES;
    }
    return quantile(seconds, ROUNDS, 0.5);
}

static bool run_turns_on(enum fix fix, enum choice choice, const struct cpu *cpu)
{
    struct request request = {0};
    request.choices[fix] = choice;
    if (!request_decide(&request, fix, cpu).wanted)
        return false;
    struct evidence evidence = {.name = ""};
    evidence.delivered[fix] = fix_apply(fix, cpu);
    return judge(fix, &evidence).state == STATE_ON;
}

size_t machine_cliff_end(void)
{
    const struct cpu *const cpu = &host_get()->cpu;
    return cpu_has_cliff(cpu) ? cliff_steep_end(cpu) : 0;
}

struct machine machine_measure(void)
{
    const struct cpu *const cpu = &host_get()->cpu;
    struct machine machine = {.fault_seconds = measure_fault()};
    if (cpu_has_cliff(cpu)) {
        machine.cliff_byte_seconds =
            cpu->uarch == UARCH_ZEN4 ? zen4_cliff_byte_seconds : 1e-9 / CLIFF_GIGABYTES_PER_SECOND;
        machine.libc_is_exposed = exposure_of_libc(cpu).exposed != EXPOSED_NO;
        machine.linux_is_exposed = cpu_has_read_cliff(cpu);
    }
    machine.cures[CURE_MEMCPY] = run_turns_on(FIX_MEMCPY, CHOICE_AUTOMATIC, cpu);
    machine.cures[CURE_IO] = run_turns_on(FIX_IO, CHOICE_AUTOMATIC, cpu);
    machine.has_huge_heap = run_turns_on(FIX_HUGE_HEAP, CHOICE_ON, cpu) &&
                            prctl(PR_GET_THP_DISABLE, 0L, 0L, 0L, 0L) != 1;
    machine.has_prefault =
        run_turns_on(FIX_PREFAULT, CHOICE_ON, cpu) && smartcopy_pages_prefault_pays();
    return machine;
}

static double cliff_seconds(const struct counts *counts, enum cure cure,
                            const struct machine *machine)
{
    const bool is_slow = cure == CURE_MEMCPY ? machine->libc_is_exposed : machine->linux_is_exposed;
    return is_slow ? (double)counts->cliff_bytes[cure] * machine->cliff_byte_seconds : 0;
}

static double share_of(double part, double whole)
{
    return part <= 0 ? 0 : part < largest_share * whole ? part / whole : largest_share;
}

static double without_profiler(const struct counts *counts, double cpu_seconds)
{
    const uint64_t transfers = counts->total[KIND_READ].calls + counts->total[KIND_WRITE].calls;
    const double ours = (double)counts->total[KIND_COPY].calls * counted_copy_seconds +
                        (double)transfers * counted_transfer_seconds;
    return cpu_seconds * (1 - share_of(ours, cpu_seconds));
}

/* Memory that came in huge pages, or was never touched, is in `bytes` but met no fault. */
static double seconds_to_fault(uint64_t bytes, struct usage usage, const struct machine *machine)
{
    const uint64_t pages = bytes / PAGE_BYTES;
    return (double)(pages < usage.faults ? pages : usage.faults) * machine->fault_seconds;
}

/* `cured` is the time that plain `run` would save, and the others what each option would add. */
static void choose(struct advice *advice, double cured, double by_huge_heap, double by_prefault)
{
    const double whole = advice->cpu_seconds, by_option = fmax(by_huge_heap, by_prefault);
    const double plain = 1 / (1 - share_of(cured - launch_seconds, whole));
    const double with_option = 1 / (1 - share_of(cured + by_option - launch_seconds, whole));
    /* An option has its risks, so where plain `run` does the job it must earn its own place. */
    const bool is_plain =
        by_option <= 0 || (plain >= worthwhile_speedup && with_option < plain * worthwhile_speedup);
    advice->best = is_plain                     ? REMEDY_RUN
                   : by_prefault > by_huge_heap ? REMEDY_PREFAULT
                                                : REMEDY_HUGE_HEAP;
    advice->speedup = is_plain ? plain : with_option;
    advice->is_worthwhile = advice->speedup >= worthwhile_speedup;
}

static const char *against_prefault(const struct advice *advice, const struct machine *machine)
{
    if (!machine->has_prefault)
        return "it cannot be used here";
    if (!advice->is_worthwhile || advice->best == REMEDY_RUN)
        return "it would not gain 5%";
    return advice->best == REMEDY_HUGE_HEAP ? "--huge-heap gains more" : NULL;
}

struct advice advise(const struct counts *counts, struct usage usage, const struct machine *machine)
{
    const double whole = without_profiler(counts, usage.cpu_seconds);
    const struct heap_bytes bytes = counts->heap;
    const double heap = seconds_to_fault(
        bytes.fresh > bytes.unused ? bytes.fresh - bytes.unused : 0, usage, machine);
    const double small_blocks = fmin(heap, seconds_to_fault(bytes.small, usage, machine));
    const double by_huge_heap =
        heap * saved_by_huge_pages + fmin(small_blocks * saved_in_tlb, whole * most_in_tlb);
    const double large_calls = seconds_to_fault(counts->prefault_bytes, usage, machine);
    const struct amount copies = counts->total[KIND_COPY];
    double cured = 0, incurable = 0;
    for (enum cure cure = 0; cure < CURE_COUNT; cure++)
        *(machine->cures[cure] ? &cured : &incurable) += cliff_seconds(counts, cure, machine);

    struct advice advice = {
        .cpu_seconds = whole,
        .fault_share = share_of((double)usage.faults * machine->fault_seconds, whole),
        .heap_share = share_of(heap, whole),
        .copy_share = share_of((double)copies.calls * copy_call_seconds +
                                   (double)copies.bytes * copy_byte_seconds,
                               whole),
        .cliff_share = share_of(cured + incurable, whole),
        .incurable_share = share_of(incurable, whole),
        .heap_is_sparse = (double)bytes.spread > sparse_growth * (double)usage.faults * PAGE_BYTES,
    };
    choose(&advice, cured, machine->has_huge_heap && !advice.heap_is_sparse ? by_huge_heap : 0,
           machine->has_prefault ? large_calls * saved_by_prefaulting : 0);
    advice.against_prefault = against_prefault(&advice, machine);
    return advice;
}
