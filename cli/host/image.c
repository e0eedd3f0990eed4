#include "cli/host/image.h"

#include "cli/util/memory.h"

/* Longer names are of no interest, and reading them all could take quadratic time. */
enum { NAME_MAX_BYTES = 1024 };

static const char *string_at(struct bytes strings, uint64_t offset)
{
    const struct bytes rest = bytes_from(strings, offset);
    const size_t most = rest.size < NAME_MAX_BYTES ? rest.size : NAME_MAX_BYTES;
    return most && memchr(rest.start, '\0', most) ? rest.start : "";
}

static enum linkage linkage_of(struct bytes file, const Elf64_Ehdr *header)
{
    /* glibc's static start-up code reads the variable, so it holds the name. */
    static const char mark_of_glibc[] = "GLIBC_TUNABLES";
    const struct bytes segments =
        bytes_slice(file, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr));
    if (!segments.size)
        return LINKAGE_UNKNOWN;
    Elf64_Phdr segment;
    for (size_t i = 0; ENTRY(segments, i, &segment); i++) {
        if (segment.p_type != PT_INTERP)
            continue;
        const char *const loader =
            string_at(bytes_slice(file, segment.p_offset, segment.p_filesz), 0);
        return strstr(loader, "ld-linux-x86-64") ? LINKAGE_GLIBC
               : strstr(loader, "ld-musl")       ? LINKAGE_MUSL
                                                 : LINKAGE_OTHER_LOADER;
    }
    return memmem(file.start, file.size, mark_of_glibc, sizeof mark_of_glibc) ? LINKAGE_STATIC_GLIBC
                                                                              : LINKAGE_STATIC;
}

static void note_if_among(const char **found, const char *name, const char *const *names)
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
        note_if_among(&image->own_memcpy, name, copies);
        note_if_among(&image->own_malloc, name, allocators);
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

static void scan_libraries(struct image *image, struct elf_table dynamic)
{
    Elf64_Dyn entry;
    for (size_t i = 0; !image->sanitizer && ENTRY(dynamic.entries, i, &entry); i++)
        if (entry.d_tag == DT_NEEDED)
            image->sanitizer = sanitizer_named_in(string_at(dynamic.strings, entry.d_un.d_val));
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
    scan_libraries(image, elf_table(file, header, SHT_DYNAMIC));
}

struct image image_parse(struct bytes file)
{
    Elf64_Ehdr header;
    if (!elf_header(file, &header))
        return (struct image){.linkage = LINKAGE_UNKNOWN};
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64)
        return (struct image){.linkage = LINKAGE_FOREIGN};
    struct image image = {.linkage = linkage_of(file, &header)};
    if (image.linkage == LINKAGE_GLIBC)
        scan_sections(&image, file, &header);
    return image;
}
