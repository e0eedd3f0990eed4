#include "preload/profile/sites.h"

#include "preload/common/next.h"
#include "preload/profile/tables.h"

#include <dlfcn.h>
#include <link.h>

enum { MAX_SEGMENTS = 512 };

struct object {
    const char *path; /* empty for the main program */
    uintptr_t bias;   /* what the loader added to the addresses in its file */
};

/* The code that was loaded at start-up. Asking the loader later would take its lock. */
static struct segment {
    uintptr_t start, size;
    struct object object;
} segments[MAX_SEGMENTS];
static size_t segment_count;

static const char *program_path;

#ifdef DLFO_STRUCT_HAS_EH_DBASE /* glibc 2.35 added a way without the lock */
DEFINE_NEXT(_dl_find_object);

static bool find_dlopened(uintptr_t address, struct object *object)
{
    struct dl_find_object found;
    __typeof__(&_dl_find_object) const find = (__typeof__(find))next_known(&next__dl_find_object);
    if (!find || find((void *)address, &found))
        return false;
    *object = (struct object){found.dlfo_link_map->l_name, found.dlfo_link_map->l_addr};
    return true;
}
#else
#define find_dlopened(address, object) false
#endif

static bool find_object(uintptr_t address, struct object *object)
{
    for (size_t i = 0; i < segment_count; i++)
        if (address - segments[i].start < segments[i].size) {
            *object = segments[i].object;
            return true;
        }
    return find_dlopened(address, object);
}

static int note_segments(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size, (void)data;
    for (size_t i = 0; i < info->dlpi_phnum && segment_count < MAX_SEGMENTS; i++) {
        const ElfW(Phdr) *const header = &info->dlpi_phdr[i];
        if (header->p_type == PT_LOAD && header->p_flags & PF_X)
            segments[segment_count++] = (struct segment){info->dlpi_addr + header->p_vaddr,
                                                         header->p_memsz,
                                                         {info->dlpi_name, info->dlpi_addr}};
    }
    return 0;
}

void sites_start(const char *program)
{
    program_path = program;
    dl_iterate_phdr(note_segments, NULL);
}

struct site *site_of(struct tally *tally, enum kind kind, uintptr_t return_address)
{
    const uintptr_t call = return_address - 1;
    struct object object;
    if (!find_object(call, &object))
        return NULL;
    const struct module *const module =
        module_claim(tally, *object.path ? object.path : program_path);
    if (!module)
        return NULL;
    return site_claim(tally, site_key((size_t)(module - tally->modules), call - object.bias, kind));
}
