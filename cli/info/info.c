/* smartcopy info: what this CPU is, and what the library chose for it. */
#include "cli/command.h"
#include "cli/host/exposure.h"
#include "cli/host/host.h"
#include "cli/util/memory.h"
#include "cli/util/options.h"
#include "cli/util/units.h"
#include "ifunc/tunables.h"

#include <smartcopy.h>
#include <stdlib.h>

static const char help[] =
    "usage: smartcopy info [--json]\n"
    "\n"
    "Says what this CPU is, whether it has the rep movsb cliff, whether the C library is exposed\n"
    "to it, and what smartcopy chose and why. Names each item of " TUNABLES_VARIABLE " that the\n"
    "library ignores. It measures nothing: 'smartcopy check' does.\n";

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

static struct label from(size_t threshold)
{
    struct label label = {"never"};
    if (!is_never(threshold))
        snprintf(label.text, sizeof label.text, "from %.20s", rounded_size_label(threshold).text);
    return label;
}

static void add_cpu(struct report *report, const struct cpu *cpu)
{
    host_report(report);
    if (cpu->vendor != VENDOR_NO_CPUID) {
        report_text(report, "Features", "ERMS %s, FSRM %s, AVX2 %s, AVX-512 %s",
                    yes_no(CPU_HAS(cpu, CPU_ERMS)), yes_no(CPU_HAS(cpu, CPU_FSRM)),
                    yes_no(CPU_HAS(cpu, CPU_AVX2)), yes_no(CPU_HAS(cpu, CPU_AVX512F)));
        report_text(report, "Caches", "L1d %s, L2 %s, L3 %s", cache_label(cpu->l1d).text,
                    cache_label(cpu->l2).text, cache_label(cpu->l3).text);
    }
    if (cpu_has_cliff(cpu))
        report_append(report_style(report_text(report, "Cliff", "yes"), STYLE_BAD),
                      ": rep movsb is slow when (dst - src) mod 4096 is just above 0");
    else if (cpu_may_have_cliff(cpu))
        report_text(report, "Cliff", "not known for this CPU: 'smartcopy check' measures it");
    else
        report_text(report, "Cliff", "none known for this CPU");
    const struct exposure exposure = exposure_of_libc(cpu);
    exposure_report(report, &exposure);
}

static const char *why_no_rep_movsb(const struct cpu *cpu, const struct tunables *tunables)
{
    if (tunables->given[TUNABLE_REP_MOVSB_MIN])
        return TUNABLES_VARIABLE " leaves it no size";
    if (tunables->given[TUNABLE_REP_MOVSB_MAX])
        return "rep_movsb_max is below rep_movsb_min, which " TUNABLES_VARIABLE " does not set";
    if (cpu_has_cliff(cpu))
        return "this CPU has the cliff";
    return CPU_HAS(cpu, CPU_ERMS) ? "it is not known to win here" : "this CPU has no ERMS";
}

static void add_methods(struct report *report, const struct plan *plan, const char *why_no_movsb)
{
    struct report *const movsb =
        report_text(report, "rep movsb", "%s", from(plan->rep_movsb_min).text);
    if (!is_never(plan->rep_movsb_max))
        report_append(movsb, " to %s", rounded_size_label(plan->rep_movsb_max).text);
    if (plan->slow_min <= plan->slow_max)
        report_append(movsb, ", unless (dst - src) mod 4096 is %zu..%zu", plan->slow_min,
                      plan->slow_max);
    if (plan->rep_movsb_max < plan->rep_movsb_min)
        report_reword(movsb, "never, because %s", why_no_movsb);

    struct report *const loop = report_count(report, "loop_width", "Loop", plan->loop_width);
    report_append(loop, "-byte moves");
    if (plan->lanes_min < smaller(plan->prefetch_min, plan->stream_min))
        report_append(loop, ", two lanes %s", from(plan->lanes_min).text);
    if (plan->prefetch_min < plan->stream_min)
        report_append(loop, ", prefetching %s", from(plan->prefetch_min).text);
    report_append(loop, ", non-temporal stores %s", from(plan->stream_min).text);

    report_text(report, "Fills", "rep stosb %s, non-temporal stores %s",
                from(plan->rep_stosb_min).text, from(plan->fill_stream_min).text);
    report_text(report, "Prefault", "%s", from(plan->prefault_min).text);
}

