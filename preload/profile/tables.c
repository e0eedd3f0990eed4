/* The tally's hash tables of files and of call sites. */
#include "preload/profile/profiler.h"

#include <dlfcn.h>
#include <link.h>

enum { MAX_PROBES = 64, MAX_SEGMENTS = 512 };

/* For a table whose slots start with their keys. */
static void *claim(void *table, size_t slot_count, size_t slot_size, uint64_t key)
{
    const size_t first = (key * 0x9e3779b97f4a7c15U) >> 40;
    for (size_t i = 0; i < MAX_PROBES; i++) {
        uint64_t *const slot = (void *)((char *)table + (first + i) % slot_count * slot_size);
        /* Reading first keeps a busy slot's cache line shared. */
        uint64_t found = __atomic_load_n(slot, __ATOMIC_RELAXED);
        if (!found)
            found = __sync_val_compare_and_swap(slot, 0, key);
        if (!found || found == key)
            return slot;
    }
    return NULL;
}

struct module *module_of(const char *path)
{
    uint64_t hash = 0xcbf29ce484222325U; /* FNV-1a */
    for (const char *c = path; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 0x100000001b3U;
    struct module *const module =
        claim(process.tally->modules, TALLY_MODULES, sizeof *module, hash | 1);
    if (!module)
        return NULL;
    /* Whoever finds the path unfinished writes it, so nobody waits for one that was killed. */
    volatile char *const stored = module->path;
    for (size_t i = 0; path[i] && i < sizeof module->path - 1; i++)
        if (stored[i] != path[i])
            stored[i] = path[i];
    return module;
}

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

void tables_start(const char *program)
{
    program_path = program;
    dl_iterate_phdr(note_segments, NULL);
}

struct site *site_of(enum kind kind, uintptr_t return_address)
{
    const uintptr_t call = return_address - 1;
    struct object object;
    if (!find_object(call, &object))
        return NULL;
    const struct module *const module = module_of(*object.path ? object.path : program_path);
    if (!module)
        return NULL;
    const uint64_t key =
        site_key((size_t)(module - process.tally->modules), call - object.bias, kind);
    return claim(process.tally->sites, TALLY_SITES, sizeof(struct site), key);
}
