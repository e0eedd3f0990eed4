#include "cli/status/objects.h"

#include "base/bytes.h"
#include "cli/host/process.h"
#include "cli/util/memory.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

/* Past this a segment counts as unreadable. Only a static program's can come near. */
#define SEGMENT_MAX_BYTES (256 * MIB)

static bool peek(const struct objects *objects, uint64_t address, void *value, size_t size)
{
    return pread(objects->memory, value, size, (off_t)address) == (ssize_t)size;
}

struct bytes object_segment(const struct objects *objects, const Elf64_Phdr *segment)
{
    const size_t size = segment->p_filesz <= SEGMENT_MAX_BYTES ? (size_t)segment->p_filesz : 0;
    char *const copy = xcalloc(size, 1);
    return (struct bytes){copy, peek(objects, segment->p_vaddr, copy, size) ? size : 0};
}

bool object_note(const struct objects *objects, const struct object *object, Elf64_Word type,
                 void *value, size_t size)
{
    bool found = false;
    for (size_t i = 0; i < object->segment_count && !found; i++) {
        const Elf64_Phdr *const segment = &object->segments[i];
        if (segment->p_type != PT_NOTE)
            continue;
        const struct bytes notes = object_segment(objects, segment);
        int64_t target;
        found = elf_find_note(notes, type, &target) &&
                peek(objects, segment->p_vaddr + (uint64_t)target, value, size);
        free((void *)notes.start);
    }
    return found;
}

struct bytes object_file(const struct objects *objects, const struct object *object)
{
    /* The executable that Linux started can be read even when deleted, but may be the loader. */
    if (!object || (object == objects->program && !objects->loader_was_started))
        return bytes_map(formatted("%s/exe", objects->folder));
    return bytes_map(object->is_deleted ? ""
                                        : formatted("%s/root%s", objects->folder, object->path));
}

const struct object *objects_find(const struct objects *objects, const char *name)
{
    for (size_t i = 0; i < objects->count; i++)
        if (starts_with(basename(objects->list[i].path), name))
            return &objects->list[i];
    return NULL;
}

static int compare_address(const void *key, const void *element)
{
    const uint64_t address = *(const uint64_t *)key;
    const struct object *const object = element;
    return address < object->start ? -1 : address >= object->end;
}

static struct object *object_at(const struct objects *objects, uint64_t address)
{
    return bsearch(&address, objects->list, objects->count, sizeof *objects->list, compare_address);
}

static void add_object(struct objects *objects, const char *path, uint64_t start, uint64_t end)
{
    static const char deleted[] = " (deleted)";
    const size_t length = strlen(path), stem = length - smaller(length, strlen(deleted));
    const bool is_deleted = strcmp(path + stem, deleted) == 0;
    if (!(objects->count & (objects->count - 1))) /* full at each power of two */
        objects->list = xreallocarray(objects->list, 2 * objects->count + 1, sizeof *objects->list);
    objects->list[objects->count++] =
        (struct object){.path = formatted("%.*s", (int)(is_deleted ? stem : length), path),
                        .is_deleted = is_deleted,
                        .start = start,
                        .end = end};
}

/* An object is a run of mappings of one file, of which one can be executed. A line of the map is
 * "START-END rwxp OFFSET DEVICE INODE PATH", and only the path has a slash. */
static void read_map(struct objects *objects, FILE *map)
{
    char *line = NULL;
    const char *run = "";
    uint64_t run_start = 0;
    bool is_added = false;
    for (size_t room = 0; getline(&line, &room, map) > 0;) {
        char *rest;
        const uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        const char *const path = strchr(rest, '/');
        if (!path)
            continue;
        rest[strcspn(rest, "\n")] = '\0';
        if (strcmp(path, run) != 0) {
            run = formatted("%s", path);
            run_start = start;
            is_added = false;
        }
        if (is_added)
            objects->list[objects->count - 1].end = end;
        else if ((is_added = rest[3] == 'x'))
            add_object(objects, path, run_start, end);
    }
    free(line);
}

static void read_segments(const struct objects *objects, struct object *object)
{
    char page[PAGE_BYTES];
    const struct bytes head = {page, sizeof page};
    if (!peek(objects, object->start, page, sizeof page) ||
        elf_header(head).e_ident[EI_CLASS] != ELFCLASS64)
        return;
    uint64_t lowest = UINT64_MAX;
    size_t count = 0;
    for (Elf64_Phdr *segment = object->segments;
         count < OBJECT_MAX_SEGMENTS && ENTRY(elf_segments(head), count, segment);
         count++, segment++)
        if (segment->p_type == PT_LOAD && segment->p_vaddr < lowest)
            lowest = segment->p_vaddr;
    for (size_t i = 0; i < count; i++)
        object->segments[i].p_vaddr += object->start - lowest / PAGE_BYTES * PAGE_BYTES;
    object->segment_count = count;
}

/* The loader leaves the address of its list of objects in the program, for debuggers. */
static uint64_t debug_entry(const struct objects *objects, const struct object *object)
{
    uint64_t address = 0;
    for (size_t i = 0; i < object->segment_count; i++) {
        if (object->segments[i].p_type != PT_DYNAMIC)
            continue;
        const struct bytes entries = object_segment(objects, &object->segments[i]);
        Elf64_Dyn entry;
        for (size_t j = 0; ENTRY(entries, j, &entry) && entry.d_tag != DT_NULL; j++)
            if (entry.d_tag == DT_DEBUG)
                address = entry.d_un.d_ptr;
        free((void *)entries.start);
    }
    return address;
}

static void rank_objects(struct objects *objects)
{
    uint64_t address = 0;
    for (size_t i = 0; i < objects->count && !address; i++)
        if ((address = debug_entry(objects, &objects->list[i])))
            objects->program = &objects->list[i];
    struct r_debug debug;
    if (!address || !peek(objects, address, &debug, sizeof debug))
        return;
    /* The list has the vDSO too, and may change under us. */
    struct link_map link = {.l_next = debug.r_map};
    for (size_t rank = 1; rank <= 2 * objects->count && link.l_next &&
                          peek(objects, (uintptr_t)link.l_next, &link, sizeof link);
         rank++) {
        struct object *const object = object_at(objects, (uintptr_t)link.l_ld);
        if (object && !object->rank)
            object->rank = rank;
    }
}

/* Linux gives no AT_BASE to a static program, nor to a loader that was itself the command. */
static void find_loader(struct objects *objects)
{
    uint64_t base = 0, entry = 0, pair[2];
    FILE *const auxv = process_open(objects->folder, "auxv");
    if (!auxv)
        return;
    while (fread(pair, sizeof pair, 1, auxv) == 1) {
        base = pair[0] == AT_BASE ? pair[1] : base;
        entry = pair[0] == AT_ENTRY ? pair[1] : entry;
    }
    fclose(auxv);
    objects->loader = object_at(objects, base ? base : entry);
    objects->loader_was_started = !base && objects->loader != objects->program;
}

bool objects_open(struct objects *objects, const char *folder)
{
    FILE *const map = process_open(folder, "maps");
    if (!map)
        return false;
    *objects = (struct objects){.folder = folder,
                                .memory = open(formatted("%s/mem", folder), O_RDONLY | O_CLOEXEC),
                                .list = xcalloc(1, sizeof *objects->list)};
    read_map(objects, map);
    fclose(map);
    for (size_t i = 0; i < objects->count; i++)
        read_segments(objects, &objects->list[i]);
    rank_objects(objects);
    find_loader(objects);
    return true;
}

void objects_close(struct objects *objects)
{
    free(objects->list);
    if (objects->memory >= 0)
        close(objects->memory);
}
