#include "cli/status/judge.h"

#include "base/note.h"
#include "cli/launch/fixes.h"
#include "cli/status/tunable.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

#define OUR_PREFIX "libsmartcopy-"

PRINTF_LIKE(2, 3) static struct verdict verdict(enum fix_state state, const char *format, ...)
{
    struct verdict made = {.state = state};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.reason, sizeof made.reason, format, arguments);
    va_end(arguments);
    return made;
}

static const struct verdict memory_is_closed = {STATE_UNKNOWN,
                                                "its memory cannot be read; ask as root"};
static const struct verdict no_prefault_min = {STATE_OFF,
                                               "nothing in it has a prefault_min in force"};

static bool is_named(const struct object *object, const char *prefix)
{
    return strncmp(basename(object->path), prefix, strlen(prefix)) == 0;
}

/* The executable that Linux started can be read even when it is deleted, but may be the loader. */
static struct bytes file_of(const struct objects *objects, const struct object *object)
{
    const bool was_started = object == objects->program && !objects->loader_was_started;
    return object_file(objects, was_started ? NULL : object);
}

/* A call goes to the first object that exports its name. Ours pass on what they do not handle. */
static struct verdict judge_order(const struct objects *objects, const struct object *preload,
                                  const char *function)
{
    struct verdict result = {.state = STATE_ON};
    for (size_t i = 0; i < objects->count; i++) {
        const struct object *const other = &objects->list[i];
        if (!other->rank || other->rank >= preload->rank || is_named(other, OUR_PREFIX))
            continue;
        if (is_named(other, "libc.so") || is_named(other, "libc-2."))
            return verdict(STATE_OFF, "it was loaded after libc, so it gets no calls");
        const struct bytes file = file_of(objects, other);
        if (!file.size || image_exports(file, function))
            result = verdict(STATE_UNKNOWN, "%s comes first, and may take the calls to %s",
                             basename(other->path), function);
        bytes_unmap(file);
    }
    return result;
}

static struct verdict judge_preload(const struct objects *objects, const struct image *image,
                                    enum fix fix)
{
    const struct object *const preload = objects_find(objects, fix_facts[fix].preload);
    if (!preload)
        return verdict(STATE_OFF, "it is not loaded");
    const char *const bypass = fix_bypassed_by(fix, image);
    if (bypass)
        return verdict(STATE_OFF, "it is loaded, but the program %s", bypass);
    char stepped_aside;
    if (object_note(objects, preload, NOTE_STEPPED_ASIDE, &stepped_aside, 1) && stepped_aside)
        return verdict(STATE_OFF, "it is loaded, but has stepped aside");
    if (fix != FIX_MEMCPY && objects->memory < 0) /* the others may have stepped aside */
        return memory_is_closed;
    if (image->linkage == LINKAGE_UNKNOWN)
        return verdict(STATE_UNKNOWN, "it is loaded, but the program's file cannot be read");
    if (objects->program && !preload->rank)
        return verdict(STATE_OFF, "its file is mapped, but not as a preload");
    const struct verdict order = judge_order(objects, preload, fix_facts[fix].function);
    if (order.state == STATE_ON && preload->is_deleted)
        return verdict(STATE_ON, "its file has since been replaced or removed");
    return order;
}

static bool has_sanitizer(const struct objects *objects)
{
    for (size_t i = 0; i < objects->count; i++)
        if (sanitizer_checks_copies(basename(objects->list[i].path)))
            return true;
    return false;
}

static struct verdict judge_memcpy(const struct objects *objects, const struct image *image)
{
    return image->has_dropin && !has_sanitizer(objects)
               ? verdict(STATE_ON, "the program is linked with the drop-in")
               : judge_preload(objects, image, FIX_MEMCPY);
}

static struct verdict judge_without_tunable(const struct objects *objects)
{
    const char *const name = basename(objects->loader->path);
    const unsigned minor = glibc_identify((struct bytes){"", 0}, name).minor;
    if (glibc_predates_rep_movsb(minor))
        return verdict(STATE_UNNEEDED, "glibc 2.%u does not use rep movsb", minor);
    return verdict(STATE_OFF, "its C library has no such tunable");
}

