#include "tests/unit.h"

#include "cli/util/capture.h"
#include "cli/util/escape.h"
#include "cli/util/json.h"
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

TEST(capture_gives_both_streams_the_status_and_a_bounded_output)
{
    int status;
    const char *script = "echo out; echo err >&2; head -c 2000000 /dev/zero | tr '\\0' x; exit 3";
    char *output = capture((const char *[]){"sh", "-c", script, NULL}, &status);
    assert_memory_equal(output, "out\nerr\nx", 9);
    assert_int_equal(strlen(output), CAPTURE_MAX_BYTES);
    assert_int_equal(WEXITSTATUS(status), 3);
    free(output);
}

TEST(json_nests_and_has_no_number_that_is_not_finite)
{
    struct json json = {.out = fmemopen(written, sizeof written, "w")};
    json_object(&json, NULL);
    json_array(&json, "empty");
    json_end(&json);
    json_array(&json, "line");
    json_one_line(&json);
    json_number(&json, NULL, INFINITY);
    json_object(&json, NULL);
    json_uint(&json, "max", UINT64_MAX);
    json_end(&json);
    json_number(&json, NULL, 0.5);
    json_end(&json);
    json_bool(&json, "last", true);
    json_end(&json);
    fclose(json.out);
    assert_string_equal(written, "{\n  \"empty\": [],\n"
                                 "  \"line\": [null, {\"max\": 18446744073709551615}, 0.5],\n"
                                 "  \"last\": true\n}\n");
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
}

TEST(quantities_are_read_as_people_type_them)
{
    assert_int_equal(option_size("", " 4 KiB ", 0, SIZE_MAX), 4096);
    assert_int_equal(option_count("", " 1e6 ", 0, SIZE_MAX), 1000000);
    assert_true(option_seconds("", "1.5") == 1.5);
    assert_true(option_seconds("", "250 MS") == 0.25);
    assert_true(option_seconds("", "2min") == 120);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outside_text_stays_text),
        cmocka_unit_test(a_shell_reads_a_word_back_unchanged),
        cmocka_unit_test(capture_gives_both_streams_the_status_and_a_bounded_output),
        cmocka_unit_test(json_nests_and_has_no_number_that_is_not_finite),
        cmocka_unit_test(quantities_are_written_for_people),
        cmocka_unit_test(quantities_are_read_as_people_type_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
