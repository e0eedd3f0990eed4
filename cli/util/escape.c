#include "cli/util/escape.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define REPLACEMENT "\xef\xbf\xbd"

/* One character of UTF-8, or one byte that starts none. */
struct character {
    const char *bytes;
    size_t length;
    uint32_t code;
    bool valid;
};

static struct character decode(const char *text)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char lead = (unsigned char)*text;
    const struct character single = {text, 1, lead, lead < 0x80};
    if (lead < 0xc0 || lead > 0xf4)
        return single;
    const size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    uint32_t code = lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return single;
        code = code << 6 | (text[i] & 0x3f);
    }
    if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return single;
    return (struct character){text, length, code, true};
}

/* The C0 and C1 controls, and those that break a line or reorder the text around them. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* `escape` writes a character that needs it and returns true, or leaves it. */
static void put_escaped(FILE *out, const char *text, bool (*escape)(FILE *, struct character))
{
    while (*text) {
        const struct character c = decode(text);
        if (!escape(out, c))
            fwrite(c.bytes, 1, c.length, out);
        text += c.length;
    }
}

static bool escape_json(FILE *out, struct character c)
{
    if (!c.valid)
        fputs(REPLACEMENT, out);
    else if (c.code == '"' || c.code == '\\')
        fprintf(out, "\\%c", *c.bytes);
    else if (is_control(c.code))
        fprintf(out, "\\u%04x", c.code);
    else
        return false;
    return true;
}

static bool escape_xml(FILE *out, struct character c)
{
    if (!c.valid || is_control(c.code) || c.code == 0xfffe || c.code == 0xffff)
        fputs(REPLACEMENT, out);
    else if (strchr("&<>\"'", *c.bytes))
        fprintf(out, "&#%u;", c.code);
    else
        return false;
    return true;
}

static bool is_printable(struct character c)
{
    return c.valid && !is_control(c.code);
}

static bool escape_terminal(FILE *out, struct character c)
{
    if (is_printable(c))
        return false;
    for (size_t i = 0; i < c.length; i++)
        fprintf(out, "\\x%02x", (unsigned char)c.bytes[i]);
    return true;
}

void put_json(FILE *out, const char *text)
{
    fputc('"', out);
    put_escaped(out, text, escape_json);
    fputc('"', out);
}

void put_xml(FILE *out, const char *text)
{
    put_escaped(out, text, escape_xml);
}

void put_terminal(FILE *out, const char *text)
{
    put_escaped(out, text, escape_terminal);
}

int terminal_width(const char *text)
{
    size_t width = 0;
    while (*text) {
        const struct character c = decode(text);
        width += is_printable(c) ? 1 : c.length * strlen("\\xNN");
        text += c.length;
    }
    return (int)width;
}

void put_shell(FILE *out, const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=.,:/@%";
    if (*text && !text[strspn(text, plain)]) {
        fputs(text, out);
        return;
    }
    fputc('\'', out);
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", out);
        else
            fputc(*text, out);
    }
    fputc('\'', out);
}

static bool escape_dollar_quoted(FILE *out, struct character c)
{
    if (c.code == '\'' || c.code == '\\')
        fputc('\\', out);
    return escape_terminal(out, c);
}

void put_shell_visibly(FILE *out, const char *text)
{
    const char *rest = text;
    while (*rest && is_printable(decode(rest)))
        rest += decode(rest).length;
    if (!*rest) {
        put_shell(out, text);
        return;
    }
    fputs("$'", out);
    put_escaped(out, text, escape_dollar_quoted);
    fputc('\'', out);
}
