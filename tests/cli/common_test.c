#include "tests/unit.h"

#include "cli/host/exposure.h"
#include "cli/host/paths.h"
#include "cli/measure/timing.h"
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

static char turns[32];

static void note_turn(void *name, size_t repeats)
{
    (void)repeats;
    turns[strlen(turns)] = *(const char *)name;
}

static void note_preparation(void *name)
{
    (void)name;
    note_turn((void *)"-", 1);
}

TEST(each_round_starts_with_the_next_contestant)
{
    char names[] = "abc";
    struct contestant contestants[3] = {{.prepare = note_preparation}};
    for (size_t i = 0; i < 3; i++) {
        contestants[i].run = note_turn;
        contestants[i].job = &names[i];
        contestants[i].repeats = 1;
    }
    race(contestants, 3, 2, 1e-3);
    race(contestants, 3, 2, 1e-3);
    assert_string_equal(turns, "-abcbc-ac-ab-abc");
    assert_int_equal(contestants[2].rounds, 4);
}

TEST(a_slow_spell_cancels_out_of_a_speedup)
{
    const struct contestant subject = {.rounds = 5, .seconds = {1, 1, 8, 8, 90}};
    const struct contestant rival = {.rounds = 5, .seconds = {2, 2, 16, 16, 2}};
    const struct spread seconds = contestant_seconds(&subject);
    assert_true(seconds.low == 1 && seconds.median == 8 && seconds.high == 8);
    assert_true(contestant_speedup(&subject, &rival).median == 2);
    assert_true(spread_of((double[]){4, 1, 2, 3}, 4).median == 2.5);
    assert_true(spread_share((struct spread){3, 4, 5}) == 0.25);
}

#define FEATURE(line) "\nx86.cpu_features." line
#define THRESHOLDS(start, stop) \
    FEATURE("rep_movsb_threshold=" start) FEATURE("rep_movsb_stop_threshold=" stop)

TEST(glibc_is_exposed_when_it_leaves_sizes_to_rep_movsb_on_a_cliff)
{
    static const char debian[] = THRESHOLDS("0x840", "0x80000");
    static const struct {
        const char *diagnostics;
        enum exposed exposed;
    } cases[] = {
        {debian, EXPOSED_YES},
        {THRESHOLDS("0x40000000", "0x80000"), EXPOSED_NO},
        {THRESHOLDS("0xc00000", "0xc00000"), EXPOSED_NO},
        {THRESHOLDS("0xc00000", "0xc00000") FEATURE("preferred.Prefer_ERMS=0x1"), EXPOSED_YES},
        {THRESHOLDS("0x840", "0x80000") FEATURE("features[0x1].active[0x1]=0x128"), EXPOSED_NO},
        {"--list-diagnostics: error while loading shared libraries", EXPOSED_UNKNOWN},
    };
    const struct cpu zen3 = {.vendor = VENDOR_AMD, .uarch = UARCH_ZEN3, .features = CPU_ERMS};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(exposure_judge(&zen3, cases[i].diagnostics).exposed, cases[i].exposed);
    const struct cpu without_erms = {.vendor = VENDOR_AMD, .uarch = UARCH_ZEN2};
    const struct cpu intel = {.vendor = VENDOR_INTEL, .family = 6, .features = CPU_ERMS};
    assert_int_equal(exposure_judge(&without_erms, debian).exposed, EXPOSED_NO);
    assert_int_equal(exposure_judge(&intel, debian).exposed, EXPOSED_NO);
}

TEST(the_way_from_bindir_to_the_preloads_is_relative)
{
    static const char *const cases[][3] = {
        {"/usr/bin", "/usr/lib/x86_64-linux-gnu/smartcopy", "../lib/x86_64-linux-gnu/smartcopy/"},
        {"/opt//my prefix/bin/", "/opt/my prefix/lib64/smartcopy", "../lib64/smartcopy/"},
        {"/usr/lib", "/usr/libexec/smartcopy", "../libexec/smartcopy/"},
        {"/usr/local/bin", "/lib/smartcopy", "../../../lib/smartcopy/"},
        {"/app", "/app", "./"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *way = path_between(cases[i][0], cases[i][1]);
        assert_string_equal(way, cases[i][2]);
        free(way);
    }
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
        cmocka_unit_test(each_round_starts_with_the_next_contestant),
        cmocka_unit_test(a_slow_spell_cancels_out_of_a_speedup),
        cmocka_unit_test(glibc_is_exposed_when_it_leaves_sizes_to_rep_movsb_on_a_cliff),
        cmocka_unit_test(the_way_from_bindir_to_the_preloads_is_relative),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
