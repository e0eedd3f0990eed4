#include "cli/host/image.h"

#include "base/bytes.h"
#include "base/note.h"
#include "cli/util/memory.h"

#include <ctype.h>

/* Longer names and notes are of no interest, and reading them all could take quadratic time. */
enum { NAME_MAX_BYTES = 1024, NOTES_MAX_BYTES = 16 << 10 };

/* Our own header, by the linker. The machine has the same place in a 32-bit one. */
extern __attribute__((visibility("hidden"))) const Elf64_Ehdr __ehdr_start;

static const char *string_at(struct bytes strings, uint64_t offset)
{
    const struct bytes rest = bytes_from(strings, offset);
    return rest.size && memchr(rest.start, '\0', smaller(rest.size, NAME_MAX_BYTES)) ? rest.start
                                                                                     : "";
}

const char *image_loader(struct bytes file)
{
    Elf64_Phdr segment;
    for (size_t i = 0; ENTRY(elf_segments(file), i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            return string_at(bytes_slice(file, segment.p_offset, segment.p_filesz), 0);
    return NULL;
}

static bool names_glibc_loader(const char *path)
{
    const char *const name = basename(path);
    return starts_with(name, "ld-linux") || starts_with(name, "ld-2.") ||
           starts_with(name, "ld64.so");
}

static enum linkage linkage_of(struct bytes file)
{
    /* glibc's static start-up code reads the variable, so it holds the name. */
    static const char mark_of_glibc[] = "GLIBC_TUNABLES";
    if (!elf_segments(file).size)
        return LINKAGE_UNKNOWN;
    const char *const loader = image_loader(file);
    if (loader)
        return names_glibc_loader(loader)  ? LINKAGE_GLIBC
               : strstr(loader, "ld-musl") ? LINKAGE_MUSL
                                           : LINKAGE_OTHER_LOADER;
    return bytes_after(file, mark_of_glibc, sizeof mark_of_glibc).size ? LINKAGE_STATIC_GLIBC
                                                                       : LINKAGE_STATIC;
}

static void scan_notes(struct image *image, struct bytes file)
{
    Elf64_Phdr segment;
    int64_t target;
    for (size_t i = 0; ENTRY(elf_segments(file), i, &segment); i++) {
        if (segment.p_type != PT_NOTE || segment.p_filesz > NOTES_MAX_BYTES)
            continue;
        const struct bytes notes = bytes_slice(file, segment.p_offset, segment.p_filesz);
        image->has_dropin |= elf_find_note(notes, NOTE_DROPIN, &target);
        image->has_library |= elf_find_note(notes, NOTE_PREFAULT_MIN, &target);
    }
}

/* A program such as Node has over 100,000 symbols, nearly all mangled, and it waits for us. */
static bool is_mangled(struct bytes name)
{
    return name.size >= 2 && memcmp(name.start, "_Z", 2) == 0;
}

enum kind { DEFINED, IMPORTED };

/* One of `names` that the table has a function of that kind for, or NULL. */
static const char *find_function(struct elf_table table, enum kind kind, const char *const *names)
{
    Elf64_Sym symbol;
    for (size_t i = 0; *names && ENTRY(table.entries, i, &symbol); i++) {
        if ((symbol.st_shndx == SHN_UNDEF) != (kind == IMPORTED) ||
            ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT ||
            is_mangled(bytes_from(table.strings, symbol.st_name)))
            continue;
        const char *const name = string_at(table.strings, symbol.st_name);
        for (const char *const *wanted = names; *wanted; wanted++)
            if (*name == **wanted && strcmp(name, *wanted) == 0)
                return *wanted;
    }
    return NULL;
}

static void scan_dynamic(struct image *image, struct elf_table dynamic)
{
    static const char *const allocators[] = {"libjemalloc", "libmimalloc", "libtcmalloc",
                                             "liblsan"};
    Elf64_Dyn entry;
    for (size_t i = 0; ENTRY(dynamic.entries, i, &entry); i++) {
        const char *const name = string_at(dynamic.strings, entry.d_un.d_val);
        if (entry.d_tag == DT_SONAME)
            image->is_loader = names_glibc_loader(name);
        if (entry.d_tag != DT_NEEDED)
            continue;
        image->has_library |= starts_with(name, "libsmartcopy.so");
        image->has_sanitizer |= starts_with(name, "libasan") || starts_with(name, "libtsan") ||
                                starts_with(name, "libclang_rt.asan") ||
                                starts_with(name, "libclang_rt.tsan");
        for (size_t j = 0; j < COUNT_OF(allocators); j++)
            if (starts_with(name, allocators[j]))
                image->own_malloc = allocators[j];
    }
}

/* The full table, where it was not stripped, holds the dynamic symbols too. */
static struct elf_table all_symbols(struct bytes file)
{
    const struct elf_table full = elf_table(file, SHT_SYMTAB);
    const struct elf_table dynamic = elf_table(file, SHT_DYNSYM);
    return full.entries.size > dynamic.entries.size ? full : dynamic;
}

static void scan_symbols(struct image *image, struct bytes file)
{
    static const char *const copies[] = {"memcpy", "memmove", NULL};
    static const char *const allocators[] = {"malloc",    "je_malloc",         "_rjem_malloc",
                                             "mi_malloc", "mi_malloc_aligned", NULL};
    static const char *const dropin[] = {
        "memcpy",       "memmove",       "mempcpy",       "memset",       "__mempcpy",
        "__memcpy_chk", "__memmove_chk", "__mempcpy_chk", "__memset_chk", NULL};
    const struct elf_table all = all_symbols(file);
    if (!image->own_malloc)
        image->own_malloc = find_function(all, DEFINED, allocators);
    if (image->has_dropin)
        image->has_pinned_dropin = find_function(elf_table(file, SHT_DYNSYM), IMPORTED, dropin);
    else
        image->own_memcpy = find_function(all, DEFINED, copies);
}

static void scan_sections(struct image *image, struct bytes file)
{
    const struct bytes sections = elf_sections(file);
    const struct bytes names = elf_section(file, elf_header(file).e_shstrndx);
    image->has_sections = sections.size > 0;
    Elf64_Shdr section;
    for (size_t i = 0; ENTRY(sections, i, &section); i++)
        image->is_go |= strcmp(string_at(names, section.sh_name), ".go.buildinfo") == 0;
    scan_symbols(image, file);
}

struct image image_parse(struct bytes file)
{
    const Elf64_Ehdr header = elf_header(file);
    if (header.e_ident[EI_MAG0] != ELFMAG0)
        return (struct image){.linkage = LINKAGE_UNKNOWN};
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != __ehdr_start.e_machine)
        return (struct image){.linkage = LINKAGE_FOREIGN};
    struct image image = {.linkage = linkage_of(file)};
    scan_notes(&image, file);
    scan_dynamic(&image, elf_table(file, SHT_DYNAMIC));
    if (image.linkage == LINKAGE_GLIBC)
        scan_sections(&image, file);
    image.has_sanitizer |= image_is_sanitizer(file);
    image.has_dropin &= !image.has_sanitizer && !image.has_pinned_dropin;
    return image;
}

const char *image_exports(struct bytes file, const char *const *names)
{
    return find_function(elf_table(file, SHT_DYNSYM), DEFINED, names);
}

struct symbol image_symbol_at(struct bytes file, uint64_t address)
{
    Elf64_Sym symbol;
    const struct elf_table table = all_symbols(file);
    for (size_t i = 0; ENTRY(table.entries, i, &symbol); i++)
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
            address >= symbol.st_value && address - symbol.st_value < symbol.st_size)
            return (struct symbol){string_at(table.strings, symbol.st_name),
                                   address - symbol.st_value};
    return (struct symbol){"", 0};
}

bool image_is_sanitizer(struct bytes file)
{
    return image_exports(file, (const char *const[]){"__interceptor_memcpy", NULL});
}

/* The two digits after `prefix`, or 0. */
static unsigned minor_after(struct bytes text, const char *prefix)
{
    const struct bytes rest = bytes_after(text, prefix, strlen(prefix));
    if (rest.size < 2 || !isdigit((unsigned char)rest.start[0]) ||
        !isdigit((unsigned char)rest.start[1]))
        return 0;
    return (unsigned)((rest.start[0] - '0') * 10 + rest.start[1] - '0');
}

struct glibc glibc_identify(struct bytes file, const char *name)
{
    /* A loader answers --version from 2.33, and had the version in its name until then. */
    const unsigned minor = minor_after(file, "release version 2.");
    static const char hugetlb[] = "glibc.malloc.hugetlb";
    return (struct glibc){
        minor ? minor : minor_after((struct bytes){name, strlen(name)}, "ld-2."),
        bytes_after(file, GLIBC_THRESHOLD_TUNABLE, sizeof GLIBC_THRESHOLD_TUNABLE).size > 0,
        bytes_after(file, hugetlb, sizeof hugetlb).size > 0};
}
