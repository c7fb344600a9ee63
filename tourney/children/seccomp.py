"""The system calls that the sandbox refuses: all that Landlock, at a given ABI, leaves open."""

import errno
import os
import socket

from tourney.children import landlock

_REFUSED = """
    socket io_uring_setup ptrace process_vm_readv process_vm_writev perf_event_open bpf unshare
    keyctl add_key request_key shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop
    semtimedop semctl mq_open mq_unlink inotify_add_watch fanotify_init ioprio_set syslog chown
    fchown lchown fchownat setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr setns
    setpriority memfd_create
"""
# Compilers and copying need these to succeed. Landlock cannot confine them, so they do nothing.
# A lock on a file that two seats can read would carry messages between them.
_IGNORED = "chmod fchmod fchmodat utime utimes futimesat utimensat flock"
_LOCKS = (6, 7, 37, 38)  # F_SETLK and F_SETLKW, and the same for open file descriptions.
_WATCHES = (1024, 1026)  # F_SETLEASE and F_NOTIFY.
_FILE_FLAGS = (0x40086602, 0x401C5820)  # FS_IOC_SETFLAGS and FS_IOC_FSSETXATTR.
# openat2, whose flags a filter cannot see, and fchmodat2, setxattrat, removexattrat, file_setattr.
_NEWER_CALLS = (437, 452, 463, 466, 469)
_ONLY_FOR_ITSELF = "prlimit64 sched_setaffinity sched_setscheduler sched_setparam sched_setattr"
_SIGNALLING = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo"
# F_SETOWN, F_SETOWN_EX, FIOSETOWN and SIOCSPGRP have a file send signals to any process.
_OWNERS = (("fcntl", 8), ("fcntl", 15), ("ioctl", 0x8901), ("ioctl", 0x8902))
_OPENING = (("open", 1), ("openat", 2))  # With the place of their flags.
_NO_ACCESS = 3  # Opened in this mode, a file escapes Landlock's checks.


def confine(abi: int) -> None:
    from pyseccomp import ALLOW, ERRNO, MASKED_EQ, NE, Arg, SyscallFilter

    calls = SyscallFilter(ALLOW)
    refuse = ERRNO(errno.EPERM)

    def on_command(action: int, name: str, command: int) -> None:
        calls.add_rule(action, name, Arg(1, MASKED_EQ, 0xFFFFFFFF, command))

    for name in _REFUSED.split():
        calls.add_rule(refuse, name)
    for name in _IGNORED.split():
        calls.add_rule(ERRNO(0), name)
    for command in _LOCKS:
        on_command(ERRNO(0), "fcntl", command)
    for command in _WATCHES:
        on_command(refuse, "fcntl", command)
    for command in _FILE_FLAGS:
        on_command(refuse, "ioctl", command)
    for number in _NEWER_CALLS:
        calls.add_rule(ERRNO(errno.ENOSYS), number)
    for name in _ONLY_FOR_ITSELF.split():
        calls.add_rule(refuse, name, Arg(0, NE, 0))
    # A datagram socket can write to any other by its name. The mask takes in SOCK_RAW too.
    calls.add_rule(refuse, "socketpair", Arg(1, MASKED_EQ, 6, socket.SOCK_DGRAM))
    for name, flags in _OPENING:
        calls.add_rule(refuse, name, Arg(flags, MASKED_EQ, _NO_ACCESS, _NO_ACCESS))
        if abi < landlock.TRUNCATION:  # Opening only to read can truncate, too.
            calls.add_rule(refuse, name, Arg(flags, MASKED_EQ, os.O_TRUNC | _NO_ACCESS, os.O_TRUNC))
    if abi < landlock.TRUNCATION:
        calls.add_rule(refuse, "truncate")
    if abi < landlock.SIGNALS:
        for name in _SIGNALLING.split():
            calls.add_rule(refuse, name, Arg(0, NE, os.getpid()))
        calls.add_rule(refuse, "pidfd_send_signal")
        for name, command in _OWNERS:
            on_command(refuse, name, command)
    calls.load()
