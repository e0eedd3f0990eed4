/* Names the function at an address of an x86-64 ELF file, from .symtab or .dynsym. */
#ifndef CLI_PROFILE_SYMBOLS_H
#define CLI_PROFILE_SYMBOLS_H

#include "cli/host/elf-file.h"

struct symbol {
    char name[512];  /* outside text, cut to fit; empty when there is none */
    uint64_t offset; /* of the address, from the function's start */
};

/* Any bytes are safe, and take time in proportion to their number at most. */
struct symbol symbol_in_image(struct bytes file, uint64_t address);
struct symbol symbol_in_file(const char *path, uint64_t address);

#endif
