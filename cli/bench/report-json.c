#include "cli/bench/bench.h"
#include "cli/measure/setup.h"

#include <math.h>

static void write_result(struct json *json, const char *routine, const struct row *row,
                         size_t column)
{
    const struct spread ns = row_ns(row, column), speedup = row_speedup(row, column);
    json_object(json, NULL);
    json_one_line(json);
    json_string(json, "routine", routine);
    json_number(json, "gb_per_s", row->bytes / ns.median);
    json_number(json, "ns", ns.median);
    json_number(json, "ns_q1", ns.low);
    json_number(json, "ns_q3", ns.high);
    json_number(json, "speedup", speedup.median);
    json_number(json, "speedup_q1", speedup.low);
    json_number(json, "speedup_q3", speedup.high);
    json_end(json);
}

static void write_row(struct json *json, const struct table *table, const struct row *row)
{
    json_object(json, NULL);
    json_string(json, "label", row->label);
    json_uint(json, "size", (uint64_t)round(row->bytes));
    if (row->has_offsets) {
        json_uint(json, "src_offset", row->src_offset);
        json_uint(json, "dst_offset", row->dst_offset);
    }
    json_array(json, "results");
    for (size_t i = 0; i < table->columns.count; i++)
        write_result(json, table->columns.routines[i].name, row, i);
    json_end(json);
    json_end(json);
}

static void write_lead(struct json *json, const char *key, const struct table *table, size_t column)
{
    const struct lead lead = table_lead(table, column);
    json_object(json, key);
    json_one_line(json);
    if (column != BEST_PEER)
        json_string(json, "routine", table->columns.routines[column].name);
    json_number(json, "geomean", lead.geomean);
    json_number(json, "worst", lead.worst);
    json_string(json, "worst_row", lead.worst_row);
    json_end(json);
}

static void write_table(struct json *json, const struct table *table)
{
    json_object(json, NULL);
    json_string(json, "name", table->name);
    json_string(json, "title", table->title);
    json_array(json, "rows");
    for (size_t i = 0; i < table->row_count; i++)
        write_row(json, table, &table->rows[i]);
    json_end(json);
    json_array(json, "over_each");
    for (size_t column = 1; column < table->columns.count; column++)
        write_lead(json, NULL, table, column);
    json_end(json);
    if (table->has_peers)
        write_lead(json, "over_best_peer", table, BEST_PEER);
    json_end(json);
}

void report_json(const struct bench *bench)
{
    struct json json = {.out = stdout};
    json_object(&json, NULL);
    setup_json(&json);
    json_string(&json, "operation", operation_name(bench->operation));
    json_uint(&json, "rounds", bench->rounds);
    json_array(&json, "tables");
    for (const struct table *table = bench->tables; table; table = table->next)
        write_table(&json, table);
    json_end(&json);
    json_end(&json);
}