static struct verdict judge_tunable(const struct objects *objects)
{
    if (objects->memory < 0)
        return memory_is_closed;
    const struct live_tunable threshold = tunable_read(objects, GLIBC_THRESHOLD_TUNABLE);
    if (threshold.state == LIVE_UNKNOWN)
        return verdict(STATE_UNKNOWN, "its glibc's table of tunables cannot be read");
    if (threshold.state == LIVE_ABSENT)
        return judge_without_tunable(objects);
    if (threshold.value >= FIXED_THRESHOLD)
        return (struct verdict){.state = STATE_ON};
    if (!threshold.value)
        return verdict(STATE_OFF, "it is not set");
    /* This is how a glibc that knows of the cliff keeps off it. */
    const uint64_t end = tunable_read(objects, "glibc.cpu.x86_non_temporal_threshold").value;
    if (end && threshold.value >= end)
        return verdict(STATE_UNNEEDED, "its glibc leaves no size to rep movsb");
    return verdict(STATE_OFF, "glibc's threshold for rep movsb is %s",
                   size_label(threshold.value).text);
}

/* Each object that prefaults has a threshold of its own. */
static struct verdict judge_threshold(const struct objects *objects, const struct object *object)
{
    size_t min;
    if (!object_note(objects, object, NOTE_PREFAULT_MIN, &min, sizeof min) || min == SIZE_MAX)
        return no_prefault_min;
    return verdict(STATE_ON, "from %s", size_label(min).text);
}

static struct verdict judge_prefault(const struct objects *objects, const struct verdict *copies)
{
    if (objects->memory < 0)
        return memory_is_closed;
    struct verdict best = no_prefault_min;
    for (size_t i = 0; i < objects->count; i++) {
        const struct object *const object = &objects->list[i];
        const bool is_memcpy_preload = is_named(object, fix_facts[FIX_MEMCPY].preload);
        if (is_named(object, OUR_PREFIX) && !is_memcpy_preload)
            continue;
        const struct verdict next = judge_threshold(objects, object);
        if (next.state == STATE_ON && (!is_memcpy_preload || copies->state == STATE_ON))
            return next;
        if (next.state == STATE_ON)
            best = verdict(copies->state, "it depends on the memcpy preload");
    }
    return best;
}

static struct verdict judge_prefault_reads(const struct objects *objects, const struct image *image)
{
    const struct verdict loaded = judge_preload(objects, image, FIX_PREFAULT_READS);
    if (loaded.state != STATE_ON)
        return loaded;
    return judge_threshold(objects, objects_find(objects, fix_facts[FIX_PREFAULT_READS].preload));
}

static void judge_all_alike(struct verdict verdicts[FIX_COUNT], struct verdict same)
{
    for (enum fix fix = 0; fix < FIX_COUNT; fix++)
        verdicts[fix] = same;
}

static void judge_objects(struct verdict verdicts[FIX_COUNT], const struct objects *objects)
{
    const struct bytes file = file_of(objects, objects->program);
    const struct image image = image_parse(file);
    bytes_unmap(file);
    if (!objects->count || image.linkage == LINKAGE_FOREIGN) {
        judge_all_alike(verdicts, verdict(STATE_OFF, "it is not a 64-bit x86 program"));
        return;
    }
    verdicts[FIX_MEMCPY] = judge_memcpy(objects, &image);
    verdicts[FIX_HUGE_HEAP] = verdict(STATE_UNKNOWN, "its settings are not read");
    verdicts[FIX_TUNABLE] = judge_tunable(objects);
    verdicts[FIX_IO] = judge_preload(objects, &image, FIX_IO);
    verdicts[FIX_PREFAULT] = judge_prefault(objects, &verdicts[FIX_MEMCPY]);
    verdicts[FIX_PREFAULT_READS] = judge_prefault_reads(objects, &image);
}

bool judge_process(struct judged *judged)
{
    char *folder = process_folder(&judged->process);
    if (!folder)
        return false;
    struct objects objects;
    if (objects_open(&objects, folder)) {
        judge_objects(judged->verdicts, &objects);
        objects_close(&objects);
    } else
        judge_all_alike(judged->verdicts,
                        verdict(STATE_UNKNOWN, "its mappings cannot be read: %s", strerror(errno)));
    free(folder);
    folder = process_folder(&judged->process);
    const bool still_lives = folder;
    free(folder);
    return still_lives;
}

enum fix_state judge_worst(const struct judged *judged, const bool expected[FIX_COUNT])
{
    enum fix_state worst = STATE_ON;
    for (enum fix fix = 0; fix < FIX_COUNT; fix++) {
        const enum fix_state state = judged->verdicts[fix].state;
        if (expected[fix] && state != STATE_UNNEEDED && state > worst)
            worst = state;
    }
    return worst;
}
