/* Keeps a few records in a table of 1 GiB, and looks them up. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLOT = 256, SLOTS = (1 << 30) / SLOT, RECORDS = 4000, LOOKUPS = 2000000 };

static char *slot_of(char *table, unsigned key)
{
    return table + (size_t)(key * 2654435761U % SLOTS) * SLOT;
}

int main(void)
{
    char *const table = calloc(SLOTS, SLOT);
    if (!table)
        err(1, "table");
    for (unsigned key = 0; key < RECORDS; key++)
        memset(slot_of(table, key), 'a', 1 + key % (SLOT - 1));
    size_t total = 0;
    for (unsigned i = 0; i < LOOKUPS; i++)
        total += strlen(slot_of(table, i % RECORDS));
    printf("%zu\n", total);
    free(table);
    return 0;
}
