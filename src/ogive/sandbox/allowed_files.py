"""The allow-list: which of this machine's files a bubblewrap sandbox may see."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from ogive.sandbox.backend import Unavailable

SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"
INSTALL = "On Debian or Ubuntu: apt-get install bubblewrap strace gcc libc6-dev binutils python3 procps file"

_REQUIRED = "bash env python3 gcc as ld strings cat ls grep sed"
_OPTIONAL = """
    [ ar awk base32 base64 basename bc cc chmod cksum cmp comm cp cpp csplit cut date dd df diff diff3 dirname
    du echo egrep expand expr factor false fgrep file find fmt fold getconf gunzip gzip head hexdump hostname
    id install join kill ldd ln make md5sum mkdir mkfifo mktemp mv nice nl nm nohup nproc numfmt objcopy
    objdump od paste patch pgrep pkill printenv printf ps pwd ranlib readelf readlink realpath rev rm rmdir
    seq setsid sh sha1sum sha256sum sha512sum shuf size sleep sort split stat strip sync tac tail tar tee test
    timeout touch tr true truncate tsort tty uname unexpand uniq unlink wc which whoami xargs xxd yes zcat
"""
_COMPILER_PROGRAMS = ("cc1", "collect2", "lto1", "lto-wrapper")
_COMPILER_FILES = """
    liblto_plugin.so crt1.o Scrt1.o rcrt1.o crti.o crtn.o crtbegin.o crtbeginS.o crtbeginT.o crtend.o
    crtendS.o crtfastmath.o libgcc.a libgcc_eh.a libgcc_s.so libgcc_s.so.1 libc.so libc.a libc_nonshared.a
    libm.so libm.a libmvec.so libpthread.a libpthread.so.0 librt.a libdl.a libdl.so.2 librt.so.1 libutil.so.1
    libgomp.so libgomp.spec libatomic.so libstdc++.so.6 crtoffloadbegin.o crtoffloadend.o crtoffloadtable.o
    libasan.so libasan_preinit.o libubsan.so libsanitizer.spec include
"""
_HEADERS = """
    alloca assert byteswap complex ctype dirent dlfcn elf endian err errno execinfo fcntl fenv fnmatch ftw
    getopt glob grp inttypes libgen limits locale malloc math memory netdb poll pthread pwd regex sched search
    semaphore setjmp signal spawn stdint stdio stdlib string strings syscall termios tgmath threads time uchar
    ucontext unistd utime wchar wctype arpa/inet netinet/in sys/socket sys/ioctl sys/param sys/syscall
"""
_DATA = "/usr/lib/locale/C.utf8 /usr/lib/locale/C.UTF-8 /usr/share/misc/magic.mgc"
_NOT_STDLIB = re.compile(
    r"(site|dist)-packages|ensurepip|venv|tests?|idlelib|_?tkinter.*|turtle.*|lib2to3|config-.*"
    r"|sitecustomize.*|EXTERNALLY-MANAGED|_test.*"
)


def system_program(name: str) -> Path | None:
    """The system's own program. On the user's PATH, a Python would bring its packages along."""
    found = shutil.which(name, path=SYSTEM_PATH)
    return Path(found) if found else None


def programs() -> dict[str, Path]:
    """The host's file for each path inside."""
    missing = [name for name in _REQUIRED.split() if not system_program(name)]
    if missing:
        raise Unavailable(f"This machine lacks {', '.join(missing)}, which a sandbox must hold. {INSTALL}")
    places = {f"/usr/bin/{name}": name for name in (_REQUIRED + _OPTIONAL).split()}
    places |= {"/usr/bin/python": "python3", "/usr/libexec/strace": "strace"}
    return {place: found for place, name in places.items() if (found := system_program(name))}


def supporting_files(chosen: Iterable[Path]) -> list[Path]:
    """The files that the programs need. Each keeps its own path inside."""
    files = [*_compiler(), *_headers(), *_python()]
    files += [file for path in _DATA.split() for file in _files_below(Path(path))]
    linked = [*chosen, *(file for file in files if ".so" in file.name or file.name in _COMPILER_PROGRAMS)]
    libraries = _stdout("ldd", *map(str, linked), check=False)
    return files + [Path(found) for found in re.findall(r"(/\S+) \(0x", libraries)]


def _compiler() -> Iterator[Path]:
    options = [f"-print-prog-name={name}" for name in _COMPILER_PROGRAMS]
    options += [f"-print-file-name={name}" for name in _COMPILER_FILES.split()]
    for option in options:
        path = Path(_stdout("gcc", option).strip())
        if path.is_absolute():
            yield from _files_below(path)
            # A program asks for a library by a name with a version.
            yield from path.resolve().parent.glob(f"{path.name}.[0-9]*")
            # Some libraries are linker scripts that name the real ones.
            if path.suffix in (".so", ".a") and path.stat().st_size < 1000:
                script = path.read_text("latin-1")
                yield from filter(Path.is_file, map(Path, re.findall(r"(?<= )/[\w./+-]+", script)))


def _headers() -> Iterator[Path]:
    source = "".join(f"#include <{name}.h>\n" for name in _HEADERS.split())
    rule = _stdout("gcc", "-D_GNU_SOURCE", "-O2", "-M", "-xc", "-", stdin=source)
    used = {Path(word) for word in rule.split() if word.startswith("/")}
    yield from used
    # The top folder holds every other library's headers too, but its subfolders are each of one kind.
    for folder in {header.parent for header in used}:
        if folder.name in ("sys", "bits", "gnu", "asm", "asm-generic", "linux", "netinet", "arpa"):
            yield from _files_below(folder)


def _python() -> Iterator[Path]:
    code = "import os, sys; print(sys.version_info >= (3, 10), os.path.dirname(os.__file__))"
    recent, library = _stdout("python3", "-I", "-S", "-c", code).split()
    if recent != "True":
        raise Unavailable(
            "A sandbox needs the system's own python3 to be 3.10 or later. Use --sandbox docker."
        )
    for folder, folders, names in os.walk(library):
        folders[:] = [name for name in folders if not _NOT_STDLIB.fullmatch(name)]
        wanted = (name for name in names if not _NOT_STDLIB.fullmatch(name) and ".opt-" not in name)
        yield from filter(Path.is_file, (Path(folder, name) for name in wanted))


def _files_below(path: Path) -> Iterator[Path]:
    return filter(Path.is_file, [path, *path.rglob("*")])


def _stdout(*argv: str, stdin: str = "", check: bool = True) -> str:
    environment = {"PATH": SYSTEM_PATH, "LC_ALL": "C"}
    done = subprocess.run(argv, input=stdin, capture_output=True, text=True, env=environment, cwd="/")
    if check and done.returncode:
        raise Unavailable(f"{argv[0]} does not work on this machine: {done.stderr.strip()[:300]} {INSTALL}")
    return done.stdout
