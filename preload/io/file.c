#include "preload/io/file.h"

#include "base/machine.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/vfs.h>

/* The others may take each piece for a read of its own, as /proc and /sys do, or wait for a server
 * until a signal comes, as NFS and FUSE do. */
static bool is_local_type(uint32_t type)
{
    static const uint32_t local[] = {
        0x0000ef53, /* ext2, ext3, ext4 */
        0x58465342, /* XFS */
        0x9123683e, /* Btrfs */
        0xf2f52010, /* F2FS */
        0x2fc12fc1, /* ZFS */
        0xca451a4e, /* bcachefs */
        0x01021994, /* tmpfs */
        0x794c7630, /* overlayfs */
        0x73717368, /* SquashFS */
        0xe0f5e1e2, /* EROFS */
    };
    for (size_t i = 0; i < sizeof local / sizeof *local; i++)
        if (type == local[i])
            return true;
    return false;
}

/* fstatfs can be slow, so its answer is kept. Linux's device numbers have 12 and 20 bits. */
static bool is_local(int fd, uint32_t major, uint32_t minor)
{
    struct answer {
        _Alignas(uint64_t) uint32_t device; /* never 0 */
        uint32_t is_local;
    };
    enum { KEPT = 31 };
    static _Atomic struct answer answers[KEPT];

    const uint32_t device = major << 20 | minor;
    struct answer answer = atomic_load_explicit(&answers[device % KEPT], memory_order_relaxed);
    if (answer.device != device) {
        struct statfs system = {0};
        raw_syscall(SYS_fstatfs, fd, (long)&system, 0, 0, 0, 0);
        answer = (struct answer){device, is_local_type((uint32_t)system.f_type)};
        atomic_store_explicit(&answers[device % KEPT], answer, memory_order_relaxed);
    }
    return answer.is_local;
}

/* Not fstat, which would ask the server of a remote file. Out of line, so that the status is off
 * the stack again during the read. */
__attribute__((noinline)) off_t steerable_size(int fd)
{
    struct statx file;
    file.stx_mode = 0;
    raw_syscall(SYS_statx, fd, (long)"", AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
                STATX_TYPE | STATX_SIZE, (long)&file, 0);
    /* NOLINTBEGIN(clang-analyzer-core.*): Linux has filled it */
    if (!S_ISREG(file.stx_mode) || !is_local(fd, file.stx_dev_major, file.stx_dev_minor))
        return 0;
    const long flags = raw_syscall(SYS_fcntl, fd, F_GETFL, 0, 0, 0, 0);
    return flags < 0 || (flags & O_DIRECT) ? 0 : (off_t)file.stx_size;
    /* NOLINTEND(clang-analyzer-core.*) */
}
