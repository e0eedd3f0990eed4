#include "cli/status/report.h"

#include "cli/host/host.h"
#include "cli/util/escape.h"
#include "cli/util/terminal.h"

#include <string.h>

enum { NAME_WIDTH = 16, STATE_WIDTH = 10 };

static const struct {
    const char *name;
    enum style style;
} states[] = {[STATE_ON] = {"on", STYLE_GOOD},
              [STATE_UNNEEDED] = {"unneeded", STYLE_GOOD},
              [STATE_UNKNOWN] = {"unknown", STYLE_WARN},
              [STATE_OFF] = {"off", STYLE_BAD}};

static int column_width(enum fix fix)
{
    return fix + 1 < FIX_COUNT ? STATE_WIDTH : 0;
}

static void print_table(const struct survey *survey)
{
    printf("%s%7s %7s  %-*s", style(STYLE_BOLD), "PID", "parent", NAME_WIDTH + 1, "name");
    for (enum fix fix = 0; fix < FIX_COUNT; fix++)
        printf("%-*s", column_width(fix), fix_facts[fix].key);
    puts(style(STYLE_PLAIN));
    for (size_t i = 0; i < survey->count; i++) {
        const struct process *const process = &survey->processes[i].process;
        const int width = terminal_width(process->name);
        printf("%7d %7d  ", process->pid, process->parent);
        put_terminal(stdout, process->name);
        printf("%*s ", width < NAME_WIDTH ? NAME_WIDTH - width : 0, "");
        for (enum fix fix = 0; fix < FIX_COUNT; fix++) {
            const enum fix_state state = survey->processes[i].verdicts[fix].state;
            printf("%s%-*s%s", style(survey->expected[fix] ? states[state].style : STYLE_DIM),
                   column_width(fix), states[state].name, style(STYLE_PLAIN));
        }
        putchar('\n');
    }
    putchar('\n');
}

/* Neighbours with the same reason share a line, as a server's workers will. */
static void print_reasons(const struct survey *survey, enum fix fix)
{
    for (size_t i = 0, next; i < survey->count; i = next) {
        const struct verdict *const verdict = &survey->processes[i].verdicts[fix];
        for (next = i + 1; next < survey->count; next++)
            if (strcmp(survey->processes[next].verdicts[fix].reason, verdict->reason) != 0)
                break;
        if (!*verdict->reason || (!survey->expected[fix] && verdict->state != STATE_ON))
            continue;
        printf("%s is %s in %d", fix_facts[fix].key, states[verdict->state].name,
               survey->processes[i].process.pid);
        if (next > i + 1)
            printf(" and the next %zu", next - i - 1);
        fputs(": ", stdout);
        put_terminal(stdout, verdict->reason);
        putchar('\n');
    }
}

static void print_conclusion(const struct survey *survey)
{
    static const char *const conclusions[] = {[STATE_ON] = "None is missing.",
                                              [STATE_UNKNOWN] = "Whether all are on is unknown.",
                                              [STATE_OFF] = "Not all are on."};
    size_t count = 0;
    for (enum fix fix = 0; fix < FIX_COUNT; fix++)
        if (survey->expected[fix])
            printf("%s%s", count++ ? ", " : "Expected: ", fix_facts[fix].key);
    if (count)
        printf(". %s%s%s\n", style(states[survey->worst].style), conclusions[survey->worst],
               style(STYLE_PLAIN));
    else
        puts("No fix is expected.");
}

void status_print_text(const struct survey *survey)
{
    print_table(survey);
    for (enum fix fix = 0; fix < FIX_COUNT; fix++)
        print_reasons(survey, fix);
    if (survey->some_are_hidden)
        puts("/proc hides other users' processes, so descendants may be missing; ask as root");
    print_conclusion(survey);
}

static void write_process(struct json *json, const struct judged *judged)
{
    json_object(json, NULL);
    json_uint(json, "pid", (uint64_t)judged->process.pid);
    json_uint(json, "parent", (uint64_t)judged->process.parent);
    json_string(json, "name", judged->process.name);
    json_object(json, "fixes");
    for (enum fix fix = 0; fix < FIX_COUNT; fix++) {
        const struct verdict *const verdict = &judged->verdicts[fix];
        json_object(json, fix_facts[fix].key);
        json_one_line(json);
        json_string(json, "status", states[verdict->state].name);
        json_string(json, "reason", *verdict->reason ? verdict->reason : NULL);
        json_end(json);
    }
    json_end(json);
    json_end(json);
}

void status_print_json(const struct survey *survey)
{
    struct json json = {.out = stdout};
    json_object(&json, NULL);
    host_json(&json);
    json_string(&json, "status", states[survey->worst].name);
    json_array(&json, "expected");
    json_one_line(&json);
    for (enum fix fix = 0; fix < FIX_COUNT; fix++)
        if (survey->expected[fix])
            json_string(&json, NULL, fix_facts[fix].key);
    json_end(&json);
    json_bool(&json, "complete", !survey->some_are_hidden);
    json_array(&json, "processes");
    for (size_t i = 0; i < survey->count; i++)
        write_process(&json, &survey->processes[i]);
    json_end(&json);
    json_end(&json);
}
