#include "cli/util/escape.h"
#include "tests/fuzz/target.h"

#include <locale.h>

/* libc's decoder is the judge of UTF-8. Returns the number of characters. */
static size_t check_writer(void (*writer)(FILE *, const char *), const char *text,
                           const char *forbidden)
{
    char *escaped;
    size_t length;
    FILE *const out = open_memstream(&escaped, &length);
    assert(out);
    writer(out, text);
    fclose(out);
    const size_t characters = mbstowcs(NULL, escaped, 0);
    assert(characters != (size_t)-1 && !strpbrk(escaped, forbidden));
    for (size_t i = 0; i < length; i++)
        assert((unsigned char)escaped[i] >= ' ');
    free(escaped);
    return characters;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *const locale = setlocale(LC_CTYPE, "C.UTF-8");
    char *text = strndup((const char *)data, size);
    assert(locale && text);
    check_writer(put_json, text, "");
    check_writer(put_xml, text, "<>\"'");
    const size_t width = check_writer(put_terminal, text, "\x7f");
    assert(width == (size_t)terminal_width(text));
    free(text);
    return 0;
}
