/* smartcopy info: what this CPU is, and what the library chose for it. */
#include "cli/command.h"
#include "cli/host/exposure.h"
#include "cli/host/host.h"
#include "cli/util/escape.h"
#include "cli/util/memory.h"
#include "cli/util/options.h"
#include "cli/util/terminal.h"
#include "cli/util/units.h"
#include "ifunc/tunables.h"

#include <smartcopy.h>
#include <stdlib.h>

static const char help[] =
    "usage: smartcopy info [--json]\n"
    "\n"
    "Says what this CPU is, whether it has the rep movsb cliff, whether the C library is exposed\n"
    "to it, and what smartcopy chose and why. Names each item of " TUNABLES_VARIABLE " that the\n"
    "library ignores. It measures nothing: 'smartcopy check' does.\n"
    "\n"
    "  --json      print JSON\n"
    "  -h, --help  print this help\n";

struct facts {
    const struct cpu *cpu;
    const struct plan *plan;
    struct exposure exposure;
    const char *tunables_line; /* NULL when unset */
    struct tunables tunables;
    const char *kernel_reason;
};

static struct facts gather(void)
{
    struct facts facts = {.cpu = &host_get()->cpu,
                          .plan = smartcopy_plan_active(),
                          .tunables_line = secure_getenv(TUNABLES_VARIABLE)};
    facts.exposure = exposure_of_libc(facts.cpu);
    facts.tunables = smartcopy_tunables_parse(facts.tunables_line, facts.cpu, NULL, NULL);
    smartcopy_kernel_select(facts.cpu, &facts.kernel_reason);
    if (facts.tunables.given[TUNABLE_KERNEL])
        facts.kernel_reason = TUNABLES_VARIABLE " asks for it";
    return facts;
}

static void heading(const char *text)
{
    printf("%s%-11s%s", style(STYLE_BOLD), text, style(STYLE_PLAIN));
}

static const char *yes_no(bool value)
{
    return value ? "yes" : "no";
}

static struct label cache_label(uint64_t bytes)
{
    return bytes ? size_label(bytes) : (struct label){"unknown"};
}

/* The plan derives one threshold from another, so "never" need not be PLAN_NEVER exactly. */
static bool is_never(size_t threshold)
{
    return threshold > PTRDIFF_MAX;
}

static void print_threshold(const char *what, size_t threshold)
{
    if (is_never(threshold))
        printf("%snever", what);
    else
        printf("%sfrom %s", what, rounded_size_label(threshold).text);
}

static void print_cpu(const struct cpu *cpu)
{
    heading("CPU");
    put_terminal(stdout, host_get()->title);
    putchar('\n');
    if (!X86_64)
        return;
    heading("Features");
    printf("ERMS %s, FSRM %s, AVX2 %s, AVX-512 %s\n", yes_no(CPU_HAS(cpu, CPU_ERMS)),
           yes_no(CPU_HAS(cpu, CPU_FSRM)), yes_no(CPU_HAS(cpu, CPU_AVX2)),
           yes_no(CPU_HAS(cpu, CPU_AVX512F)));
    heading("Caches");
    printf("L1d %s, L2 %s, L3 %s\n", cache_label(cpu->l1d).text, cache_label(cpu->l2).text,
           cache_label(cpu->l3).text);
}

static void print_cliff(const struct facts *facts)
{
    static const struct {
        const char *words;
        enum style style;
    } verdicts[] = {[EXPOSED_NO] = {"is not exposed", STYLE_GOOD},
                    [EXPOSED_YES] = {"is exposed", STYLE_BAD},
                    [EXPOSED_UNKNOWN] = {"may be exposed", STYLE_WARN}};
    const struct exposure *exposure = &facts->exposure;
    heading("Cliff");
    if (cpu_has_cliff(facts->cpu))
        printf("%syes%s: rep movsb is slow when (dst - src) mod 4096 is just above 0\n",
               style(STYLE_BAD), style(STYLE_PLAIN));
    else
        puts(cpu_may_have_cliff(facts->cpu)
                 ? "not known for this CPU: 'smartcopy check' measures it"
                 : "none known for this CPU");
    heading("C library");
    printf("%s %s%s%s: %s\n", exposure->libc, style(verdicts[exposure->exposed].style),
           verdicts[exposure->exposed].words, style(STYLE_PLAIN), exposure->reason);
}

static void print_kernels(const struct facts *facts)
{
    heading("Kernel");
    printf("%s, because %s\n", smartcopy_kernel_name(), facts->kernel_reason);
    heading("Available");
    for (size_t i = 0; smartcopy_kernel_list(i); i++)
        printf("%s%s", i ? ", " : "", smartcopy_kernel_list(i));
    putchar('\n');
}

static const char *why_no_rep_movsb(const struct facts *facts)
{
    if (facts->tunables.given[TUNABLE_REP_MOVSB_MIN])
        return TUNABLES_VARIABLE " leaves it no size";
    if (facts->tunables.given[TUNABLE_REP_MOVSB_MAX])
        return "rep_movsb_max is below rep_movsb_min, which " TUNABLES_VARIABLE " does not set";
    if (cpu_has_cliff(facts->cpu))
        return "this CPU has the cliff";
    return CPU_HAS(facts->cpu, CPU_ERMS) ? "it is not known to win here" : "this CPU has no ERMS";
}

static void print_rep_movsb(const struct facts *facts)
{
    const struct plan *plan = facts->plan;
    heading("rep movsb");
    if (plan->rep_movsb_max < plan->rep_movsb_min) {
        printf("never, because %s\n", why_no_rep_movsb(facts));
        return;
    }
    print_threshold("", plan->rep_movsb_min);
    if (!is_never(plan->rep_movsb_max))
        printf(" to %s", rounded_size_label(plan->rep_movsb_max).text);
    if (plan->slow_min <= plan->slow_max)
        printf(", unless (dst - src) mod 4096 is %zu..%zu", plan->slow_min, plan->slow_max);
    putchar('\n');
}

