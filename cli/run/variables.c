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
        before[i] = xasprintf("%s", environment_value(lists[i]));
}

/* One that did not change may hold a fix from an outer run, so it is part of the answer. */
static bool is_reported(size_t i)
{
    const char *const value = environment_value(lists[i]);
    return strcmp(value, before[i]) != 0 || (*value && lists[i] != &library_path);
}

/* Docker's --env-file would keep quotes, so the loader's $PLATFORM gets none. If a shell takes it
 * for an unset variable, the path still leads to the 64-bit preload. */
static bool needs_quotes(const char *value)
{
    for (; (value = strpbrk(value, " \t\r\n\"'\\$`;&|<>()~#")); value++)
        if (strncmp(value, PLATFORM_FOLDER "/", strlen(PLATFORM_FOLDER "/")) != 0)
            return true;
    return false;
}

/* As both systemd and a shell read it. */
static void put_plain(const char *value)
{
    if (!needs_quotes(value)) {
        fputs(value, stdout);
        return;
    }
    putchar('"');
    for (; *value; value++)
        printf("%s%c", strchr("\"\\$`", *value) ? "\\" : "", *value);
    putchar('"');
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
