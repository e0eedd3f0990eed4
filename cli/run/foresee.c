#include "cli/run/foresee.h"

#include "cli/fixes/environment.h"

#include <link.h>

/* From this release, one malformed item makes glibc ignore all of GLIBC_TUNABLES. */
enum { FIRST_STRICT_GLIBC = 39 };

/* Why the fix will not get as far as the process, or NULL. It completes "PATH ...". */
static const char *obstacle_to(enum fix fix, const struct program *program)
{
    if (fix_facts[fix].preload)
        return program_ignores_preloads(program);
    if (fix == FIX_PREFAULT || program_ignores_variables(program))
        return program_ignores_variables(program);
    if (program_rejects_preloads(program))
        return program_rejects_preloads(program);
    if (program->image.linkage == LINKAGE_STATIC)
        return "is statically linked, with no glibc that reads tunables";
    if (fix == FIX_TUNABLE && !program->glibc.has_tunable)
        return "has a glibc without this tunable, new in 2.32";
    if (fix == FIX_HUGE_HEAP && !program->glibc.has_hugetlb)
        return "has a glibc whose malloc cannot ask for huge pages, new in 2.35";
    if (program->glibc.minor >= FIRST_STRICT_GLIBC &&
        environment_has_malformed_setting(&glibc_tunables))
        return "has a glibc that ignores GLIBC_TUNABLES for one malformed item";
    return NULL;
}

/* The loader has given us the user's preloads too, however they were named. */
static int add_own_library(struct dl_phdr_info *object, size_t size, void *evidence)
{
    (void)size;
    if (is_libc(object->dlpi_name))
        return 1;
    const struct bytes file = bytes_map(object->dlpi_name);
    evidence_add_library(evidence, object->dlpi_name, file);
    bytes_unmap(file);
    return 0;
}

void foresee(struct verdict verdicts[FIX_COUNT], const struct program *program)
{
    struct evidence evidence = {
        .name = program->path, .image = program->image, .glibc_minor = program->glibc.minor};
    for (enum fix fix = 0; fix < FIX_COUNT; fix++) {
        const char *const obstacle = obstacle_to(fix, program);
        evidence.delivered[fix] = obstacle && verdicts[fix].state == STATE_ON
                                      ? verdict_of(STATE_OFF, "%s %s", program->path, obstacle)
                                      : verdicts[fix];
    }
    if (program->image.linkage == LINKAGE_GLIBC) {
        const struct bytes file = bytes_map(program->path);
        evidence_add_library(&evidence, program->path, file);
        bytes_unmap(file);
        dl_iterate_phdr(add_own_library, &evidence);
    }
    for (enum fix fix = 0; fix < FIX_COUNT; fix++)
        verdicts[fix] = judge(fix, &evidence);
}
