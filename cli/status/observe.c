#include "cli/status/observe.h"

#include "base/note.h"
#include "cli/status/tunable.h"
#include "cli/util/units.h"

#include <errno.h>
#include <stdlib.h>

static const struct verdict memory_is_closed = {STATE_UNKNOWN,
                                                "its memory cannot be read; ask as root"};

/* Returns libc's rank. */
static size_t add_libraries(struct evidence *evidence, const struct objects *objects)
{
    const struct object *const end = objects->list + objects->count;
    size_t libc_rank = SIZE_MAX;
    for (const struct object *object = objects->list; object < end; object++)
        if (object->rank && is_libc(object->path))
            libc_rank = smaller(libc_rank, object->rank);
    for (const struct object *object = objects->list; object < end; object++)
        if (object->rank && object->rank < libc_rank)
            evidence_add_library(evidence, object->path, object_file(objects, object));
    return libc_rank;
}

static struct verdict observe_preload(struct evidence *evidence, const struct objects *objects,
                                      enum fix fix, size_t libc_rank)
{
    const struct object *const preload = objects_find(objects, fix_facts[fix].preload);
    if (!preload)
        return verdict_of(STATE_OFF, "it is not loaded");
    if (objects->memory < 0)
        return memory_is_closed;
    if (objects->program && (!preload->rank || preload->rank > libc_rank))
        return verdict_of(STATE_OFF, "it was loaded after libc, so it gets no calls");
    uint8_t aside = 0;
    object_note(objects, preload, NOTE_STEPPED_ASIDE, &aside, sizeof aside);
    if (aside & ASIDE_FILTERED)
        return verdict_of(STATE_OFF,
                          "it has stepped aside for a seccomp filter, or a chance of one");
    if (aside && evidence->rivals[fix].state != STATE_OFF)
        evidence->rivals[fix] = verdict_of(STATE_OFF, "it has stepped aside for another library");
    if (evidence->image.linkage == LINKAGE_UNKNOWN)
        return verdict_of(STATE_UNKNOWN, "it is loaded, but the program's file cannot be read");
    return preload->is_deleted ? verdict_of(STATE_ON, "its file has since been replaced or removed")
                               : VERDICT_ON;
}

static struct verdict observe_setting(const struct objects *objects, enum fix fix)
{
    const struct glibc_setting *const setting = fix_facts[fix].settings;
    if (objects->memory < 0)
        return memory_is_closed;
    const struct live_tunable live = tunable_read(objects, setting->name);
    if (live.state == LIVE_UNKNOWN)
        return verdict_of(STATE_UNKNOWN, "its glibc's table of tunables cannot be read");
    if (live.state == LIVE_ABSENT)
        return verdict_of(STATE_OFF, "its C library has no such tunable");
    if (live.value >= setting->value)
        return VERDICT_ON;
    if (!live.value || fix != FIX_TUNABLE)
        return verdict_of(STATE_OFF, "%s is not set", setting->name);
    /* This is how a glibc that knows of the cliff keeps off it. */
    const uint64_t end = tunable_read(objects, "glibc.cpu.x86_non_temporal_threshold").value;
    if (end && live.value >= end)
        return verdict_of(STATE_UNNEEDED, "its glibc leaves no size to rep movsb");
    return verdict_of(STATE_OFF, "glibc's threshold for rep movsb is %s",
                      size_label(live.value).text);
}

/* Each object that prefaults has a threshold of its own. */
static void observe_prefaulting(struct evidence *evidence, const struct objects *objects)
{
    const struct verdict none = {STATE_OFF, "nothing in it has a prefault_min in force"};
    struct verdict *const copies = &evidence->delivered[FIX_PREFAULT];
    struct verdict *const reads = &evidence->delivered[FIX_PREFAULT_READS];
    *copies = objects->memory < 0 ? memory_is_closed : none;
    for (size_t i = 0; i < objects->count; i++) {
        const char *const name = basename(objects->list[i].path);
        size_t min;
        if (!object_note(objects, &objects->list[i], NOTE_PREFAULT_MIN, &min, sizeof min))
            continue;
        const struct verdict found =
            min == SIZE_MAX ? none : verdict_of(STATE_ON, "from %s", size_label(min).text);
        if (starts_with(name, fix_facts[FIX_PREFAULT_READS].preload)) {
            *reads = reads->state == STATE_ON ? found : *reads;
        } else if (found.state == STATE_ON) {
            *copies = found;
            evidence->image.has_library |= !starts_with(name, "libsmartcopy-");
        }
    }
}

static void judge_all_alike(struct verdict verdicts[FIX_COUNT], struct verdict same)
{
    for (enum fix fix = 0; fix < FIX_COUNT; fix++)
        verdicts[fix] = same;
}

static void judge_objects(struct verdict verdicts[FIX_COUNT], const struct objects *objects)
{
    const struct bytes file = object_file(objects, objects->program);
    struct evidence evidence = {.name = "the program", .image = image_parse(file)};
    bytes_unmap(file);
    if (!objects->count || evidence.image.linkage == LINKAGE_FOREIGN) {
        judge_all_alike(verdicts, verdict_of(STATE_OFF, "it " IMAGE_IS_FOREIGN));
        return;
    }
    if (objects->loader)
        evidence.glibc_minor =
            glibc_identify((struct bytes){"", 0}, basename(objects->loader->path)).minor;
    const size_t libc_rank = add_libraries(&evidence, objects);
    for (enum fix fix = 0; fix < FIX_COUNT; fix++)
        if (fix_facts[fix].preload)
            evidence.delivered[fix] = observe_preload(&evidence, objects, fix, libc_rank);
        else if (fix_facts[fix].settings)
            evidence.delivered[fix] = observe_setting(objects, fix);
    observe_prefaulting(&evidence, objects);
    for (enum fix fix = 0; fix < FIX_COUNT; fix++)
        verdicts[fix] = judge(fix, &evidence);
}

bool observe(struct verdict verdicts[FIX_COUNT], struct process *process)
{
    const char *const folder = process_folder(process);
    if (!folder)
        return false;
    struct objects objects;
    if (objects_open(&objects, folder)) {
        judge_objects(verdicts, &objects);
        objects_close(&objects);
    } else {
        judge_all_alike(verdicts, verdict_of(STATE_UNKNOWN, "its mappings cannot be read: %s",
                                             strerror(errno)));
    }
    return process_folder(process);
}
