/* Writes outside text so that it stays text. A bad byte is one that is not UTF-8. */
#ifndef CLI_UTIL_ESCAPE_H
#define CLI_UTIL_ESCAPE_H

#include <stdio.h>

/* A JSON string, with its quotes. A bad byte becomes U+FFFD. */
void put_json(FILE *out, const char *text);

/* XML text or an attribute's value. A bad byte or a control character becomes U+FFFD. */
void put_xml(FILE *out, const char *text);

/* A bad byte, and each byte of a control character, becomes \xNN. */
void put_terminal(FILE *out, const char *text);
int terminal_width(const char *text); /* of that, at one column for each character */

/* One word that any POSIX shell reads back as exactly these bytes, bad ones included. */
void put_shell(FILE *out, const char *text);

/* The same for bash, in a form that put_terminal leaves as it is. */
void put_shell_visibly(FILE *out, const char *text);

#endif
