"""The system calls that a sandbox refuses, as a filter that libseccomp compiles for bubblewrap."""

import ctypes
import errno
from functools import cache

from trickwise.tournament.workers.output import OutputFile

_ALLOW, _RETURN_ERRNO, _MASKED_EQUAL = 0x7FFF0000, 0x50000, 7

# Two sandboxes share the system's files, so they could signal by locking or watching those.
_WATCHING = "inotify_init inotify_init1 fanotify_init"
_F_SETLK, _F_SETLKW, _F_OFD_SETLK, _F_OFD_SETLKW, _F_SETLEASE, _F_NOTIFY = 6, 7, 37, 38, 1024, 1026
_UNCOUNTED_MEMORY = "memfd_create memfd_secret shmget msgget"
_NO_NAMESPACE = "add_key keyctl request_key bpf perf_event_open io_uring_setup userfaultfd syslog"
_AF_VSOCK, _PR_SET_DUMPABLE = 40, 4
# A program could otherwise take over the process that times it.
_DEBUGGING = "ptrace process_vm_readv process_vm_writev pidfd_getfd"


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    )


@cache
def compiled_filter() -> bytes:
    """The filter's code. Raises `OSError` if libseccomp is missing or refuses."""
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(ctypes.c_uint32(_ALLOW)))

    def answer(name: str, error: int, *tests: tuple[int, int]) -> None:
        if (number := library.seccomp_syscall_resolve_name(name.encode())) == -1:
            return  # It is newer than the library.
        given = [_Comparison(at, _MASKED_EQUAL, 0xFFFFFFFF, value) for at, value in tests]
        array = (_Comparison * len(given))(*given)
        if library.seccomp_rule_add_array(rules, _RETURN_ERRNO | error, number, len(given), array):
            raise OSError(f"libseccomp cannot filter {name}")

    for name in f"{_WATCHING} {_UNCOUNTED_MEMORY} {_NO_NAMESPACE} {_DEBUGGING}".split():
        answer(name, errno.ENOSYS)
    answer("socket", errno.EAFNOSUPPORT, (0, _AF_VSOCK))
    # Locks seem to succeed, since libraries such as SQLite and HDF5 take them even to read.
    answer("flock", 0)
    for command in (_F_SETLK, _F_SETLKW, _F_OFD_SETLK, _F_OFD_SETLKW):
        answer("fcntl", 0, (1, command))
    for command in (_F_SETLEASE, _F_NOTIFY):
        answer("fcntl", errno.EPERM, (1, command))
    file = OutputFile()
    if library.seccomp_export_bpf(rules, file.descriptor):
        raise OSError("libseccomp cannot write its filter")
    library.seccomp_release(rules)
    return file.peek()


def hide_memory() -> None:
    """In the child: keep a program from writing to the process that times it, through /proc."""
    ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
