#include "cli/run/report.h"

#include "cli/host/host.h"
#include "cli/launch/environment.h"
#include "cli/util/escape.h"
#include "cli/util/memory.h"
#include "cli/util/terminal.h"

#include <stdlib.h>
#include <string.h>

static const struct list *const variables[RUN_VARIABLE_COUNT] = {&preloads, &library_path,
                                                                 &glibc_tunables, &our_tunables};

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
        const char *const value = getenv(variables[i]->variable);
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
    const char *const value = getenv(variables[i]->variable);
    return !same(value, before->values[i]) || (value && variables[i] != &library_path);
}

static const char *obstacle_to_warn_of(const struct fix_outcome *outcome)
{
    return outcome->state == OUTCOME_ON ? outcome->obstacle : NULL;
}

/* Fixes that miss for one reason share one line. */
void run_warn(const struct fix_outcome outcomes[FIX_COUNT])
{
    bool told[FIX_COUNT] = {false};
    for (enum fix fix = 0; fix < FIX_COUNT; fix++) {
        if (!obstacle_to_warn_of(&outcomes[fix]) || told[fix])
            continue;
        char *titles = xasprintf("%s", fix_facts[fix].title);
        for (enum fix other = fix + 1; other < FIX_COUNT; other++) {
            if (!same(obstacle_to_warn_of(&outcomes[other]), outcomes[fix].obstacle))
                continue;
            char *const longer = xasprintf("%s and the %s", titles, fix_facts[other].title);
            free(titles);
            titles = longer;
            told[other] = true;
        }
        warning("the %s will miss: %s", titles, outcomes[fix].obstacle);
        free(titles);
    }
}

static const char *status_of(const struct fix_outcome *outcome, const struct program *program)
{
    if (outcome->state == OUTCOME_OFF)
        return "off";
    if (outcome->state == OUTCOME_LINKED)
        return "linked";
    if (outcome->state == OUTCOME_UNNEEDED)
        return "unneeded";
    return outcome->obstacle ? "misses" : program ? "reaches" : "on";
}

static const char *reason_of(const struct fix_outcome *outcome)
{
    return outcome->obstacle ? outcome->obstacle : outcome->reason;
}

static void print_field(const char *name, const char *text, const char *remark)
{
    printf("%-16s", name);
    put_terminal(stdout, text);
    puts(remark);
}

void run_explain(const struct fix_outcome outcomes[FIX_COUNT], const struct program *program)
{
    print_field("CPU", host_get()->title, "");
    if (program)
        print_field("program", program->path,
                    program->is_script ? " (the script's interpreter)" : "");
    if (program && program->glibc.minor)
        printf("%-16sglibc 2.%u\n", "C library", program->glibc.minor);
    if (program && program->image.has_dropin)
        print_field("drop-in", "linked", ": its own copies and fills are smartcopy's");
    if (program && program->privilege && !program->is_secure)
        print_field("privilege", privileges[program->privilege],
                    ", with no effect on this run; where it has one, every fix misses");
    for (enum fix fix = 0; fix < FIX_COUNT; fix++) {
        const struct fix_outcome *const outcome = &outcomes[fix];
        const enum style colour = outcome->state == OUTCOME_OFF ? STYLE_DIM
                                  : outcome->obstacle           ? STYLE_BAD
                                                                : STYLE_GOOD;
        printf("%-16s%s%-9s%s", fix_facts[fix].title, style(colour), status_of(outcome, program),
               style(STYLE_PLAIN));
        put_terminal(stdout, reason_of(outcome));
        putchar('\n');
    }
    if (program)
        puts("\nThis says nothing of its children: 'smartcopy status PID' does, once they run.");
}

/* As both systemd and a shell read it. It quotes only where it must, since Docker's --env-file
 * would keep the quotes. */
static void put_plain(const char *value)
{
    const bool quoted = strpbrk(value, " \t\r\n\"'\\$`;&|<>()~#");
    fputs(quoted ? "\"" : "", stdout);
    for (; *value; value++)
        printf("%s%c", strchr("\"\\$`", *value) ? "\\" : "", *value);
    fputs(quoted ? "\"" : "", stdout);
}

static void print_variable(const char *name, enum env_form form)
{
    const char *const value = getenv(name);
    if (form == FORM_PLAIN) {
        printf("%s=", name);
        put_plain(value ? value : "");
    } else if (value) {
        printf("export %s=", name);
        put_shell(stdout, value);
    } else
        printf("unset %s", name);
    putchar('\n');
}

/* The comment comes last: under an unquoted eval it would swallow whatever followed it. */
void run_print_env(const struct run_variables *before, enum env_form form)
{
    for (size_t i = 0; i < RUN_VARIABLE_COUNT; i++)
        if (is_reported(i, before))
            print_variable(variables[i]->variable, form);
    fputs("# Right for this CPU only: ", stdout);
    put_terminal(stdout, host_get()->title);
    putchar('\n');
}

void run_print_json(const struct fix_outcome outcomes[FIX_COUNT], const struct program *program,
                    const struct run_variables *before)
{
    struct json json = {.out = stdout};
    json_object(&json, NULL);
    host_json(&json);
    json_string(&json, "program", program ? program->path : NULL);
    json_string(&json, "privilege", program ? privileges[program->privilege] : NULL);
    json_bool(&json, "dropin", program && program->image.has_dropin);
    json_object(&json, "fixes");
    for (enum fix fix = 0; fix < FIX_COUNT; fix++) {
        json_object(&json, fix_facts[fix].key);
        json_one_line(&json);
        json_string(&json, "status", status_of(&outcomes[fix], program));
        json_string(&json, "reason", reason_of(&outcomes[fix]));
        json_end(&json);
    }
    json_end(&json);
    json_object(&json, "environment");
    for (size_t i = 0; i < RUN_VARIABLE_COUNT; i++)
        if (is_reported(i, before))
            json_string(&json, variables[i]->variable, getenv(variables[i]->variable));
    json_end(&json);
    json_end(&json);
}
