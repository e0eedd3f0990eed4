#include "cli/host/image.h"

#include "base/note.h"
#include "cli/util/memory.h"

/* Longer names and notes are of no interest, and reading them all could take quadratic time. */
enum { NAME_MAX_BYTES = 1024, NOTES_MAX_BYTES = 16 << 10 };

static const char *string_at(struct bytes strings, uint64_t offset)
{
    const struct bytes rest = bytes_from(strings, offset);
    const size_t most = rest.size < NAME_MAX_BYTES ? rest.size : NAME_MAX_BYTES;
    return most && memchr(rest.start, '\0', most) ? rest.start : "";
}

const char *image_loader(struct bytes file)
{
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    if (!elf_header(file, &header))
        return NULL;
    for (size_t i = 0; ENTRY(elf_segments(file, &header), i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            return string_at(bytes_slice(file, segment.p_offset, segment.p_filesz), 0);
    return NULL;
}

static bool names_glibc_loader(const char *path)
{
    const char *const name = basename(path);
    return strstr(name, "ld-linux-x86-64") || strstr(name, "ld-2.") == name;
}

static enum linkage linkage_of(struct bytes file, const Elf64_Ehdr *header)
{
    /* glibc's static start-up code reads the variable, so it holds the name. */
    static const char mark_of_glibc[] = "GLIBC_TUNABLES";
    if (!elf_segments(file, header).size)
        return LINKAGE_UNKNOWN;
    const char *const loader = image_loader(file);
    if (loader)
        return names_glibc_loader(loader)  ? LINKAGE_GLIBC
               : strstr(loader, "ld-musl") ? LINKAGE_MUSL
                                           : LINKAGE_OTHER_LOADER;
    return bytes_after(file, mark_of_glibc, sizeof mark_of_glibc).size ? LINKAGE_STATIC_GLIBC
                                                                       : LINKAGE_STATIC;
}

static void scan_notes(struct image *image, struct bytes file, const Elf64_Ehdr *header)
{
    Elf64_Phdr segment;
    int64_t target;
    for (size_t i = 0; ENTRY(elf_segments(file, header), i, &segment); i++) {
        if (segment.p_type != PT_NOTE || segment.p_filesz > NOTES_MAX_BYTES)
            continue;
        const struct bytes notes = bytes_slice(file, segment.p_offset, segment.p_filesz);
        image->has_dropin |= elf_find_note(notes, NOTE_DROPIN, &target);
        image->has_library |= elf_find_note(notes, NOTE_PREFAULT_MIN, &target);
    }
}

static void keep_if_among(const char **found, const char *name, const char *const *names)
{
    for (; *names && !*found; names++)
        if (strcmp(name, *names) == 0)
            *found = *names;
}

/* A program such as Node has over 100,000 symbols, nearly all mangled, and it waits for us. */
static bool is_mangled(struct bytes name)
{
    return name.size >= 2 && memcmp(name.start, "_Z", 2) == 0;
}

static void scan_symbols(struct image *image, struct elf_table table)
{
    static const char *const copies[] = {"memcpy", "memmove", NULL};
    static const char *const allocators[] = {"malloc",    "je_malloc",         "_rjem_malloc",
                                             "mi_malloc", "mi_malloc_aligned", NULL};
    Elf64_Sym symbol;
    for (size_t i = 0; ENTRY(table.entries, i, &symbol); i++) {
        if (symbol.st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT ||
            is_mangled(bytes_from(table.strings, symbol.st_name)))
            continue;
        const char *const name = string_at(table.strings, symbol.st_name);
        keep_if_among(&image->own_memcpy, name, copies);
        keep_if_among(&image->own_malloc, name, allocators);
    }
}

const char *sanitizer_named_in(const char *text)
{
    static const char *const runtimes[] = {"libasan", "libtsan", "liblsan", "libclang_rt"};
    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        if (strstr(text, runtimes[i]))
            return runtimes[i];
    return NULL;
}

bool sanitizer_checks_copies(const char *name)
{
    return sanitizer_named_in(name) &&
           (strstr(name, "asan") || strstr(name, "tsan") || strstr(name, "msan"));
}

static void scan_dynamic(struct image *image, struct elf_table dynamic)
{
    Elf64_Dyn entry;
    for (size_t i = 0; ENTRY(dynamic.entries, i, &entry); i++) {
        const char *const name = string_at(dynamic.strings, entry.d_un.d_val);
        if (entry.d_tag == DT_SONAME)
            image->is_loader = names_glibc_loader(name);
        if (entry.d_tag != DT_NEEDED)
            continue;
        image->has_library |= strstr(name, "libsmartcopy.so") != NULL;
        image->has_dropin &= !sanitizer_checks_copies(name);
        if (!image->sanitizer)
            image->sanitizer = sanitizer_named_in(name);
    }
}

static void scan_sections(struct image *image, struct bytes file, const Elf64_Ehdr *header)
{
    const struct bytes sections = elf_sections(file, header);
    const struct bytes names = elf_section(file, header, header->e_shstrndx);
    image->has_sections = sections.size > 0;
    Elf64_Shdr section;
    for (size_t i = 0; ENTRY(sections, i, &section); i++)
        image->is_go |= strcmp(string_at(names, section.sh_name), ".go.buildinfo") == 0;
    /* The full table, where it was not stripped, holds the dynamic symbols too. */
    const struct elf_table all = elf_table(file, header, SHT_SYMTAB);
    const struct elf_table dynamic = elf_table(file, header, SHT_DYNSYM);
    scan_symbols(image, all.entries.size > dynamic.entries.size ? all : dynamic);
}

struct image image_parse(struct bytes file)
{
    Elf64_Ehdr header;
    if (!elf_header(file, &header))
        return (struct image){.linkage = LINKAGE_UNKNOWN};
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64)
        return (struct image){.linkage = LINKAGE_FOREIGN};
    struct image image = {.linkage = linkage_of(file, &header)};
    scan_notes(&image, file, &header);
    scan_dynamic(&image, elf_table(file, &header, SHT_DYNAMIC));
    if (image.linkage == LINKAGE_GLIBC)
        scan_sections(&image, file, &header);
    /* A sanitizer's runtime may also be part of the program. */
    if (image.has_dropin && image_exports(file, "__interceptor_memcpy"))
        image.has_dropin = false;
    return image;
}

bool image_exports(struct bytes file, const char *name)
{
    Elf64_Ehdr header;
    if (!elf_header(file, &header))
        return false;
    const struct elf_table table = elf_table(file, &header, SHT_DYNSYM);
    Elf64_Sym symbol;
    for (size_t i = 0; ENTRY(table.entries, i, &symbol); i++)
        if (symbol.st_shndx != SHN_UNDEF &&
            strcmp(string_at(table.strings, symbol.st_name), name) == 0)
            return true;
    return false;
}
