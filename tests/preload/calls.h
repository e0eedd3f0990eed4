/* Every function that the io preload stands in for, behind one signature. */
#ifndef TESTS_PRELOAD_CALLS_H
#define TESTS_PRELOAD_CALLS_H

#include "case.h"

#include <dlfcn.h>
#include <stdbool.h>

enum family { READ, PREAD, FREAD };

static const struct function {
    const char *name;
    enum family family;
    bool checked;
} functions[] = {
    {"read", READ, false},        {"__read_chk", READ, true},
    {"pread", PREAD, false},      {"pread64", PREAD, false},
    {"__pread_chk", PREAD, true}, {"__pread64_chk", PREAD, true},
    {"fread", FREAD, false},      {"fread_unlocked", FREAD, false},
    {"__fread_chk", FREAD, true}, {"__fread_unlocked_chk", FREAD, true},
};

struct call {
    const struct function *function;
    int fd;
    FILE *stream;
    char *buffer;
    size_t size, room;
    size_t item; /* the size of one, for fread */
    off_t offset;
};

/* Calls the definition that dlsym finds in `library`. On x86-64 a callee ignores what is extra. */
static inline long perform(void *library, const struct call *call)
{
    long (*function)(long, long, long, long, long);
    REQUIRE((*(void **)&function = dlsym(library, call->function->name)));
    const long buffer = (long)call->buffer, size = (long)call->size, room = (long)call->room;
    const long item = (long)call->item, stream = (long)call->stream;
    switch (call->function->family) {
    case READ:
        return function(call->fd, buffer, size, room, 0);
    case PREAD:
        return function(call->fd, buffer, size, call->offset, room);
    default:
        return call->function->checked ? function(buffer, room, item, size / item, stream)
                                       : function(buffer, item, size / item, stream, 0);
    }
}

#endif
