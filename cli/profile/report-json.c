#include "cli/profile/report.h"

#include "cli/util/json.h"

#include <sys/wait.h>

static const char *const verdict_names[] = {
    [VERDICT_CLEAR] = "clear",
    [VERDICT_NEGLIGIBLE] = "negligible",
    [VERDICT_AFFECTED] = "affected",
    [VERDICT_UNKNOWN] = "unknown",
};

static void uint_or_null(struct json *json, const char *key, bool present, uint64_t value)
{
    if (present)
        json_uint(json, key, value);
    else
        json_null(json, key);
}

static void begin_row(struct json *json, const char *key)
{
    json_object(json, key);
    json_one_line(json);
}

static void write_amount(struct json *json, struct amount amount)
{
    json_uint(json, "calls", amount.calls);
    json_uint(json, "bytes", amount.bytes);
}

static void write_run(struct json *json, const struct findings *findings)
{
    const struct outcome *const outcome = &findings->outcome;
    const int status = outcome->status;
    json_array(json, "command");
    json_one_line(json);
    for (char *const *word = findings->argv; *word; word++)
        json_string(json, NULL, *word);
    json_end(json);
    json_uint(json, "pid", (uint64_t)outcome->pid);
    json_number(json, "seconds", outcome->seconds);
    uint_or_null(json, "exit_status", outcome->ended && WIFEXITED(status),
                 (uint64_t)WEXITSTATUS(status));
    uint_or_null(json, "signal", outcome->ended && WIFSIGNALED(status), (uint64_t)WTERMSIG(status));
    json_bool(json, "running", any_alive(outcome));

    json_array(json, "programs");
    for (size_t i = 0; i < findings->program_count; i++) {
        begin_row(json, NULL);
        json_string(json, "path", findings->programs[i]->path);
        json_uint(json, "starts", findings->programs[i]->starts);
        json_uint(json, "glibc_minor", findings->programs[i]->glibc);
        json_end(json);
    }
    json_end(json);
    json_array(json, "unseen_programs");
    for (size_t i = 0; i < findings->unseen_count; i++)
        json_string(json, NULL, findings->unseen_programs[i]);
    json_end(json);
}

static void write_totals(struct json *json, const struct findings *findings)
{
    const struct counts *const counts = findings->counts;
    begin_row(json, "window");
    json_uint(json, "min_distance", CLIFF_MIN_DISTANCE);
    json_uint(json, "max_distance", CLIFF_MAX_DISTANCE);
    json_uint(json, "min_copy", findings->min_copy);
    json_uint(json, "max_copy", findings->max_copy);
    json_end(json);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        begin_row(json, kind_plurals[kind]);
        write_amount(json, counts->total[kind]);
        json_uint(json, "window_calls", counts->in_window[kind].calls);
        json_uint(json, "window_bytes", counts->in_window[kind].bytes);
        if (kind == KIND_COPY)
            json_uint(json, "spared_bytes", counts->spared_bytes);
        else
            json_uint(json, "unjudged_bytes", counts->unjudged_bytes[kind]);
        json_string(json, "verdict", verdict_names[findings->kind_verdicts[kind]]);
        json_end(json);
    }
}

static void write_fresh(struct json *json, const struct findings *findings)
{
    const struct counts *const counts = findings->counts;
    begin_row(json, "fresh");
    json_uint(json, "bytes", findings->fresh_bytes);
    json_uint(json, "copy_bytes", counts->fresh_bytes[WRITER_COPY]);
    json_uint(json, "fill_bytes", counts->fresh_bytes[WRITER_FILL]);
    json_uint(json, "read_bytes", counts->fresh_bytes[WRITER_READ]);
    json_uint(json, "min_call", FRESH_MIN_CALL);
    json_end(json);
    begin_row(json, "prefault");
    json_bool(json, "suggested", !findings->against_prefault);
    json_uint(json, "bytes", counts->prefault_bytes);
    json_string(json, "why_not", findings->against_prefault);
    json_end(json);
}

static void write_sizes(struct json *json, const struct findings *findings)
{
    json_array(json, "sizes");
    for (size_t i = 0; i < SIZE_CLASSES; i++) {
        if (!findings->size_classes[i].calls)
            continue;
        begin_row(json, NULL);
        json_uint(json, "min", size_class_min(i));
        json_uint(json, "max", size_class_max(i));
        write_amount(json, findings->size_classes[i]);
        json_end(json);
    }
    json_end(json);
}

static void write_sites(struct json *json, const struct findings *findings)
{
    json_array(json, "sites");
    for (size_t i = 0; i < findings->site_count; i++) {
        const struct named_site *const site = &findings->sites[i];
        const bool named = *site->symbol.name;
        begin_row(json, NULL);
        json_string(json, "kind", kind_names[site->kind]);
        write_amount(json, site->in_window);
        json_string(json, "module", site->module);
        json_uint(json, "offset", site->offset);
        json_string(json, "symbol", named ? site->symbol.name : NULL);
        uint_or_null(json, "symbol_offset", named, site->symbol.offset);
        json_end(json);
    }
    json_end(json);
}

void findings_print_json(FILE *out, const struct findings *findings)
{
    struct json json = {.out = out};
    json_object(&json, NULL);
    json_string(&json, "verdict", verdict_names[findings->verdict]);
    json_string(&json, "warning", findings->gaps);
    write_run(&json, findings);
    write_totals(&json, findings);
    write_fresh(&json, findings);
    write_sizes(&json, findings);
    write_sites(&json, findings);
    json_uint(&json, "unseen_bytes", findings->unseen_bytes);
    json_array(&json, "cannot_see");
    for (const char *const *spot = blind_spots; *spot; spot++)
        json_string(&json, NULL, *spot);
    json_end(&json);
    json_end(&json);
}
