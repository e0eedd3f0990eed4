/* Were our functions hidden here, the address of an ifunc would be that of a stub which jumps to
 * it, and smartcopy would be timed with a jump that programs do not make. */
#undef SMARTCOPY_EMBEDDED_

#include "cli/race/routine.h"

#include "base/text.h"
#include "cli/host/host.h"
#include "cli/util/memory.h"

#include <dlfcn.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* A prime, so that bytes taken from the wrong place differ. */
enum { PERIOD = 65521 };

static bool repeats_block(const char *bytes, size_t size, const char block[PERIOD])
{
    for (size_t at = 0; at < size; at += PERIOD)
        if (memcmp(bytes + at, block, smaller(size - at, PERIOD)) != 0)
            return false;
    return true;
}

void routine_verify(struct routine routine, char *dst, char *src, size_t size)
{
    static char pattern[PERIOD], filled[PERIOD]; /* neither holds a 0 */
    for (size_t i = 0; !pattern[PERIOD - 1]; i++) {
        pattern[i] = (char)(1 + (i * UINT64_C(0x9e3779b97f4a7c15) >> 56) % 255);
        filled[i] = (char)0xa5;
    }
    if (size) /* or else either may be NULL */
        memset(dst, 0, size);
    if (routine.operation == OPERATION_FILL) {
        if (routine.plan)
            smartcopy_plan_filler(routine.plan->kernel)(dst, *filled, size, routine.plan);
        else
            routine.fill(dst, *filled, size);
        if (!repeats_block(dst, size, filled))
            fatal("%s does not fill %zu B correctly", routine.name, size);
        return;
    }
    for (size_t at = 0; at < size; at += PERIOD)
        memcpy(src + at, pattern, smaller(size - at, PERIOD));
    routine.copy(dst, src, size);
    const bool overlap =
        (uintptr_t)dst - (uintptr_t)src < size || (uintptr_t)src - (uintptr_t)dst < size;
    if (!repeats_block(dst, size, pattern) || (!overlap && !repeats_block(src, size, pattern)))
        fatal("%s does not copy %zu B correctly%s", routine.name, size,
              overlap ? " between buffers that overlap" : "");
}

static struct routine on_trial;

/* It interrupts nothing but the peer, so it may print and exit. */
static void on_crash(int number)
{
    if (number == SIGILL)
        fatal("%s uses an instruction that this CPU lacks", on_trial.name);
    fatal("%s crashes when it is called as %s", on_trial.name, operation_name(on_trial.operation));
}

/* A symbol may be data, or code for another CPU. */
static void try_peer(struct routine peer)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL};
    static const size_t distances[] = {0, 1, 16, 2053};
    enum { LARGEST = 256 << 10, GUARD = 0x5a };
    static _Alignas(PAGE_BYTES) char src[LARGEST], room[LARGEST + 2 * PAGE_BYTES];
    struct sigaction before[COUNT_OF(signals)];
    on_trial = peer;
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = on_crash}, &before[i]);
    for (size_t size = 0; size <= LARGEST; size += 1 + size / 2)
        for (size_t i = 0; i < COUNT_OF(distances); i++) {
            char *const dst = room + PAGE_BYTES + distances[i];
            dst[-1] = dst[size] = GUARD;
            routine_verify(peer, dst, src, size);
            if (dst[-1] != GUARD || dst[size] != GUARD)
                fatal("%s writes outside its destination in a call of %zu B", peer.name, size);
        }
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &before[i], NULL);
}

struct routine routine_peer(const char *spec, enum operation operation)
{
    const char *colon = strrchr(spec, ':');
    if (!colon || colon == spec || !colon[1])
        fatal("'%s' is not of the form LIB.so:SYMBOL", spec);
    /* A bare name is a file here when there is one, and else is for the loader to find. */
    const char *const file = formatted("%.*s", (int)(colon - spec), spec);
    const bool is_here = !strchr(file, '/') && access(file, F_OK) == 0;
    void *library = dlopen(is_here ? formatted("./%s", file) : file, RTLD_NOW | RTLD_LOCAL);
    void *symbol = library ? dlsym(library, colon + 1) : NULL;
    if (!symbol) {
        const char *why = dlerror();
        fatal("cannot load '%s': %s", spec, why ? why : "the symbol is null");
    }
    const char *slash = strrchr(spec, '/');
    const struct routine peer = {slash ? slash + 1 : spec, operation,
                                 .copy = (smartcopy_copy_fn *)(uintptr_t)symbol};
    try_peer(peer);
    return peer;
}

bool routine_is_called(const char *typed, const char *name)
{
    for (; *typed && *name; typed++, name++)
        if ((strchr("- ", *typed) ? '_' : to_lower(*typed)) != *name)
            return false;
    return *typed == *name;
}

struct routine routine_named(const char *name, enum operation operation)
{
    if (strchr(name, ':'))
        return routine_peer(name, operation);
    const struct routine fixed[] = {
        {"smartcopy", OPERATION_COPY, .copy = smartcopy_memcpy},
        {"smartcopy", OPERATION_FILL, .fill = smartcopy_memset},
        {"libc", OPERATION_COPY, .copy = memcpy},
        {"libc", OPERATION_FILL, .fill = memset},
        {"stream", OPERATION_COPY, .copy = smartcopy_stream},
        {"rep_movsb", OPERATION_COPY, .copy = smartcopy_rep_copier()},
        {"rep_stosb", OPERATION_FILL, .fill = smartcopy_rep_filler()},
    };
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        if (fixed[i].operation == operation && fixed[i].copy &&
            routine_is_called(name, fixed[i].name))
            return fixed[i];
    for (enum kernel kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        const char *const label = smartcopy_kernel_label(kernel);
        if (routine_is_called(name, label) && smartcopy_kernel_runs_on(kernel, &host_get()->cpu))
            return (struct routine){
                label, operation, .copy = smartcopy_kernel_find(label),
                .plan = operation == OPERATION_FILL ? smartcopy_kernel_plan(kernel) : NULL};
    }
    fatal("no routine '%s' on this CPU for %s; see 'smartcopy bench --help', and the kernels that "
          "'smartcopy info' lists",
          name, operation_name(operation));
}
