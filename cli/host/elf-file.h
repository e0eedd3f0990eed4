/* Bounds-checked views of a 64-bit ELF file. Any bytes are safe. */
#ifndef CLI_HOST_ELF_FILE_H
#define CLI_HOST_ELF_FILE_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

struct bytes {
    const char *start;
    size_t size;
};

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Empty unless `path` is a regular file that can be read. */
struct bytes bytes_map(const char *path);
void bytes_unmap(struct bytes file);

/* Empty unless it lies wholly inside. */
struct bytes bytes_slice(struct bytes whole, uint64_t offset, uint64_t size);

/* Empty at or past the end. */
static inline struct bytes bytes_from(struct bytes whole, uint64_t offset)
{
    return offset < whole.size ? (struct bytes){whole.start + offset, whole.size - (size_t)offset}
                               : (struct bytes){whole.start, 0};
}

/* What follows the first `length` bytes that equal `wanted`; empty if there are none. */
struct bytes bytes_after(struct bytes whole, const char *wanted, size_t length);

/* False past the table's end. It copies, since a table in a damaged file need not be aligned. */
static inline bool bytes_entry(struct bytes table, size_t index, void *entry, size_t size)
{
    if (index >= table.size / size)
        return false;
    memcpy(entry, table.start + index * size, size);
    return true;
}

#define ENTRY(table, index, entry) bytes_entry(table, index, entry, sizeof *(entry))

/* All zero, and so without tables, unless it starts like an ELF file of whatever class. */
Elf64_Ehdr elf_header(struct bytes file);

/* The tables of program headers and of section headers, and the contents of one section. */
struct bytes elf_segments(struct bytes file);
struct bytes elf_sections(struct bytes file);
struct bytes elf_section(struct bytes file, size_t index);

/* Looks through a PT_NOTE segment for one of base/note.h's. *target is what that points to,
 * counted from the segment's start. */
bool elf_find_note(struct bytes notes, Elf64_Word type, int64_t *target);

/* A section's entries, and the strings that they point into. */
struct elf_table {
    struct bytes entries, strings;
};

/* The first section of a type: a sound file has one table of each. Empty if there is none. */
struct elf_table elf_table(struct bytes file, Elf64_Word type);

#endif
