"""Linux system call numbers: (x86-64, arm64), with None where the architecture lacks the call."""

SystemCalls = dict[str, tuple[int | None, int | None]]

# fmt: off
HARMLESS: SystemCalls = {
    # Files. Landlock decides which.
    "read": (0, 63), "write": (1, 64), "readv": (19, 65), "writev": (20, 66), "pread64": (17, 67), "pwrite64": (18, 68),
    "open": (2, None), "openat": (257, 56), "close": (3, 57), "close_range": (436, 436), "lseek": (8, 62),
    "stat": (4, None), "lstat": (6, None), "fstat": (5, 80), "newfstatat": (262, 79), "statx": (332, 291),
    "access": (21, None), "faccessat": (269, 48), "faccessat2": (439, 439), "readlink": (89, None),
    "readlinkat": (267, 78), "getdents64": (217, 61), "getcwd": (79, 17), "chdir": (80, 49), "fchdir": (81, 50),
    "dup": (32, 23), "dup2": (33, None), "dup3": (292, 24), "pipe": (22, None), "pipe2": (293, 59),
    "unlink": (87, None), "unlinkat": (263, 35), "rename": (82, None), "renameat": (264, 38), "ftruncate": (77, 46),
    "fadvise64": (221, 223), "fsync": (74, 82), "umask": (95, 166), "poll": (7, None), "ppoll": (271, 73),
    "select": (23, None), "pselect6": (270, 72), "fstatfs": (138, 44),
    # Memory.
    "brk": (12, 214), "mmap": (9, 222), "munmap": (11, 215), "mremap": (25, 216), "mprotect": (10, 226),
    "madvise": (28, 233), "msync": (26, 227), "mincore": (27, 232), "membarrier": (324, 283),
    # The process's own threads, signals and life.
    "futex": (202, 98), "set_robust_list": (273, 99), "set_tid_address": (218, 96), "rseq": (334, 293),
    "arch_prctl": (158, None), "sched_yield": (24, 124), "sched_getaffinity": (204, 123), "getcpu": (309, 168),
    "rt_sigaction": (13, 134), "rt_sigprocmask": (14, 135), "rt_sigreturn": (15, 139), "rt_sigsuspend": (130, 133),
    "sigaltstack": (131, 132), "restart_syscall": (219, 128), "execve": (59, 221), "wait4": (61, 260), "exit": (60, 93),
    "exit_group": (231, 94), "pause": (34, None),
    # Facts and clocks.
    "getpid": (39, 172), "getppid": (110, 173), "gettid": (186, 178), "getuid": (102, 174), "geteuid": (107, 175),
    "getgid": (104, 176), "getegid": (108, 177), "uname": (63, 160), "sysinfo": (99, 179), "getrandom": (318, 278),
    "getrlimit": (97, 163), "getrusage": (98, 165), "times": (100, 153), "time": (201, None), "gettimeofday": (96, 169),
    "clock_gettime": (228, 113), "clock_getres": (229, 114), "nanosleep": (35, 101), "clock_nanosleep": (230, 115),
}
"""Every program may make these."""
RESTRICTED: SystemCalls = {
    "clone": (56, 220), "clone3": (435, 435), "tgkill": (234, 131),
    "prlimit64": (302, 261), "fcntl": (72, 25), "ioctl": (16, 29), "prctl": (157, 167), "capset": (126, 91),
    "fallocate": (285, 47),
}
"""Each has a rule of its own, or is made by the sandbox itself."""
# fmt: on

# A toolchain may ask for these, or for others of its own.
NEW_PROCESSES: SystemCalls = {"clone": (56, 220), "fork": (57, None), "vfork": (58, None)}
FOLDERS: SystemCalls = {"mkdir": (83, None), "mkdirat": (258, 34), "rmdir": (84, None)}
EVENT_LOOP: SystemCalls = {
    "epoll_create1": (291, 20), "epoll_ctl": (233, 21), "epoll_wait": (232, None), "epoll_pwait": (281, 22),
    "eventfd2": (290, 19),
}  # fmt: skip
"""They wait on the process's own files."""
SOCKET_PAIR: SystemCalls = {"socketpair": (53, 199)}
"""With no bind, connect or send calls, a pair reaches only itself."""
