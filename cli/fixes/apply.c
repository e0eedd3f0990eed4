#include "cli/fixes/apply.h"

#include "base/prefault.h"
#include "cli/fixes/environment.h"
#include "cli/fixes/sandbox.h"
#include "cli/util/memory.h"
#include "ifunc/tunables.h"

#include <stdlib.h>

static const char *item_of(const struct glibc_setting *setting)
{
    return formatted(setting->value < 10 ? "%s=%llu" : "%s=%#llx", setting->name,
                     (unsigned long long)setting->value);
}

static const char *prefault_item(void)
{
    return formatted("%s=%zu", smartcopy_tunable_key(TUNABLE_PREFAULT_MIN), PREFAULT_SUGGESTED_MIN);
}

/* What the environment sets it to, as the user would read it; or NULL. */
static const char *in_environment(const struct glibc_setting *setting)
{
    const char *const item = environment_find(&glibc_tunables, setting->name);
    return !item && setting->variable && getenv(setting->variable) ? setting->variable : item;
}

static struct verdict apply_settings(const struct glibc_setting *settings)
{
    struct verdict verdict = VERDICT_ON;
    for (const struct glibc_setting *setting = settings; setting->name && verdict.state == STATE_ON;
         setting++) {
        const char *const theirs = in_environment(setting);
        if (!theirs) {
            environment_prepend(&glibc_tunables, item_of(setting));
            continue;
        }
        const uint64_t value = strchr(theirs, '=') ? strtoull(strchr(theirs, '=') + 1, NULL, 0) : 0;
        if (value != setting->value && !*verdict.reason)
            verdict =
                verdict_of(setting != settings || value > setting->value ? STATE_ON : STATE_OFF,
                           "the environment already has %s, which stays", theirs);
    }
    return verdict;
}

/* The first setting alone may be the user's own. */
static bool has_settings(const struct glibc_setting *settings)
{
    for (const struct glibc_setting *setting = settings; setting->name; setting++)
        if (!in_environment(setting))
            return false;
    return environment_has(&glibc_tunables, item_of(settings));
}

/* What the library would make of our environment. */
static enum { MIN_UNSET, MIN_NEVER, MIN_SET } prefault_min(const struct cpu *cpu)
{
    const struct tunables tunables =
        smartcopy_tunables_parse(getenv(TUNABLES_VARIABLE), cpu, NULL, NULL);
    return !tunables.given[TUNABLE_PREFAULT_MIN]                ? MIN_UNSET
           : tunables.value[TUNABLE_PREFAULT_MIN] == PLAN_NEVER ? MIN_NEVER
                                                                : MIN_SET;
}

static struct verdict apply_prefault_min(const struct cpu *cpu)
{
    if (prefault_min(cpu) == MIN_UNSET)
        environment_prepend(&our_tunables, prefault_item());
    if (prefault_min(cpu) == MIN_SET)
        return VERDICT_ON;
    fix_withdraw(FIX_PREFAULT);
    return verdict_of(STATE_OFF, TUNABLES_VARIABLE " is too long to take prefault_min");
}

struct verdict fix_apply(enum fix fix, const struct cpu *cpu)
{
    if (fix != FIX_HUGE_HEAP && cpu->vendor == VENDOR_NO_CPUID)
        return verdict_of(STATE_OFF, "this machine is not an x86-64");
    if (fix_facts[fix].settings)
        return apply_settings(fix_facts[fix].settings);
    if ((fix == FIX_PREFAULT || fix == FIX_PREFAULT_READS) && prefault_min(cpu) == MIN_NEVER)
        return verdict_of(STATE_OFF, "the environment already has prefault_min=never, which stays");
    const char *const objection = sandbox_objection(fix);
    if (objection) {
        fix_withdraw(fix);
        return verdict_of(STATE_OFF, "%s", objection);
    }
    if (fix == FIX_PREFAULT)
        return apply_prefault_min(cpu);
    const char *const problem = environment_add_preload(fix_facts[fix].preload);
    return problem ? verdict_of(STATE_OFF, "%s", problem) : VERDICT_ON;
}

bool fix_is_applied(enum fix fix, const struct cpu *cpu)
{
    if (fix == FIX_PREFAULT)
        return prefault_min(cpu) == MIN_SET;
    return fix_facts[fix].preload ? environment_has(&preloads, fix_facts[fix].preload)
                                  : has_settings(fix_facts[fix].settings);
}

void fix_withdraw(enum fix fix)
{
    const struct glibc_setting *setting = fix_facts[fix].settings;
    if (fix == FIX_PREFAULT)
        environment_remove(&our_tunables, prefault_item());
    else if (fix_facts[fix].preload)
        environment_remove(&preloads, fix_facts[fix].preload);
    else if (has_settings(setting))
        for (; setting->name; setting++)
            environment_remove(&glibc_tunables, item_of(setting));
}
