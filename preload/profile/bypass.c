#include "preload/profile/bypass.h"

#include "base/note.h"
#include "preload/common/next.h"
#include "preload/profile/tables.h"

#include <link.h>
#include <string.h>

static struct next first_memcpy = {.name = "memcpy"};

static bool is_mapped(const struct dl_phdr_info *object, uintptr_t start, size_t size)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *const segment = &object->dlpi_phdr[i];
        const size_t offset = start - object->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && offset < segment->p_memsz &&
            size <= segment->p_memsz - offset)
            return true;
    }
    return false;
}

static bool has_dropin(const struct dl_phdr_info *object)
{
    static const struct note_head head = {NOTE_HEAD(NOTE_DROPIN)};
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *const segment = &object->dlpi_phdr[i];
        const uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_NOTE && is_mapped(object, start, segment->p_memsz) &&
            memmem((const void *)start, segment->p_memsz, &head, sizeof head))
            return true;
    }
    return false;
}

/* A preload that stands before this one gets every call to memcpy, and need not pass any on. */
static bool hides_copies(const struct dl_phdr_info *object)
{
    const bool is_ours = is_mapped(object, (uintptr_t)&first_memcpy, sizeof first_memcpy);
    return has_dropin(object) || (is_mapped(object, (uintptr_t)first_memcpy.object, 1) && !is_ours);
}

static int visit(struct dl_phdr_info *object, size_t size __attribute__((unused)), void *tally)
{
    struct module *const module =
        *object->dlpi_name && hides_copies(object) ? module_claim(tally, object->dlpi_name) : NULL;
    if (module)
        __atomic_store_n(&module->hides_copies, true, __ATOMIC_RELAXED);
    return 0;
}

void bypass_record(struct tally *tally)
{
    next_search_all(&first_memcpy);
    dl_iterate_phdr(visit, tally);
}
