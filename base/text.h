/* Pieces of a string, compared as people type them. No locale, and no allocation. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

struct text {
    const char *start, *end;
};

static inline size_t text_length(struct text text)
{
    return (size_t)(text.end - text.start);
}

static inline bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline int to_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static inline struct text text_trim(struct text text)
{
    while (text.start < text.end && is_space(*text.start))
        text.start++;
    while (text.start < text.end && is_space(text.end[-1]))
        text.end--;
    return text;
}

/* Takes what comes before the first `separator`, or everything, off *rest and trims it. */
static inline struct text text_take(struct text *rest, char separator)
{
    struct text head = {rest->start, rest->start};
    while (head.end < rest->end && *head.end != separator)
        head.end++;
    rest->start = head.end < rest->end ? head.end + 1 : head.end;
    return text_trim(head);
}

static inline bool text_is(struct text text, const char *word)
{
    for (; text.start < text.end; text.start++, word++)
        if (!*word || to_lower(*text.start) != to_lower(*word))
            return false;
    return !*word;
}

#endif
