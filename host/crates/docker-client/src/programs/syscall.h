/* Linux system calls for programs that use no C library. */

#if defined(__x86_64__)
enum { READ = 0, WRITE = 1, CLOSE_FD = 3, SOCKET = 41, CONNECT = 42, SENDTO = 44, RECVFROM = 45 };
enum { BIND = 49, GETSOCKNAME = 51, SETSOCKOPT = 54, EXIT = 231, PPOLL = 271 };
enum { OPENAT = 257, GETDENTS64 = 217, STATX = 332, O_DIRECTORY = 0200000, O_NOFOLLOW = 0400000 };
#define ENTRY __attribute__((force_align_arg_pointer))

static long do_syscall(long number, long a, long b, long c, long d, long e, long f) {
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}
#elif defined(__aarch64__)
enum { READ = 63, WRITE = 64, CLOSE_FD = 57, SOCKET = 198, CONNECT = 203, SENDTO = 206, RECVFROM = 207 };
enum { BIND = 200, GETSOCKNAME = 204, SETSOCKOPT = 208, EXIT = 94, PPOLL = 73 };
enum { OPENAT = 56, GETDENTS64 = 61, STATX = 291, O_DIRECTORY = 040000, O_NOFOLLOW = 0100000 };
#define ENTRY

static long do_syscall(long number, long a, long b, long c, long d, long e, long f) {
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d, x4 __asm__("x4") = e, x5 __asm__("x5") = f;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
    return x0;
}
#endif

/* Reads or writes exactly `length` bytes. Exits the program at the end of input or on an error. */
static void transfer_bytes(long direction, int fd, char *bytes, long length) {
    while (length > 0) {
        long done = do_syscall(direction, fd, (long)bytes, length, 0, 0, 0);
        if (done <= 0) do_syscall(EXIT, 0, 0, 0, 0, 0, 0);
        bytes += done;
        length -= done;
    }
}