static void add_threshold(struct report *report, enum tunable tunable, size_t value)
{
    if (is_never(value))
        report_null(report, smartcopy_tunable_key(tunable));
    else
        report_count(report, smartcopy_tunable_key(tunable), NULL, value);
}

static void add_thresholds(struct report *report, const struct plan *plan)
{
    add_threshold(report, TUNABLE_REP_MOVSB_MIN, plan->rep_movsb_min);
    add_threshold(report, TUNABLE_REP_MOVSB_MAX, plan->rep_movsb_max);
    add_threshold(report, TUNABLE_SLOW_MIN, plan->slow_min);
    add_threshold(report, TUNABLE_SLOW_MAX, plan->slow_max);
    add_threshold(report, TUNABLE_STREAM_MIN, plan->stream_min);
    add_threshold(report, TUNABLE_PREFETCH_MIN, plan->prefetch_min);
    add_threshold(report, TUNABLE_LANES_MIN, plan->lanes_min);
    add_threshold(report, TUNABLE_PREFAULT_MIN, plan->prefault_min);
    add_threshold(report, TUNABLE_REP_STOSB_MIN, plan->rep_stosb_min);
    add_threshold(report, TUNABLE_FILL_STREAM_MIN, plan->fill_stream_min);
}

static void add_plan(struct report *report, const struct cpu *cpu, const struct tunables *tunables)
{
    const char *kernels[KERNEL_COUNT], *reason;
    size_t count = 0;
    for (; smartcopy_kernel_list(count); count++)
        kernels[count] = smartcopy_kernel_list(count);
    report_strings(report, "kernels", "Available", kernels, count);

    smartcopy_kernel_select(cpu, &reason);
    if (tunables->given[TUNABLE_KERNEL])
        reason = TUNABLES_VARIABLE " asks for it";
    struct report *const plan = report_object(report, "plan");
    report_append(report_string(plan, "kernel", "Kernel", smartcopy_kernel_name()), ", because %s",
                  reason);
    report_string(plan, "reason", NULL, reason);
    if (smartcopy_plan_active()->kernel != KERNEL_LIBC) {
        add_thresholds(plan, smartcopy_plan_active());
        add_methods(plan, smartcopy_plan_active(), why_no_rep_movsb(cpu, tunables));
    }
}

static void add_ignored(void *list, const char *item, size_t length, const char *why)
{
    const char *const text = formatted("%.*s", (int)length, item);
    struct report *const ignored = report_object(list, ITEM);
    report_append(report_style(report_string(ignored, "item", "Ignored", text), STYLE_WARN),
                  " (%s)", why);
    report_string(ignored, "reason", NULL, why);
}

static void add_tunables(struct report *report, const struct cpu *cpu, const char *line,
                         const struct tunables *tunables)
{
    const char *used[TUNABLE_COUNT];
    size_t count = 0;
    for (enum tunable tunable = 0; tunable < TUNABLE_COUNT; tunable++)
        if (tunables->given[tunable])
            used[count++] = smartcopy_tunable_key(tunable);
    struct report *const part = report_object(report, "tunables");
    report_append(report_strings(part, "used", "Tunables", used, count), " in use");
    smartcopy_tunables_parse(line, cpu, add_ignored, report_list(part, "ignored"));
}

static int info(int argc, char **argv)
{
    bool as_json = false;
    flags_parse(argc, argv, help, (struct flag[]){JSON_FLAG(&as_json), {0}});

    const struct cpu *const cpu = &host_get()->cpu;
    const char *const line = secure_getenv(TUNABLES_VARIABLE);
    const struct tunables tunables = smartcopy_tunables_parse(line, cpu, NULL, NULL);
    struct report *const report = report_new();
    add_cpu(report, cpu);
    add_plan(report, cpu, &tunables);
    add_tunables(report, cpu, line, &tunables);
    report_finish(report, stdout, as_json);
    return EXIT_SUCCESS;
}

const struct command info_command = {"info", "say what this CPU is, and what was chosen for it",
                                     info};
