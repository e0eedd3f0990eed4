#include "tests/unit.h"

#include "cli/report/report.h"
#include "cli/util/capture.h"
#include "cli/util/escape.h"
#include "cli/util/options.h"
#include "cli/util/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#define BAD "\xef\xbf\xbd"

static char written[1024];

static const char *put(void (*writer)(FILE *, const char *), const char *text)
{
    written[0] = '\0';
    FILE *out = fmemopen(written, sizeof written, "w");
    writer(out, text);
    fclose(out);
    return written;
}

TEST(outside_text_stays_text)
{
    static const struct {
        const char *text, *json, *xml, *terminal;
    } cases[] = {
        {"é€😀", "\"é€😀\"", "é€😀", "é€😀"},
        {"<\"&'\\>", "\"<\\\"&'\\\\>\"", "&#60;&#34;&#38;&#39;\\&#62;", "<\"&'\\>"},
        {"\033\n", "\"\\u001b\\u000a\"", BAD BAD, "\\x1b\\x0a"},
        {"\xc2\x9b", "\"\\u009b\"", BAD, "\\xc2\\x9b"},                          /* a C1 control */
        {"\xc0\xaf", "\"" BAD BAD "\"", BAD BAD, "\\xc0\\xaf"},                  /* overlong */
        {"\xe2\x82", "\"" BAD BAD "\"", BAD BAD, "\\xe2\\x82"},                  /* cut short */
        {"\xed\xa0\x80", "\"" BAD BAD BAD "\"", BAD BAD BAD, "\\xed\\xa0\\x80"}, /* a surrogate */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(put(put_json, cases[i].text), cases[i].json);
        assert_string_equal(put(put_xml, cases[i].text), cases[i].xml);
        assert_string_equal(put(put_terminal, cases[i].text), cases[i].terminal);
    }
    assert_int_equal(terminal_width("é\033"), 5);
}

TEST(a_shell_reads_a_word_back_unchanged)
{
    static const char *const words[] = {"", "a=/b:c", "it's", "$HOME `x` \"*\" \\", "~ \n\xff"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        char script[sizeof written + 32], expected[64];
        snprintf(script, sizeof script, "printf '[%%s]' %s", put(put_shell, words[i]));
        snprintf(expected, sizeof expected, "[%s]", words[i]);
        int status;
        char *output = capture((const char *[]){"sh", "-c", script, NULL}, &status);
        assert_string_equal(output, expected);
        free(output);
    }
}

TEST(capture_gives_both_streams_and_the_status)
{
    int status;
    const char *script = "echo out; echo err >&2; head -c 2000000 /dev/zero | tr '\\0' x; exit 3";
    char *output = capture((const char *[]){"sh", "-c", script, NULL}, &status);
    assert_memory_equal(output, "out\nerr\nx", 9);
    assert_int_equal(strlen(output), 2000008);
    assert_int_equal(WEXITSTATUS(status), 3);
    free(output);
}

static const char *printed(struct report *report, bool as_json)
{
    FILE *out = fmemopen(written, sizeof written, "w");
    report_finish(report, out, as_json);
    fclose(out);
    return written;
}

TEST(one_report_gives_both_text_and_json)
{
    struct report *const report = report_new();
    report_append(report_string(report, "name", "Name", "a\n"), ", for one");
    report_strings(report, "none", "Others", NULL, 0);
    report_bool(report, "hidden", NULL, true);
    report_gap(report);
    report_gap(report);
    struct report *const table = report_table(report_list(report, "rows"));
    for (size_t i = 0; i < 2; i++) {
        struct report *const row = report_object(table, ITEM);
        report_text(row, "", "%s", i ? "second" : "one");
        report_bytes(row, "size", "size", i ? UINT64_MAX : 7);
        report_number(report_object(row, NULL), "x", "ratio", i ? INFINITY : 0.5);
        report_note(table, "note %zu", i);
    }
    report_gap(report);
    assert_string_equal(printed(report, false), "Name    a\\x0a, for one\n"
                                                "Others  none\n"
                                                "\n"
                                                "            size  ratio\n"
                                                "one          7 B   0.50\n"
                                                "note 0\n"
                                                "second  16.0 EiB      -\n"
                                                "note 1\n");
    assert_string_equal(printed(report, true),
                        "{\n  \"name\": \"a\\u000a\",\n  \"none\": [],\n  \"hidden\": true,\n"
                        "  \"rows\": [\n    {\"size\": 7, \"x\": 0.5},\n"
                        "    {\"size\": 18446744073709551615, \"x\": null}\n  ]\n}\n");
}

TEST(quantities_are_written_for_people)
{
    assert_string_equal(size_label(0).text, "0 B");
    assert_string_equal(size_label(524287).text, "524287 B");
    assert_string_equal(size_label(1280 * KIB).text, "1280 KiB");
    assert_string_equal(rounded_size_label(2113).text, "2.06 KiB");
    assert_string_equal(rounded_size_label(UINT64_MAX).text, "16.0 EiB");
    assert_string_equal(duration_label(999.7e-9).text, "1.00 us");
    assert_string_equal(duration_label(7200).text, "7200 s");
    assert_string_equal(number_label(9.999).text, "10.0");
    assert_string_equal(number_label(0.0004).text, "0.0004");
    assert_string_equal(count_label(1843000).text, "1.84 M");
}

TEST(quantities_are_read_as_people_type_them)
{
    assert_int_equal(option_size("", " 4 KiB ", 0, SIZE_MAX), 4096);
    assert_int_equal(option_count("", " 1e6 ", 0, SIZE_MAX), 1000000);
    assert_true(option_seconds("", "1.5") == 1.5);
    assert_true(option_seconds("", "250 MS") == 0.25);
    assert_true(option_seconds("", "2m") == 120 && option_seconds("", "2 Minutes ") == 120);
}

SUITE(NULL, NULL)
