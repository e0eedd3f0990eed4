#include "cli/fixes/judge.h"

#include "cli/util/memory.h"

#include <stdio.h>

struct verdict verdict_of(enum state state, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const struct verdict verdict = {state, vformatted(format, arguments)};
    va_end(arguments);
    return verdict;
}

void evidence_add_library(struct evidence *evidence, const char *path, struct bytes file)
{
    const char *const name = basename(path);
    if (starts_with(name, "libsmartcopy-") || starts_with(name, "libpthread"))
        return;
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
    if (fix == FIX_TUNABLE && glibc_predates_rep_movsb(evidence->glibc_minor))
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
