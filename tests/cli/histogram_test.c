#include "cli/race/histogram.h"
#include "tests/unit.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

static struct histogram parsed(const char *text)
{
    struct histogram histogram;
    char copy[512];
    snprintf(copy, sizeof copy, "%s", text);
    const char *const error = histogram_parse(&histogram, copy);
    if (error)
        fail_msg("%s: %s", text, error);
    return histogram;
}

static void assert_reads_as(const char *text, const char *expected)
{
    struct histogram histogram = parsed(text);
    char written[512] = "";
    FILE *const out = fmemopen(written, sizeof written, "w");
    histogram_write(&histogram, out);
    fclose(out);
    assert_string_equal(written, expected);
    histogram_free(&histogram);
}

static const char saved[] = "smartcopy-histogram 1\n"
                            "# size in bytes:share\n8:0.75,4096:0.25\n"
                            "# overlap (1) or none (0):share\n0:1\n"
                            "# alignment:share\n1:1\n";

TEST(every_spelling_gives_the_same_histogram)
{
    static const char *const spellings[] = {
        saved,
        "8:0.75,4096:0.25\n0:1\n1:1\n",
        "8:0.75,4096:0.25",
        "\xef\xbb\xbf\r\n 8 : 0.75 , 4096:0.25 \r\n\r\n0:1\r\n1:1\r\n\r\n",
        "8:0.75,4096:0.25\r0:1\r1:1",
        "Smartcopy-Histogram 1;\n\"8:0.75\";\"4096:0.25\"\n;\n0:1;\n1:1;\n",
        "sep=;\r\n8:0.75;4096:0.25;# a remark\r\n",
        "0x8:75%\t16:0\t4 KiB:2.5E-1",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_reads_as(spellings[i], saved);
}

/* As `smartcopy profile --save` of release 0.1.0 wrote it, for a run of ls. */
TEST(a_histogram_from_the_first_release_opens_whole)
{
    static const char released[] = "smartcopy-histogram 1\n"
                                   "# size in bytes:share\n"
                                   "1:2,2:28,3:24,4:8,5:3,6:5,8:4,16:1,24:2,56:2\n"
                                   "# overlap (1) or none (0):share\n"
                                   "0:79\n"
                                   "# alignment:share\n"
                                   "1:79,2:15,4:1,8:4,16:24,32:7,64:28\n";
    assert_reads_as(released, released);
}

TEST(a_refusal_names_the_line_and_the_cause)
{
    static const struct {
        const char *text, *message;
    } cases[] = {
        {"", "no sizes"},
        {"# only this\n", "no sizes"},
        {"\r\n\r\nsize,share", "line 3: 'size' is not a VALUE:SHARE pair"},
        {"8:0,5;16:0,5", "line 1: '5' is not a VALUE:SHARE pair"},
        {"4,096:1", "line 1: '4' is not a VALUE:SHARE pair"},
        {"-8:1", "line 1: '-8:1' is not a VALUE:SHARE pair"},
        {"8:", "line 1: '8:' has a share that is not a number"},
        {"8:-1", "line 1: '8:-1' has a share"},
        {"8:nan", "line 1: '8:nan' has a share"},
        {"8:1e999", "line 1: '8:1e999' has a share"},
        {"8:1 16:1", "line 1: '8:1 16:1' has a share"},
        {"8:0,16:0", "line 1: every share is 0"},
        {"1073741825:1", "line 1: '1073741825:1' has a size over the limit"},
        {"8:1\n16:1\n", "line 2: '16:1' is on the line of overlaps"},
        {"8:1\n0:1\n0:1", "line 3: '0:1' is on the line of alignments"},
        {"8:1\n0:1\n24:1", "line 3: '24:1' is on the line of alignments"},
        {"8:1\n0:1\n8k:1", "line 3: '8k:1' is on the line of alignments"},
        {"8:1\n0:1\n1:1\n\n2:1", "line 5: '2:1' follows"},
        {"8:1\n0:1\n", "line 2: the file ends before its line of alignments"},
        {"smartcopy-histogram 1\n8:1", "line 2: the file ends before its line of overlaps"},
        {"smartcopy-histogram 2\n?", "line 1: 'smartcopy-histogram 2' needs a newer"},
        {"smartcopy-histogram\n8:1", "line 1: 'smartcopy-histogram' does not end in a version"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct histogram histogram;
        char *const text = strdup(cases[i].text), *const error = histogram_parse(&histogram, text);
        if (!error || strstr(error, cases[i].message) != error)
            fail_msg("expected \"%s\", got \"%s\"", cases[i].message, error ? error : "none");
        histogram_free(&histogram);
        free(error);
        free(text);
    }
}

TEST(draws_follow_the_shares)
{
    struct histogram histogram = parsed("3:3,0:1,1:0,2:6");
    unsigned drawn[4] = {0};
    unsigned short seed[3] = {0};
    for (int i = 0; i < 100000; i++)
        drawn[distribution_draw(&histogram.sizes, seed)]++;
    assert_in_range(drawn[0], 9500, 10500);
    assert_int_equal(drawn[1], 0);
    assert_in_range(drawn[2], 59000, 61000);
    assert_in_range(drawn[3], 29000, 31000);
    histogram_free(&histogram);
}

TEST(the_fleetbench_files_load)
{
    char pattern[4096];
    const char *const root = getenv("SRCDIR");
    snprintf(pattern, sizeof pattern, "%s/../shared/sizes/*.csv", root ? root : ".");
    glob_t files;
    if (glob(pattern, 0, NULL, &files))
        SKIP("nothing matches %s", pattern);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        struct histogram histogram = histogram_load(files.gl_pathv[i]);
        assert_float_equal(histogram.sizes.bins[histogram.sizes.count - 1].cumulative, 1, 1e-4);
        assert_true(histogram.alignments.count > 1);
        histogram_free(&histogram);
    }
    globfree(&files);
}

SUITE(NULL, NULL)
