#include "cli/host/elf-file.h"

#include "base/note.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct bytes bytes_map(const char *path)
{
    const struct bytes none = {"", 0};
    struct stat status;
    /* Asked first, because opening a FIFO would wait. */
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return none;
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return none;
    const size_t size = (size_t)status.st_size;
    const char *const start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    return start == MAP_FAILED ? none : (struct bytes){start, size};
}

void bytes_unmap(struct bytes file)
{
    if (file.size)
        munmap((void *)file.start, file.size);
}

struct bytes bytes_slice(struct bytes whole, uint64_t offset, uint64_t size)
{
    const struct bytes rest = bytes_from(whole, offset);
    return (struct bytes){rest.start, size <= rest.size ? (size_t)size : 0};
}

struct bytes bytes_after(struct bytes whole, const char *wanted, size_t length)
{
    const char *const found = memmem(whole.start, whole.size, wanted, length);
    return bytes_from(whole, found ? (size_t)(found - whole.start) + length : whole.size);
}

Elf64_Ehdr elf_header(struct bytes file)
{
    Elf64_Ehdr header;
    const bool is_elf = ENTRY(file, 0, &header) && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    return is_elf ? header : (Elf64_Ehdr){0};
}

struct bytes elf_segments(struct bytes file)
{
    const Elf64_Ehdr header = elf_header(file);
    return bytes_slice(file, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
}

struct bytes elf_sections(struct bytes file)
{
    const Elf64_Ehdr header = elf_header(file);
    return bytes_slice(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
}

struct bytes elf_section(struct bytes file, size_t index)
{
    Elf64_Shdr section = {0};
    ENTRY(elf_sections(file), index, &section);
    return bytes_slice(file, section.sh_offset, section.sh_size);
}

struct elf_table elf_table(struct bytes file, Elf64_Word type)
{
    Elf64_Shdr section;
    for (size_t i = 0; ENTRY(elf_sections(file), i, &section); i++)
        if (section.sh_type == type)
            return (struct elf_table){elf_section(file, i), elf_section(file, section.sh_link)};
    return (struct elf_table){{file.start, 0}, {file.start, 0}};
}

bool elf_find_note(struct bytes notes, Elf64_Word type, int64_t *target)
{
    const struct note_head head = {NOTE_HEAD(type)};
    const struct bytes rest = bytes_after(notes, (const char *)&head, sizeof head);
    int32_t distance;
    if (!ENTRY(rest, 0, &distance))
        return false;
    *target = rest.start - notes.start + distance;
    return true;
}
