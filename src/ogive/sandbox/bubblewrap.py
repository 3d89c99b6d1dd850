"""Isolation by Linux namespaces, through bubblewrap."""

import asyncio
import os
import shlex
import shutil
import stat
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ogive.sandbox.allowed_files import INSTALL, SYSTEM_PATH, system_program
from ogive.sandbox.backend import HOSTNAME, USER, Launch, Unavailable, output_of
from ogive.sandbox.root_folder import ALIASES, ensure_root
from ogive.sandbox.spec import SandboxSpec

_NOBODY = "65534"
_REMOUNTS = Path("/dev/shm")
_BLOCKING_SYSCTLS = {
    "kernel/apparmor_restrict_unprivileged_userns": (
        "1",
        "AppArmor restricts user namespaces, as on Ubuntu 24.04 and later. Give bwrap a profile that allows "
        "them (docs/sandbox.md shows how), or run: "
        "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0",
    ),
    "kernel/unprivileged_userns_clone": (
        "0",
        "User namespaces are turned off. Run: sudo sysctl kernel.unprivileged_userns_clone=1",
    ),
    "user/max_user_namespaces": (
        "0",
        "User namespaces are turned off. Run: sudo sysctl user.max_user_namespaces=15000",
    ),
}


@dataclass(frozen=True)
class Bubblewrap:
    program: str
    root: Path
    image: str
    name: str = "bubblewrap"

    @classmethod
    async def find(cls) -> "Bubblewrap":
        if sys.platform != "linux" or not hasattr(os, "geteuid"):
            raise Unavailable("bubblewrap runs only on Linux.")
        program = shutil.which("bwrap")
        if not program:
            raise Unavailable(f"bubblewrap is not installed. {INSTALL}")
        if "--disable-userns" not in (await output_of(program, "--help"))[1]:
            raise Unavailable("This bubblewrap is too old. Install version 0.8 or later.")
        if os.geteuid() == 0 and not system_program("setpriv"):
            raise Unavailable("As root, ogive needs setpriv to give up its privileges. Install util-linux.")
        return cls(program, *await asyncio.to_thread(ensure_root))

    def launch(self, spec: SandboxSpec, command: Sequence[str]) -> Launch:
        mounts = {"/usr": self.root / "usr", "/etc": self.root / "etc", **spec.mounts}
        mounts = {place: source.resolve() for place, source in mounts.items()}
        argv = []
        if choom := system_program("choom"):
            # If the machine does run short of memory, a sandbox goes before the study does.
            argv += [str(choom), "-n", "1000", "--"]
        if os.geteuid() == 0:
            if not all(map(_anyone_can_reach, mounts.values())):
                argv += _remount_command(mounts.values())
                mounts = {place: _REMOUNTS / str(number) for number, place in enumerate(mounts)}
            # Root is exempt from the limit on processes, even inside a user namespace.
            argv += [str(system_program("setpriv")), "--reuid", _NOBODY, "--regid", _NOBODY, "--clear-groups"]
        argv += [self.program, "--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"]
        argv += ["--uid", str(USER), "--gid", str(USER), "--hostname", HOSTNAME]
        argv += ["--die-with-parent", "--new-session", "--as-pid-1"]
        argv += ["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"]
        for name, target in ALIASES.items():
            argv += ["--symlink", target, f"/{name}"]
        for place, size in spec.quota.writable_folders().items():
            argv += ["--size", str(size), "--tmpfs", place]
        for place, source in mounts.items():
            argv += ["--ro-bind", str(source), place]
        argv += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/", "--", *command]
        return Launch(argv, {}, spec.quota.kernel_process_limit())


def _remount_command(sources: Iterable[Path]) -> list[str]:
    """A command prefix that mounts root's folders, privately, where an unprivileged user can reach them."""
    script = [f"PATH={SYSTEM_PATH}", "umask 022", f"mount -n -t tmpfs stage {_REMOUNTS}"]
    for number, source in enumerate(sources):
        create = "mkdir" if source.is_dir() else "touch"
        script.append(f"{create} {_REMOUNTS}/{number}")
        script.append(f"mount -n --rbind {shlex.quote(str(source))} {_REMOUNTS}/{number}")
    script.append('exec "$@"')
    return [str(system_program("unshare")), "--mount", "/bin/sh", "-ec", "; ".join(script), "sh"]


def namespace_advice(settings: Path = Path("/proc/sys")) -> str:
    """What most likely keeps bubblewrap from starting."""
    for name, (blocking, advice) in _BLOCKING_SYSCTLS.items():
        if (settings / name).exists() and (settings / name).read_text("utf-8").strip() == blocking:
            return advice
    return "bubblewrap needs user namespaces, which a container often forbids. Run ogive outside it."


def _anyone_can_reach(path: Path) -> bool:
    return all(folder.stat().st_mode & stat.S_IXOTH for folder in path.parents)
