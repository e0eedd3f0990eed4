#include "cli/status/tunable.h"

#include <stdlib.h>

/* The table is private to glibc, and its entries have grown over the years. In words of 8 bytes,
 * all have this shape, and anything else is reported as unknown:
 *
 *     the name and zeros, or before 2.33 a pointer to it
 *     the type, the minimum, the maximum
 *     up to four words that hold the value, with a default before it or zeros around it
 *     1, if the value was set */
enum { TYPE_SIZE = 2, MAX_PADDING_WORDS = 8, MAX_VALUE_WORDS = 4 };

static uint64_t word(struct bytes entry, size_t index)
{
    uint64_t value = 0;
    ENTRY(entry, index, &value);
    return value;
}

/* `entry` starts at the first word after the name. */
static bool parse_entry(struct bytes entry, uint64_t *value)
{
    size_t type = 0;
    while (type < MAX_PADDING_WORDS && !word(entry, type))
        type++;
    if (word(entry, type) != TYPE_SIZE || word(entry, type + 2) < UINT64_MAX >> 4)
        return false;
    uint64_t last = *value = 0;
    for (size_t i = 0; i <= MAX_VALUE_WORDS && !*value; i++) {
        const uint64_t next = word(entry, type + 3 + i);
        if (next == 1 && last)
            *value = last;
        else if (next)
            last = next;
    }
    return true;
}

/* Tries what follows each occurrence of `key`. */
static bool find_entry(struct bytes data, const char *key, size_t length, uint64_t *value)
{
    const size_t padding = -length % sizeof *value;
    while ((data = bytes_after(data, key, length)).size)
        if (parse_entry(bytes_from(data, padding), value))
            return true;
    return false;
}

struct live_tunable tunable_read(const struct objects *objects, const char *name)
{
    const struct object *const loader = objects->loader;
    if (!loader || !loader->segment_count)
        return (struct live_tunable){LIVE_UNKNOWN, 0};
    const size_t length = strlen(name) + 1;
    struct live_tunable tunable = {LIVE_ABSENT, 0};
    uint64_t name_address = 0;
    /* Constants come before data, so a name is seen before the pointer to it. */
    for (size_t i = 0; i < loader->segment_count && tunable.state != LIVE_FOUND; i++) {
        const Elf64_Phdr *const segment = &loader->segments[i];
        if (segment->p_type != PT_LOAD)
            continue;
        const struct bytes data = object_segment(objects, segment);
        const struct bytes rest = bytes_after(data, name, length);
        if (rest.size)
            name_address = segment->p_vaddr + (uint64_t)(rest.start - data.start) - length;
        if (rest.size || data.size != segment->p_filesz)
            tunable.state = LIVE_UNKNOWN;
        if (name_address && (segment->p_flags & PF_W) &&
            (find_entry(data, name, length, &tunable.value) ||
             find_entry(data, (const char *)&name_address, sizeof name_address, &tunable.value)))
            tunable.state = LIVE_FOUND;
        free((void *)data.start);
    }
    return tunable;
}
