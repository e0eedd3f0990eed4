#include "cli/run/variables.h"

#include "cli/fixes/environment.h"
#include "cli/host/host.h"
#include "cli/util/escape.h"
#include "cli/util/memory.h"

#include <stdlib.h>
#include <string.h>

static const struct list *const lists[] = {&preloads, &library_path, &glibc_tunables,
                                           &our_tunables};
static char *before[COUNT_OF(lists)];

void variables_remember(void)
{
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        before[i] = formatted("%s", environment_value(lists[i]));
}

/* One that did not change may hold a fix from an outer run, so it is part of the answer. */
static bool is_reported(size_t i)
{
    const char *const value = environment_value(lists[i]);
    return strcmp(value, before[i]) != 0 || (*value && lists[i] != &library_path);
}

/* As systemd, Docker and a shell all read it. Those do not agree on how to quote the loader's
 * $PLATFORM, and without it the path leads to the 64-bit preload. */
static void put_plain(const char *value)
{
    static const char platform[] = PLATFORM_FOLDER "/libsmartcopy-";
    char *const text = formatted("%s", value);
    for (char *found; (found = strstr(text, platform));) {
        const char *const name = found + strlen(PLATFORM_FOLDER "/");
        memmove(found, name, strlen(name) + 1);
    }
    const char *const quote = strpbrk(text, " \t\r\n\"'\\$`;&|<>()~#") ? "\"" : "";
    fputs(quote, stdout);
    for (const char *c = text; *c; c++)
        printf("%s%c", strchr("\"\\$`", *c) ? "\\" : "", *c);
    fputs(quote, stdout);
}

static void print_variable(const struct list *list, enum form form)
{
    const char *const value = environment_value(list);
    if (form == FORM_PLAIN) {
        printf("%s=", list->variable);
        put_plain(value);
    } else if (*value) {
        printf("export %s=", list->variable);
        put_shell(stdout, value);
    } else {
        printf("unset %s", list->variable);
    }
    putchar('\n');
}

/* The comment comes last: under an unquoted eval it would swallow whatever followed it. */
void variables_print(enum form form)
{
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (is_reported(i))
            print_variable(lists[i], form);
    fputs("# Right for this CPU only: ", stdout);
    put_terminal(stdout, host_get()->title);
    putchar('\n');
}

void variables_report(struct report *report)
{
    struct report *const environment = report_object(report, "environment");
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (is_reported(i))
            report_string(environment, lists[i]->variable, NULL, getenv(lists[i]->variable));
}
