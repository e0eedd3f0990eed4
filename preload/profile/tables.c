#include "preload/profile/tables.h"

enum { MAX_PROBES = 64 };

/* FNV-1a, but never 0. */
static uint64_t key_of(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    return hash | 1;
}

static size_t first_slot(uint64_t key)
{
    return (key * 0x9e3779b97f4a7c15U) >> 40;
}

/* Being volatile, the loop cannot become a call to memcpy. */
void store_text(volatile char *stored, size_t room, const char *text)
{
    size_t i = 0;
    for (; text[i] && i < room - 1; i++)
        if (stored[i] != text[i])
            stored[i] = text[i];
    if (stored[i])
        stored[i] = '\0';
}

/* Returns what the slot held. Reading first keeps a busy slot's cache line shared. */
static uint64_t exchange_key(volatile uint64_t *slot, uint64_t from, uint64_t to)
{
    const uint64_t found = __atomic_load_n(slot, __ATOMIC_RELAXED);
    return found == from ? __sync_val_compare_and_swap(slot, from, to) : found;
}

/* For a table whose slots start with their keys. */
static void *claim(void *table, size_t slot_count, size_t slot_size, uint64_t key)
{
    for (size_t i = 0; i < MAX_PROBES; i++) {
        uint64_t *const slot =
            (void *)((char *)table + (first_slot(key) + i) % slot_count * slot_size);
        const uint64_t found = exchange_key(slot, 0, key);
        if (!found || found == key)
            return slot;
    }
    return NULL;
}

struct module *module_claim(struct tally *tally, const char *path)
{
    struct module *const module =
        claim(tally->modules, TALLY_MODULES, sizeof *module, key_of(path));
    /* Whoever finds the path unfinished writes it, so nobody waits for a process that was killed.
     */
    if (module)
        store_text(module->path, sizeof module->path, path);
    return module;
}

struct site *site_claim(struct tally *tally, uint64_t key)
{
    return claim(tally->sites, TALLY_SITES, sizeof(struct site), key);
}

/* Changes the key of one record. A search cannot stop at a free slot, since records are removed. */
static struct launch_record *rekey_launch(struct tally *tally, uint64_t from, uint64_t to)
{
    for (size_t i = 0; i < TALLY_LAUNCHES; i++) {
        struct launch_record *const record =
            &tally->launches[(first_slot(from ? from : to) + i) % TALLY_LAUNCHES];
        if (exchange_key(&record->key, from, to) == from)
            return record;
    }
    return NULL;
}

void launch_add(struct tally *tally, const char *name)
{
    struct launch_record *const record = rekey_launch(tally, 0, key_of(name));
    if (record)
        store_text(record->name, sizeof record->name, name);
}

bool launch_remove(struct tally *tally, const char *name)
{
    return rekey_launch(tally, key_of(name), 0) != NULL;
}
