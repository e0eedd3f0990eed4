/* The reader of executables behind `smartcopy run` and `profile`. */
#include "cli/host/image.h"
#include "base/note.h"
#include "tests/fuzz/target.h"

static bool is_absent_or_in(const char *name, const uint8_t *data, size_t size)
{
    return !name || memmem(data, size, name, strlen(name));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct image image = image_parse((struct bytes){(const char *)data, size});
    if (size < sizeof(Elf64_Ehdr) || memcmp(data, ELFMAG, SELFMAG) != 0)
        assert(image.linkage == LINKAGE_UNKNOWN);
    if (image.own_memcpy || image.is_go)
        assert(image.linkage == LINKAGE_GLIBC && image.has_sections);
    assert(is_absent_or_in(image.own_malloc, data, size));
    assert(is_absent_or_in(image.own_memcpy, data, size));
    const struct bytes file = {(const char *)data, size};
    assert(is_absent_or_in(image_loader(file), data, size));
    assert(is_absent_or_in(image_exports(file, (const char *const[]){"memcpy", NULL}), data, size));
    assert(!image.has_dropin || is_absent_or_in(NOTE_OWNER, data, size));
    for (uint64_t address = 0; address < 0x1000; address += 0x100) {
        const struct symbol symbol = image_symbol_at(file, address);
        assert(is_absent_or_in(symbol.name, data, size) && symbol.offset <= address);
    }
    return 0;
}