static void print_loops(const struct plan *plan)
{
    heading("Loop");
    printf("%u-byte moves", plan->loop_width);
    if (plan->lanes_min < smaller(plan->prefetch_min, plan->stream_min))
        print_threshold(", two lanes ", plan->lanes_min);
    if (plan->prefetch_min < plan->stream_min)
        print_threshold(", prefetching ", plan->prefetch_min);
    print_threshold(", non-temporal stores ", plan->stream_min);
    putchar('\n');
}

static void print_fills(const struct plan *plan)
{
    heading("Fills");
    print_threshold("rep stosb ", plan->rep_stosb_min);
    print_threshold(", non-temporal stores ", plan->fill_stream_min);
    putchar('\n');
    heading("Prefault");
    print_threshold("", plan->prefault_min);
    putchar('\n');
}

static void print_ignored(void *context, const char *item, size_t length, const char *why)
{
    (void)context;
    char *text = xasprintf("%.*s", (int)length, item);
    heading("Ignored");
    fputs(style(STYLE_WARN), stdout);
    put_terminal(stdout, text);
    printf("%s (%s)\n", style(STYLE_PLAIN), why);
    free(text);
}

static void print_tunables(const struct facts *facts)
{
    size_t used = 0;
    heading("Tunables");
    for (enum tunable tunable = 0; tunable < TUNABLE_COUNT; tunable++)
        if (facts->tunables.given[tunable])
            printf("%s%s", used++ ? ", " : "in use: ", smartcopy_tunable_key(tunable));
    puts(used ? "" : "none in use");
    smartcopy_tunables_parse(facts->tunables_line, facts->cpu, print_ignored, NULL);
}

static void print_text(const struct facts *facts)
{
    print_cpu(facts->cpu);
    print_cliff(facts);
    print_kernels(facts);
    if (X86_64) {
        print_rep_movsb(facts);
        print_loops(facts->plan);
        print_fills(facts->plan);
    }
    print_tunables(facts);
}

static void write_ignored(void *json, const char *item, size_t length, const char *why)
{
    char *text = xasprintf("%.*s", (int)length, item);
    json_object(json, NULL);
    json_string(json, "item", text);
    json_string(json, "reason", why);
    json_end(json);
    free(text);
}

static void write_threshold(struct json *json, enum tunable tunable, size_t value)
{
    if (is_never(value))
        json_null(json, smartcopy_tunable_key(tunable));
    else
        json_uint(json, smartcopy_tunable_key(tunable), value);
}

static void write_plan(struct json *json, const struct facts *facts)
{
    const struct plan *plan = facts->plan;
    json_object(json, "plan");
    json_string(json, "kernel", smartcopy_kernel_name());
    json_string(json, "reason", facts->kernel_reason);
    if (X86_64) {
        write_threshold(json, TUNABLE_REP_MOVSB_MIN, plan->rep_movsb_min);
        write_threshold(json, TUNABLE_REP_MOVSB_MAX, plan->rep_movsb_max);
        write_threshold(json, TUNABLE_SLOW_MIN, plan->slow_min);
        write_threshold(json, TUNABLE_SLOW_MAX, plan->slow_max);
        write_threshold(json, TUNABLE_STREAM_MIN, plan->stream_min);
        write_threshold(json, TUNABLE_PREFETCH_MIN, plan->prefetch_min);
        write_threshold(json, TUNABLE_LANES_MIN, plan->lanes_min);
        write_threshold(json, TUNABLE_PREFAULT_MIN, plan->prefault_min);
        write_threshold(json, TUNABLE_REP_STOSB_MIN, plan->rep_stosb_min);
        write_threshold(json, TUNABLE_FILL_STREAM_MIN, plan->fill_stream_min);
        json_uint(json, "loop_width", plan->loop_width);
    }
    json_end(json);
}

static void write_tunables(struct json *json, const struct facts *facts)
{
    json_object(json, "tunables");
    json_array(json, "used");
    json_one_line(json);
    for (enum tunable tunable = 0; tunable < TUNABLE_COUNT; tunable++)
        if (facts->tunables.given[tunable])
            json_string(json, NULL, smartcopy_tunable_key(tunable));
    json_end(json);
    json_array(json, "ignored");
    smartcopy_tunables_parse(facts->tunables_line, facts->cpu, write_ignored, json);
    json_end(json);
    json_end(json);
}

static void print_json(const struct facts *facts)
{
    struct json json = {.out = stdout};
    json_object(&json, NULL);
    host_json(&json);
    exposure_json(&json, &facts->exposure);
    write_plan(&json, facts);
    json_array(&json, "kernels");
    json_one_line(&json);
    for (size_t i = 0; smartcopy_kernel_list(i); i++)
        json_string(&json, NULL, smartcopy_kernel_list(i));
    json_end(&json);
    write_tunables(&json, facts);
    json_end(&json);
}

static int info(int argc, char **argv)
{
    static const struct option options[] = {{"json", no_argument, NULL, 'j'}, OPTIONS_END};
    bool as_json = false;
    while (option_next(argc, argv, options, help) == 'j')
        as_json = true;
    option_refuse_operands(argc, argv);

    const struct facts facts = gather();
    (as_json ? print_json : print_text)(&facts);
    return EXIT_SUCCESS;
}

const struct command info_command = {"info", "say what this CPU is, and what was chosen for it",
                                     info};
