/* What a subcommand found. It fills a report once, and that is printed as text or as JSON.
 *
 * A report is a tree. A part with a `key` is in the JSON, and a part with a `label` is in the text;
 * either may be NULL. The text follows the order of filling. In it a labelled part is a field, or
 * inside a table a cell, and objects and lists leave no trace. A key must outlive the report; all
 * other text is copied, and escaped when printed, so outside text may be passed as it is.
 *
 * Each function adds a part to `parent` and returns that part. */
#ifndef CLI_REPORT_REPORT_H
#define CLI_REPORT_REPORT_H

#include "cli/util/message.h"
#include "cli/util/terminal.h"

#include <stdint.h>
#include <stdio.h>

struct report;

/* The key of each element of a list. */
#define ITEM ""

struct report *report_new(void); /* it lasts until the command ends */

/* Without a key, the members of these stand in the parent's JSON. */
struct report *report_object(struct report *parent, const char *key);
struct report *report_list(struct report *parent, const char *key);

/* Lines up the objects in it as rows, and leaves no trace in the JSON. The nth labelled part of a
 * row, at any depth, is its nth cell, and the labels are the headings. Notes may part the rows.
 * A table within a table shares its columns. */
struct report *report_table(struct report *parent);

/* A NULL string and a number that is not finite are null in the JSON, and "-" in the text. */
struct report *report_string(struct report *parent, const char *key, const char *label,
                             const char *value);
struct report *report_strings(struct report *parent, const char *key, const char *label,
                              const char *const *values, size_t count);
struct report *report_bool(struct report *parent, const char *key, const char *label, bool value);
struct report *report_count(struct report *parent, const char *key, const char *label,
                            uint64_t value);
struct report *report_bytes(struct report *parent, const char *key, const char *label,
                            uint64_t value); /* "2.06 KiB" in the text */
struct report *report_number(struct report *parent, const char *key, const char *label,
                             double value); /* three digits in the text */
struct report *report_null(struct report *parent, const char *key);

/* For the JSON alone: a long list of finite numbers, to one decimal. */
void report_tenths(struct report *parent, const char *key, const float *values, size_t count);

/* For the text alone. In a table a figure keeps to the right, as numbers do. */
PRINTF_LIKE(3, 4)
struct report *report_text(struct report *parent, const char *label, const char *format, ...);
PRINTF_LIKE(3, 4)
struct report *report_figure(struct report *parent, const char *label, const char *format, ...);
PRINTF_LIKE(2, 3) struct report *report_note(struct report *parent, const char *format, ...);
void report_lines(struct report *parent, const char *text); /* a note for each line of our own */
void report_gap(struct report *parent); /* an empty line; several in a row make one */

/* These change how a part reads in the text, and return it. A style is for the latest words. */
PRINTF_LIKE(2, 3) struct report *report_reword(struct report *part, const char *format, ...);
PRINTF_LIKE(2, 3) struct report *report_append(struct report *part, const char *format, ...);
struct report *report_style(struct report *part, enum style wanted);

/* Prints the text that was added since the last time, with any margin, such as "#", on each line.
 */
void report_flush(struct report *report, FILE *out, const char *margin);

/* Prints the JSON, or the rest of the text. Only stdout gets colour. */
void report_finish(struct report *report, FILE *out, bool as_json);

#endif
