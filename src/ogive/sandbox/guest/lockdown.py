"""Puts the supervisor beyond the reach of the processes that it starts, which share its user.

As process 1 it gets no signal that it does not handle. What is left is tracing it, opening its descriptors,
lowering its limits or its priority, and holding memory where the watchdog would not see it.
"""

import ctypes
import errno
import os
import resource
import signal
import struct

_SET_DUMPABLE, _SET_SECCOMP, _SET_NO_NEW_PRIVS, _FILTER_MODE = 4, 22, 38, 2
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT, _SECOND_ARGUMENT = 0, 4, 16, 24
_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000
_X32 = 0x40000000

# Each pair is for x86-64, then for AArch64.
_MACHINES = ("x86_64", "aarch64")
_ARCHITECTURES = (0xC000003E, 0xC00000B7)
_ABSENT = {
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    "semget": (64, 190),
    "io_uring_setup": (425, 425),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
}
_NOT_ON_SUPERVISOR = {
    "prlimit64": (302, 261),
    "sched_setaffinity": (203, 122),
    "sched_setscheduler": (144, 119),
    "sched_setattr": (314, 274),
}
_SETPRIORITY = (141, 140)

_Instruction = tuple[int, int, int, int]


def lock_down(max_processes: int | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.umask(0o022)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Buffers of pipes are memory that the watchdog cannot see.
    _set_limit(resource.RLIMIT_NOFILE, 1024)
    if max_processes:
        _set_limit(resource.RLIMIT_NPROC, max_processes)
    _prctl(_SET_DUMPABLE, 0)
    _prctl(_SET_NO_NEW_PRIVS, 1)
    if os.uname().machine in _MACHINES:
        instructions = _filter(_MACHINES.index(os.uname().machine))
        code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in instructions))
        program = ctypes.create_string_buffer(struct.pack("HP", len(instructions), ctypes.addressof(code)))
        _prctl(_SET_SECCOMP, _FILTER_MODE, ctypes.addressof(program))


def _set_limit(kind: int, limit: int) -> None:
    hard = resource.getrlimit(kind)[1]
    if hard != resource.RLIM_INFINITY:
        limit = min(limit, hard)
    resource.setrlimit(kind, (limit, limit))


def _prctl(option: int, first: int, second: int = 0) -> None:
    if ctypes.CDLL(None, use_errno=True).prctl(option, *map(ctypes.c_ulong, (first, second, 0, 0))):
        raise OSError(ctypes.get_errno(), f"prctl {option} failed")


def _filter(machine: int) -> list[_Instruction]:
    """A seccomp program. A jump gives the instructions to skip if its test holds, then if it does not."""
    allow, absent, refuse = (
        (_RETURN, 0, 0, action) for action in (_ALLOW, _ERRNO | errno.ENOSYS, _ERRNO | errno.EPERM)
    )
    first, second = (_LOAD, 0, 0, _FIRST_ARGUMENT), (_LOAD, 0, 0, _SECOND_ARGUMENT)
    unless_supervisor = [(_IF_EQUAL, 0, 1, 1), refuse, allow]

    def on(numbers: tuple[int, int], *then: _Instruction) -> list[_Instruction]:
        return [(_IF_EQUAL, 0, len(then), numbers[machine]), *then]

    program = [(_LOAD, 0, 0, _ARCHITECTURE), (_IF_EQUAL, 1, 0, _ARCHITECTURES[machine]), absent]
    program += [(_LOAD, 0, 0, _NUMBER), (_IF_AT_LEAST, 0, 1, _X32), absent]
    for numbers in _ABSENT.values():
        program += on(numbers, absent)
    for numbers in _NOT_ON_SUPERVISOR.values():
        program += on(numbers, first, *unless_supervisor)
    program += on(_SETPRIORITY, first, (_IF_EQUAL, 1, 0, os.PRIO_PROCESS), refuse, second, *unless_supervisor)
    return [*program, allow]
