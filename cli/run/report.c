#include "cli/run/report.h"

#include "cli/host/host.h"
#include "cli/util/escape.h"
#include "cli/util/memory.h"
#include "cli/util/terminal.h"

#include <stdlib.h>
#include <string.h>

enum { PRELOAD, LIBRARY_PATH, TUNABLES };
static const char *const variables[RUN_VARIABLE_COUNT] = {
    [PRELOAD] = "LD_PRELOAD",
    [LIBRARY_PATH] = "LD_LIBRARY_PATH",
    [TUNABLES] = "GLIBC_TUNABLES",
};

static const char *const privileges[] = {
    [PRIVILEGE_SETUID] = "setuid",
    [PRIVILEGE_SETGID] = "setgid",
    [PRIVILEGE_CAPABILITIES] = "file capabilities",
};

static bool same(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

struct run_variables run_variables_save(void)
{
    struct run_variables saved;
    for (size_t i = 0; i < RUN_VARIABLE_COUNT; i++) {
        const char *const value = getenv(variables[i]);
        saved.values[i] = value ? xasprintf("%s", value) : NULL;
    }
    return saved;
}

void run_variables_free(struct run_variables *saved)
{
    for (size_t i = 0; i < RUN_VARIABLE_COUNT; i++)
        free(saved->values[i]);
}

/* One that did not change may hold a fix from an outer run, so it is part of the answer. */
static bool is_reported(size_t i, const struct run_variables *before)
{
    const char *const value = getenv(variables[i]);
    return !same(value, before->values[i]) || (value && i != LIBRARY_PATH);
}

/* Fixes that miss for one reason share one line. */
void run_warn(const struct outcome outcomes[FIX_COUNT])
{
    bool told[FIX_COUNT] = {false};
    for (enum fix fix = 0; fix < FIX_COUNT; fix++) {
        if (!outcomes[fix].obstacle || told[fix])
            continue;
        char *titles = xasprintf("%s", fix_title(fix));
        for (enum fix other = fix + 1; other < FIX_COUNT; other++) {
            if (!same(outcomes[other].obstacle, outcomes[fix].obstacle))
                continue;
            char *const longer = xasprintf("%s and the %s", titles, fix_title(other));
            free(titles);
            titles = longer;
            told[other] = true;
        }
        warning("the %s will miss: %s", titles, outcomes[fix].obstacle);
        free(titles);
    }
}

static const char *status_of(const struct outcome *outcome, const struct program *program)
{
    return !outcome->wanted ? "off" : outcome->obstacle ? "misses" : program ? "reaches" : "on";
}

static const char *reason_of(const struct outcome *outcome)
{
    return outcome->obstacle ? outcome->obstacle : outcome->reason;
}

static void print_field(const char *name, const char *text, const char *remark)
{
    printf("%-16s", name);
    put_terminal(stdout, text);
    puts(remark);
}

void run_explain(const struct outcome outcomes[FIX_COUNT], const struct program *program)
{
    print_field("CPU", host_get()->title, "");
    if (program)
        print_field("program", program->path,
                    program->is_script ? " (the script's interpreter)" : "");
    if (program && program->privilege && !program->is_secure)
        print_field("privilege", privileges[program->privilege],
                    ", with no effect on this run; where it has one, every fix misses");
    for (enum fix fix = 0; fix < FIX_COUNT; fix++) {
        const struct outcome *const outcome = &outcomes[fix];
        const enum style colour = !outcome->wanted    ? STYLE_DIM
                                  : outcome->obstacle ? STYLE_BAD
                                                      : STYLE_GOOD;
        printf("%-16s%s%-9s%s", fix_title(fix), style(colour), status_of(outcome, program),
               style(STYLE_PLAIN));
        put_terminal(stdout, reason_of(outcome));
        putchar('\n');
    }
}

/* The comment comes last: under an unquoted eval it would swallow whatever followed it. */
void run_print_env(const struct run_variables *before)
{
    for (size_t i = 0; i < RUN_VARIABLE_COUNT; i++) {
        if (!is_reported(i, before))
            continue;
        const char *const value = getenv(variables[i]);
        printf(value ? "export %s=" : "unset %s", variables[i]);
        if (value)
            put_shell(stdout, value);
        putchar('\n');
    }
    fputs("# Right for this CPU only: ", stdout);
    put_terminal(stdout, host_get()->title);
    putchar('\n');
}

void run_print_json(const struct outcome outcomes[FIX_COUNT], const struct program *program,
                    const struct run_variables *before)
{
    struct json json = {.out = stdout};
    json_object(&json, NULL);
    host_json(&json);
    json_string(&json, "program", program ? program->path : NULL);
    json_string(&json, "privilege", program ? privileges[program->privilege] : NULL);
    json_object(&json, "fixes");
    for (enum fix fix = 0; fix < FIX_COUNT; fix++) {
        json_object(&json, fix_key(fix));
        json_one_line(&json);
        json_string(&json, "status", status_of(&outcomes[fix], program));
        json_string(&json, "reason", reason_of(&outcomes[fix]));
        json_end(&json);
    }
    json_end(&json);
    json_object(&json, "environment");
    for (size_t i = 0; i < RUN_VARIABLE_COUNT; i++)
        if (is_reported(i, before))
            json_string(&json, variables[i], getenv(variables[i]));
    json_end(&json);
    json_end(&json);
}
