/*
 * Measures directory trees, because the engine reports the size of a volume only together with
 * that of every other object. A request on standard input is a path, padded with NULs to PATH_SIZE
 * bytes. The reply is the allocated size in bytes, as a native 64-bit integer. It exits at the end
 * of its input.
 */

#include "syscall.h"

enum { PATH_SIZE = 4097, MAX_DEPTH = 512, BLOCK_SIZE = 512 };
enum { AT_FDCWD = -100, AT_SYMLINK_NOFOLLOW = 0x100, STATX_BASIC_STATS = 0x7ff, STATX_ATTR_MOUNT_ROOT = 0x2000 };
enum { S_IFMT = 0170000, S_IFDIR = 0040000 };

struct file_status {
    unsigned mask, block_size;
    unsigned long attributes;
    unsigned link_count, uid, gid;
    unsigned short mode;
    unsigned long inode, size, block_count, unused[25];
};

struct directory_entry {
    unsigned long inode, offset;
    unsigned short length;
    unsigned char type;
    char name[];
};

static int is_dot_entry(const char *name) {
    return name[0] == '.' && (!name[1] || (name[1] == '.' && !name[2]));
}

/* Skips other mounts, and files that disappear during the traversal. */
static unsigned long measure_tree(long parent_fd, const char *name, int depth) {
    struct file_status status;
    if (do_syscall(STATX, parent_fd, (long)name, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS, (long)&status, 0) < 0)
        return 0;
    if (depth > 0 && status.attributes & STATX_ATTR_MOUNT_ROOT) return 0;
    /* An empty file still takes an inode. */
    unsigned long total = (status.block_count ? status.block_count : 1) * BLOCK_SIZE;
    if ((status.mode & S_IFMT) != S_IFDIR) return status.link_count > 1 ? total / status.link_count : total;

    long fd = depth < MAX_DEPTH ? do_syscall(OPENAT, parent_fd, (long)name, O_DIRECTORY | O_NOFOLLOW, 0, 0, 0) : -1;
    if (fd < 0) return total;
    _Alignas(struct directory_entry) char entries[4096];
    long length;
    while ((length = do_syscall(GETDENTS64, fd, (long)entries, sizeof entries, 0, 0, 0)) > 0) {
        for (long offset = 0; offset < length;) {
            struct directory_entry *entry = (struct directory_entry *)(entries + offset);
            if (!is_dot_entry(entry->name)) total += measure_tree(fd, entry->name, depth + 1);
            offset += entry->length;
        }
    }
    do_syscall(CLOSE_FD, fd, 0, 0, 0, 0, 0);
    return total;
}

ENTRY void _start(void) {
    static char path[PATH_SIZE];
    for (;;) {
        transfer_bytes(READ, 0, path, sizeof path);
        unsigned long total = measure_tree(AT_FDCWD, path, 0);
        transfer_bytes(WRITE, 1, (char *)&total, sizeof total);
    }
}
