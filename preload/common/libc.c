#include "preload/common/libc.h"

#include "cpudetect/early.h"

#include <errno.h>
#include <stdint.h>

extern __attribute__((weak, noreturn, visibility("default"))) void __chk_fail(void);

/* A table of methods follows each of glibc's FILEs. This is the one of a plain file. */
typedef size_t method_fn(FILE *stream, const void *data, size_t size);
extern __attribute__((weak, visibility("default"))) method_fn *const _IO_file_jumps[];
enum method { METHOD_XSPUTN = 7, METHOD_XSGETN = 8, METHOD_READ = 14 };

EARLY bool libc_is_reachable(void)
{
    static const volatile void *const volatile self = &self;
    return self == &self;
}

/* By a part of its stdio, which the layers that pass musl off as glibc do not imitate. */
EARLY bool libc_is_glibc(void)
{
    return libc_is_reachable() && _IO_file_jumps;
}

EARLY long libc_result(long raw)
{
    enum { ERRNO_MAX = 4095 };
    if (raw >= 0 || raw < -ERRNO_MAX)
        return raw;
    if (libc_is_reachable())
        errno = (int)-raw;
    return -1;
}

EARLY static method_fn *method_of(const FILE *stream, enum method method)
{
    return (*(method_fn *const *const *)(stream + 1))[method];
}

EARLY size_t raw_fread(void *data, size_t size, FILE *stream)
{
    return method_of(stream, METHOD_XSGETN)(stream, data, size);
}

EARLY size_t raw_fwrite(const void *data, size_t size, FILE *stream)
{
    return method_of(stream, METHOD_XSPUTN)(stream, data, size);
}

bool stream_reads_its_descriptor(const FILE *stream)
{
    return libc_is_glibc() && method_of(stream, METHOD_XSGETN) == _IO_file_jumps[METHOD_XSGETN] &&
           method_of(stream, METHOD_READ) == _IO_file_jumps[METHOD_READ];
}

EARLY void check_room(size_t size, size_t room)
{
    if (size <= room)
        return;
    if (libc_is_reachable() && __chk_fail)
        __chk_fail();
    __builtin_trap();
}

EARLY void check_room_for_items(size_t size, size_t count, size_t room)
{
    size_t bytes;
    if (__builtin_mul_overflow(size, count, &bytes))
        check_room(SIZE_MAX, 0);
    check_room(bytes, room);
}
