/* read, pread and fread under all their names: the 64, _chk and _unlocked forms.
 *
 * One file of a preload includes this and defines the three on_ functions. Each of those hands the
 * call on with its pass_ function, which works at any time. */
#ifndef PRELOAD_COMMON_READS_H
#define PRELOAD_COMMON_READS_H

#include "preload/common/libc.h"
#include "preload/common/next.h"

#include <sys/syscall.h>
#include <unistd.h>

#undef fread_unlocked

/* Inlined, so __builtin_return_address(0) is in the program. */
#define READ_HOOK EARLY __attribute__((always_inline)) static inline

READ_HOOK ssize_t on_read(int fd, void *buffer, size_t size);
/* `name` is pread or pread64. A preload behind may define only one, or one by the other. */
READ_HOOK ssize_t on_pread(int fd, void *buffer, size_t size, off_t offset, struct next *name);
/* `locking` is false for the _unlocked forms. */
READ_HOOK size_t on_fread(void *data, size_t size, size_t count, FILE *stream, bool locking);

DEFINE_NEXT(read);
DEFINE_NEXT(pread);
DEFINE_NEXT(pread64);
DEFINE_NEXT(fread);
DEFINE_NEXT(fread_unlocked);
DEFINE_NEXT(__read_chk);
DEFINE_NEXT(__pread_chk);
DEFINE_NEXT(__pread64_chk);
DEFINE_NEXT(__fread_chk);
DEFINE_NEXT(__fread_unlocked_chk);

/* A _chk form becomes the plain call, unless another library behind us would notice that. */
EARLY static inline bool stays_checked(struct next *checked, struct next *plain)
{
    return next_find(checked) && next_find(plain) &&
           (checked->origin == ORIGIN_FOREIGN || plain->origin == ORIGIN_FOREIGN);
}

EARLY static inline ssize_t pass_read(int fd, void *buffer, size_t size)
{
    __typeof__(&read) const next = NEXT(read);
    return next ? next(fd, buffer, size)
                : libc_result(raw_syscall(SYS_read, fd, (long)buffer, (long)size, 0, 0, 0));
}

EARLY static inline ssize_t pass_pread(int fd, void *buffer, size_t size, off_t offset,
                                       struct next *name)
{
    __typeof__(&pread) const next = (__typeof__(&pread))next_find(name);
    return next ? next(fd, buffer, size, offset)
                : libc_result(raw_syscall(SYS_pread64, fd, (long)buffer, (long)size, offset, 0, 0));
}

EARLY static inline size_t pass_fread(void *data, size_t size, size_t count, FILE *stream,
                                      bool locking)
{
    __typeof__(&fread) const next = locking ? NEXT(fread) : NEXT(fread_unlocked);
    if (next)
        return next(data, size, count, stream);
    return size && count ? raw_fread(data, size * count, stream) / size : 0;
}

ssize_t __read_chk(int fd, void *buffer, size_t size, size_t room);
ssize_t __pread_chk(int fd, void *buffer, size_t size, off_t offset, size_t room);
ssize_t __pread64_chk(int fd, void *buffer, size_t size, off_t offset, size_t room);
size_t __fread_chk(void *data, size_t room, size_t size, size_t count, FILE *stream);
size_t __fread_unlocked_chk(void *data, size_t room, size_t size, size_t count, FILE *stream);

/* NOLINTBEGIN(misc-definitions-in-headers) */

STAND_IN ssize_t read(int fd, void *buffer, size_t size)
{
    return on_read(fd, buffer, size);
}

STAND_IN ssize_t __read_chk(int fd, void *buffer, size_t size, size_t room)
{
    if (stays_checked(&next___read_chk, &next_read))
        return NEXT(__read_chk)(fd, buffer, size, room);
    check_room(size, room);
    return on_read(fd, buffer, size);
}

STAND_IN ssize_t pread(int fd, void *buffer, size_t size, off_t offset)
{
    return on_pread(fd, buffer, size, offset, &next_pread);
}

STAND_IN ssize_t __pread_chk(int fd, void *buffer, size_t size, off_t offset, size_t room)
{
    if (stays_checked(&next___pread_chk, &next_pread))
        return NEXT(__pread_chk)(fd, buffer, size, offset, room);
    check_room(size, room);
    return on_pread(fd, buffer, size, offset, &next_pread);
}

STAND_IN ssize_t pread64(int fd, void *buffer, size_t size, off_t offset)
{
    return on_pread(fd, buffer, size, offset, &next_pread64);
}

STAND_IN ssize_t __pread64_chk(int fd, void *buffer, size_t size, off_t offset, size_t room)
{
    if (stays_checked(&next___pread64_chk, &next_pread64))
        return NEXT(__pread64_chk)(fd, buffer, size, offset, room);
    check_room(size, room);
    return on_pread(fd, buffer, size, offset, &next_pread64);
}

STAND_IN size_t fread(void *data, size_t size, size_t count, FILE *stream)
{
    return on_fread(data, size, count, stream, true);
}

STAND_IN size_t fread_unlocked(void *data, size_t size, size_t count, FILE *stream)
{
    return on_fread(data, size, count, stream, false);
}

STAND_IN size_t __fread_chk(void *data, size_t room, size_t size, size_t count, FILE *stream)
{
    if (stays_checked(&next___fread_chk, &next_fread))
        return NEXT(__fread_chk)(data, room, size, count, stream);
    check_room_for_items(size, count, room);
    return on_fread(data, size, count, stream, true);
}

STAND_IN size_t __fread_unlocked_chk(void *data, size_t room, size_t size, size_t count,
                                     FILE *stream)
{
    if (stays_checked(&next___fread_unlocked_chk, &next_fread_unlocked))
        return NEXT(__fread_unlocked_chk)(data, room, size, count, stream);
    check_room_for_items(size, count, room);
    return on_fread(data, size, count, stream, false);
}

/* NOLINTEND(misc-definitions-in-headers) */

#endif
