/* dlsym(RTLD_NEXT) will not do. Before glibc 2.34 it lives in libdl, which a program need not have
 * loaded and we cannot ask for: with a glibc of its own, the program would get the system's. It
 * also allocates, clears dlerror, and overlooks libc_malloc_debug.so. So we read the symbol tables
 * of the libraries that follow ours, in the list that the loader keeps for debuggers. */
#include "preload/common/next.h"

#include "preload/common/libc.h"

#include <link.h>
#include <stdint.h>

/* The head of that list, in glibc and in musl. */
#pragma weak _r_debug
extern __attribute__((weak, visibility("default"))) struct r_debug *_dl_debug_addr;

enum { VERSION_HIDDEN = 0x8000 };

struct tables {
    const Elf64_Sym *symbols;
    const char *names;
    const Elf64_Half *versions;
    const uint32_t *gnu_hash, *sysv_hash;
};

EARLY static const Elf64_Dyn *entry_of(const struct link_map *object, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry;
    return NULL;
}

/* glibc relocates the entries of a writable dynamic section, and musl none. */
EARLY static const void *table_of(const struct link_map *object, Elf64_Sxword tag)
{
    const Elf64_Dyn *const entry = entry_of(object, tag);
    if (!entry)
        return NULL;
    const uintptr_t at = entry->d_un.d_ptr;
    return (const void *)(at < object->l_addr ? object->l_addr + at : at);
}

EARLY static bool defines(const struct tables *tables, uint32_t index, const char *name)
{
    const Elf64_Sym *const symbol = &tables->symbols[index];
    if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_BIND(symbol->st_info) == STB_LOCAL)
        return false;
    for (const char *theirs = tables->names + symbol->st_name; *theirs == *name; theirs++, name++)
        if (!*name)
            return true;
    return false;
}

/* Of the symbols from `index` up to `end`: the default version of `name`, or else any. */
EARLY static const Elf64_Sym *best_among(const struct tables *tables, uint32_t index, uint32_t end,
                                         const char *name)
{
    const Elf64_Sym *found = NULL;
    for (; index < end; index++) {
        if (!defines(tables, index, name))
            continue;
        found = &tables->symbols[index];
        if (!tables->versions || !(tables->versions[index] & VERSION_HIDDEN))
            break;
    }
    return found;
}

/* A GNU hash table has a header, a filter, the first symbol of each bucket, and then a word for
 * each hashed symbol, which is odd for the last of a bucket. */
EARLY static const Elf64_Sym *best_in_bucket(const struct tables *tables, const char *name)
{
    const uint32_t *const header = tables->gnu_hash;
    const uint32_t bucket_count = header[0], first_hashed = header[1], filter_size = header[2];
    const uint32_t *const buckets = header + 4 + 2 * (size_t)filter_size;
    uint32_t hash = 5381;
    for (const char *c = name; *c; c++)
        hash = hash * 33 + (unsigned char)*c;
    const uint32_t first = bucket_count ? buckets[hash % bucket_count] : 0;
    if (!first)
        return NULL;
    uint32_t last = first;
    while (!(buckets[bucket_count + last - first_hashed] & 1))
        last++;
    return best_among(tables, first, last + 1, name);
}

EARLY static const Elf64_Sym *best_in(const struct tables *tables, const char *name)
{
    if (!tables->symbols || !tables->names)
        return NULL;
    if (tables->gnu_hash)
        return best_in_bucket(tables, name);
    /* The older table is rare, and we take from it only the number of symbols. */
    return tables->sysv_hash ? best_among(tables, 0, tables->sysv_hash[1], name) : NULL;
}

EARLY static bool starts_with(const char *text, const char *prefix)
{
    while (*prefix && *text == *prefix)
        text++, prefix++;
    return !*prefix;
}

/* By the library's name for itself. Symbol versions would not tell: any library can have those. */
EARLY static enum origin origin_of(const struct link_map *object, const char *names)
{
    const Elf64_Dyn *const entry = entry_of(object, DT_SONAME);
    const char *const name = entry ? names + entry->d_un.d_val : "";
    if (starts_with(name, "libc.so.6") || starts_with(name, "libpthread.so.0"))
        return ORIGIN_GLIBC;
    return starts_with(name, "libsmartcopy-") ? ORIGIN_SMARTCOPY : ORIGIN_FOREIGN;
}

EARLY static bool find_in(const struct link_map *object, struct next *next)
{
    const struct tables tables = {table_of(object, DT_SYMTAB), table_of(object, DT_STRTAB),
                                  table_of(object, DT_VERSYM), table_of(object, DT_GNU_HASH),
                                  table_of(object, DT_HASH)};
    const Elf64_Sym *const symbol = best_in(&tables, next->name);
    if (!symbol)
        return false;
    any_fn *function = (any_fn *)(object->l_addr + symbol->st_value);
    if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        function = ((any_fn * (*)(void)) function)();
    __atomic_store_n(&next->object, (const void *)object->l_ld, __ATOMIC_RELAXED);
    __atomic_store_n(&next->origin, origin_of(object, tables.names), __ATOMIC_RELAXED);
    __atomic_store_n(&next->function, function, __ATOMIC_RELEASE);
    return true;
}

EARLY static const struct link_map *first_object(void)
{
    return (&_dl_debug_addr ? _dl_debug_addr : &_r_debug)->r_map;
}

EARLY static const struct link_map *object_after_ours(void)
{
    const struct link_map *object = first_object();
    while (object && object->l_ld != _DYNAMIC)
        object = object->l_next;
    return object ? object->l_next : NULL;
}

/* Each name is sought once, by a constructor at the latest. After that, another thread's dlclose
 * could change the list under us. */
EARLY static any_fn *search_from(const struct link_map *(*start)(void), struct next *next)
{
    if (!libc_is_reachable() || __atomic_load_n(&next->is_absent, __ATOMIC_RELAXED))
        return NULL;
    for (const struct link_map *object = start(); object; object = object->l_next)
        if (find_in(object, next))
            return next_known(next);
    __atomic_store_n(&next->is_absent, true, __ATOMIC_RELAXED);
    return NULL;
}

EARLY any_fn *next_search(struct next *next)
{
    return search_from(object_after_ours, next);
}

EARLY any_fn *next_search_all(struct next *next)
{
    return search_from(first_object, next);
}
