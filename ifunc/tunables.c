#include "ifunc/tunables.h"

#include "base/size.h"
#include "base/text.h"

#include <string.h>

const char *smartcopy_tunable_key(enum tunable tunable)
{
    static const char keys[TUNABLE_COUNT][20] = {
        [TUNABLE_KERNEL] = "kernel",
        [TUNABLE_REP_MOVSB_MIN] = "rep_movsb_min",
        [TUNABLE_REP_MOVSB_MAX] = "rep_movsb_max",
        [TUNABLE_SLOW_MIN] = "slow_distance_min",
        [TUNABLE_SLOW_MAX] = "slow_distance_max",
        [TUNABLE_STREAM_MIN] = "stream_min",
        [TUNABLE_PREFETCH_MIN] = "prefetch_min",
        [TUNABLE_LANES_MIN] = "lanes_min",
        [TUNABLE_PREFAULT_MIN] = "prefault_min",
        [TUNABLE_REP_STOSB_MIN] = "rep_stosb_min",
        [TUNABLE_FILL_STREAM_MIN] = "fill_stream_min",
    };
    return keys[tunable];
}

static char *append_number(char *out, uint32_t number)
{
    uint32_t place = 1;
    while (number / place >= 10)
        place *= 10;
    for (*out++ = '-'; place; place /= 10)
        *out++ = (char)('0' + number / place % 10);
    return out;
}

void smartcopy_cpu_tag(char tag[CPU_TAG_SIZE], const struct cpu *cpu)
{
    for (const char *c = cpu->vendor_id; *c; c++)
        if ((to_lower(*c) >= 'a' && to_lower(*c) <= 'z') || (*c >= '0' && *c <= '9'))
            *tag++ = *c;
    *append_number(append_number(tag, cpu->family), cpu->model) = '\0';
}

/* Each of these returns why it could not set *value, or NULL. */

static const char *parse_kernel(struct text text, const struct cpu *cpu, size_t *value)
{
    for (enum kernel kernel = 0; kernel < KERNEL_COUNT; kernel++)
        if (text_is(text, smartcopy_kernel_label(kernel))) {
            *value = kernel;
            return smartcopy_kernel_runs_on(kernel, cpu) ? NULL : "this CPU cannot run that kernel";
        }
#define SPACED_NAME(id, name, ...) " " #name
    return "the kernels are:" EACH_KERNEL(SPACED_NAME, );
}

static const char *parse_value(enum tunable tunable, struct text text, const struct cpu *cpu,
                               size_t *value)
{
    if (tunable == TUNABLE_KERNEL)
        return parse_kernel(text, cpu, value);
    if (smartcopy_kernel_runs_on(KERNEL_LIBC, cpu))
        return "off x86-64, libc does the copying";
    if (text_is(text, "never"))
        *value = PLAN_NEVER;
    else if (!smartcopy_size_parse(text.start, text_length(text), value))
        return "the value is not a size such as 4096, 4K or 0x1000, nor \"never\"";
    if ((tunable == TUNABLE_SLOW_MIN || tunable == TUNABLE_SLOW_MAX) && *value >= PAGE_BYTES)
        return "a distance must be below 4096";
    const bool needs_erms = tunable == TUNABLE_REP_MOVSB_MIN || tunable == TUNABLE_REP_STOSB_MIN
                                ? *value != PLAN_NEVER
                                : tunable == TUNABLE_REP_MOVSB_MAX && *value != 0;
    if (needs_erms && !CPU_HAS(cpu, CPU_ERMS))
        return "this CPU has no ERMS";
    return NULL;
}

/* Returns why the item was left out, or NULL. */
static const char *apply(struct tunables *tunables, struct text item, const struct cpu *cpu)
{
    const struct text key = text_take(&item, '=');
    if (text_is(key, "cpu"))
        return NULL;
    for (enum tunable tunable = 0; tunable < TUNABLE_COUNT; tunable++) {
        if (!text_is(key, smartcopy_tunable_key(tunable)))
            continue;
        size_t value = 0;
        const char *const why = parse_value(tunable, text_trim(item), cpu, &value);
        if (!why) {
            tunables->given[tunable] = true;
            tunables->value[tunable] = value;
        }
        return why;
    }
    return "there is no such key";
}

static bool names_another_cpu(struct text line, const struct cpu *cpu)
{
    char tag[CPU_TAG_SIZE];
    smartcopy_cpu_tag(tag, cpu);
    while (line.start < line.end) {
        struct text item = text_take(&line, ':');
        if (text_is(text_take(&item, '='), "cpu") && !text_is(text_trim(item), tag))
            return true;
    }
    return false;
}

static bool holds_on_any_cpu(struct text item)
{
    return text_is(text_take(&item, '='), smartcopy_tunable_key(TUNABLE_PREFAULT_MIN));
}

struct tunables smartcopy_tunables_parse(const char *line, const struct cpu *cpu,
                                         tunable_ignored_fn *ignored, void *context)
{
    struct tunables tunables = {{false}, {0}};
    if (!line)
        return tunables;

    enum { EXCERPT_LENGTH = 32 };
    const size_t length = strnlen(line, TUNABLES_MAX_LENGTH + 1);
    struct text rest = {line, line + length};
    if (length > TUNABLES_MAX_LENGTH) {
        if (ignored)
            ignored(context, line, EXCERPT_LENGTH, "the line is longer than 4096 bytes");
        return tunables;
    }
    const bool foreign = names_another_cpu(rest, cpu);
    if (foreign && ignored)
        ignored(context, line, length, "the line was made for another CPU");

    while (rest.start < rest.end) {
        const struct text item = text_take(&rest, ':');
        if (!text_length(item) || (foreign && !holds_on_any_cpu(item)))
            continue;
        const char *const why = apply(&tunables, item, cpu);
        if (why && ignored)
            ignored(context, item.start, text_length(item), why);
    }
    return tunables;
}
