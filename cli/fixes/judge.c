#include "cli/fixes/judge.h"

#include "cli/fixes/environment.h"
#include "cli/util/memory.h"

#include <link.h>
#include <stdio.h>

struct verdict verdict_of(enum state state, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const struct verdict verdict = {state, vformatted(format, arguments)};
    va_end(arguments);
    return verdict;
}

static void add_rival(struct evidence *evidence, const char *name, struct bytes file)
{
    evidence->image.has_sanitizer |= image_is_sanitizer(file);
    for (enum fix fix = 0; fix < FIX_COUNT; fix++) {
        if (evidence->rivals[fix].state == STATE_OFF)
            continue;
        const char *const function = image_exports(file, fix_facts[fix].functions);
        if (function)
            evidence->rivals[fix] =
                verdict_of(STATE_OFF, "%s defines %s, and keeps those calls", name, function);
    }
}

void evidence_add_library(struct evidence *evidence, const char *path, struct bytes file)
{
    const char *const name = basename(path);
    if (!starts_with(name, "libsmartcopy-") && !starts_with(name, "libpthread"))
        add_rival(evidence, name, file);
    bytes_unmap(file);
}

static bool linux_gives_huge_pages(void)
{
    char modes[64] = "[never]";
    FILE *const file = fopen("/sys/kernel/mm/transparent_hugepage/enabled", "re");
    if (!file)
        return false; /* glibc then asks for none */
    const bool gives = fgets(modes, sizeof modes, file) && !strstr(modes, "[never]");
    fclose(file);
    return gives;
}

static struct verdict judge_alone(enum fix fix, const struct evidence *evidence)
{
    const struct image *const image = &evidence->image;
    if (fix == FIX_MEMCPY && image->has_dropin && !image->has_sanitizer)
        return verdict_of(STATE_LINKED, "the program is linked with the drop-in");
    if (fix == FIX_TUNABLE && evidence->glibc_minor && evidence->glibc_minor < CLIFF_FIRST_GLIBC)
        return verdict_of(STATE_UNNEEDED, "glibc 2.%u does not use rep movsb",
                          evidence->glibc_minor);
    if (evidence->delivered[fix].state == STATE_OFF)
        return evidence->delivered[fix];
    const char *const bypass = fix_bypassed_by(fix, image);
    if (bypass)
        return verdict_of(STATE_OFF, "%s %s", evidence->name, bypass);
    if (evidence->rivals[fix].state == STATE_OFF)
        return evidence->rivals[fix];
    if (fix == FIX_HUGE_HEAP && !linux_gives_huge_pages())
        return verdict_of(STATE_OFF, "Linux gives no transparent huge pages here");
    return evidence->delivered[fix];
}

/* It is our own routines that prefault copies, so the program must get them somehow. */
struct verdict judge(enum fix fix, const struct evidence *evidence)
{
    const struct verdict alone = judge_alone(fix, evidence);
    if (fix != FIX_PREFAULT || alone.state != STATE_ON || evidence->image.has_library)
        return alone;
    const struct verdict copies = judge_alone(FIX_MEMCPY, evidence);
    return copies.state >= STATE_UNKNOWN ? copies : alone;
}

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
    evidence_add_library(evidence, object->dlpi_name, bytes_map(object->dlpi_name));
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
        evidence_add_library(&evidence, program->path, bytes_map(program->path));
        dl_iterate_phdr(add_own_library, &evidence);
    }
    for (enum fix fix = 0; fix < FIX_COUNT; fix++)
        verdicts[fix] = judge(fix, &evidence);
}
