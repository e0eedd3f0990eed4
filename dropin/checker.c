/* No reference can name a checker's memcpy: ours hides that name, a program that holds the runtime
 * may export no other, and some linkers settle weak references before a preload is known. dlsym
 * could find it, but would make every file with the drop-in need libdl or glibc 2.34. */
#include "dropin/checker.h"

#include "base/near.h"

#include <link.h>
#include <stdint.h>
#include <string.h>

NEAR_CODE const void *smartcopy_checker_memcpy, *smartcopy_checker_memmove,
    *smartcopy_checker_memset;

struct exports {
    uintptr_t base;
    const Elf64_Sym *symbols;
    const char *names;
    const uint32_t *gnu_hash, *sysv_hash;
};

/* glibc relocates the addresses in most dynamic sections. musl does not. */
static const void *loaded_address(const struct dl_phdr_info *object, uintptr_t address)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *const segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return (const void *)address;
    }
    return (const void *)(object->dlpi_addr + address);
}

static struct exports exports_of(const struct dl_phdr_info *object)
{
    const Elf64_Dyn *entry = NULL;
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
            entry = (const Elf64_Dyn *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);

    struct exports exports = {.base = object->dlpi_addr};
    for (; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_SYMTAB)
            exports.symbols = loaded_address(object, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_STRTAB)
            exports.names = loaded_address(object, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_GNU_HASH)
            exports.gnu_hash = loaded_address(object, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_HASH)
            exports.sysv_hash = loaded_address(object, entry->d_un.d_ptr);
    }
    return exports;
}

struct symbol_range {
    uint32_t first, end;
};

/* The symbols that could have this name: those in its bucket, or with no GNU hash table, all. */
static struct symbol_range candidates_for(const struct exports *exports, const char *name)
{
    const uint32_t *const table = exports->gnu_hash;
    if (!table || !table[0])
        return (struct symbol_range){0, exports->sysv_hash ? exports->sysv_hash[1] : 0};

    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    const size_t bucket_count = table[0], first_hashed = table[1], filter_words = table[2];
    const uint32_t *const buckets = table + 4 + 2 * filter_words;
    const uint32_t *const hashes = buckets + bucket_count; /* an odd one ends a bucket */
    const uint32_t first = buckets[hash % bucket_count];
    if (!first)
        return (struct symbol_range){0, 0};
    uint32_t last = first;
    while (hashes[last - first_hashed] % 2 == 0)
        last++;
    return (struct symbol_range){first, last + 1};
}

static const void *exported_function(const struct exports *exports, const char *name)
{
    if (!exports->symbols || !exports->names)
        return NULL;
    const struct symbol_range range = candidates_for(exports, name);
    for (uint32_t i = range.first; i < range.end; i++) {
        const Elf64_Sym *const symbol = &exports->symbols[i];
        if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
            strcmp(exports->names + symbol->st_name, name) == 0)
            return (const void *)(exports->base + symbol->st_value);
    }
    return NULL;
}

/* Objects come in the loader's order, so the search ends at libc. */
static int take_if_checker(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    const struct exports exports = exports_of(object);
    if (!exported_function(&exports, "malloc"))
        return 0;
    if (exported_function(&exports, "__libc_start_main"))
        return 1;

    const void *const copy = exported_function(&exports, "memcpy");
    const void *const move = exported_function(&exports, "memmove");
    const void *const fill = exported_function(&exports, "memset");
    if (!copy || !move || !fill)
        return 0;
    smartcopy_checker_memcpy = copy;
    smartcopy_checker_memmove = move;
    smartcopy_checker_memset = fill;
    return 1;
}

void smartcopy_checker_find(void)
{
    dl_iterate_phdr(take_if_checker, NULL);
}
