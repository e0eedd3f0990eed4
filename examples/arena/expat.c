/* Counts the elements in each line of the input, an XML document. Expat wants malloc, realloc and
 * free with no context, so they go to the thread's current arena.
 *
 *     cc expat.c $(pkg-config --cflags --libs smartcopy expat) */
#include <expat.h>
#include <smartcopy/arena.h>
#include <stdio.h>
#include <string.h>

static void count_element(void *count, const XML_Char *name, const XML_Char **attributes)
{
    (void)name, (void)attributes;
    ++*(int *)count;
}

static void print_count(const char *document)
{
    const XML_Memory_Handling_Suite hooks = {smartcopy_hook_malloc, smartcopy_hook_realloc,
                                             smartcopy_hook_free};
    XML_Parser parser = XML_ParserCreate_MM(NULL, &hooks, NULL);
    if (!parser) {
        puts("out of memory");
        return;
    }
    int count = 0;
    XML_SetUserData(parser, &count);
    XML_SetStartElementHandler(parser, count_element);
    if (XML_Parse(parser, document, (int)strlen(document), XML_TRUE) == XML_STATUS_OK)
        printf("%d elements\n", count);
    else
        puts(XML_ErrorString(XML_GetErrorCode(parser)));
}

int main(void)
{
    for (char line[4096]; fgets(line, sizeof line, stdin);) {
        smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
        smartcopy_arena *before = smartcopy_arena_set_current(&arena);
        print_count(line);
        smartcopy_arena_set_current(before);
        smartcopy_arena_destroy(&arena); /* in place of XML_ParserFree */
    }
    return 0;
}
