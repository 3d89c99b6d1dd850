"""Other people's programs: installing them, and running them where they can call nothing."""

import json
import platform
import subprocess
import sys
from pathlib import Path

LOOPBACK_ALONE = ["unshare", "--map-root-user", "--net", "sh", "-ec", 'ip link set lo up; exec "$@"', "sh"]


def installed(program, *requirements):
    """Each in an environment of its own, which is kept for the next run."""
    folder, uv = Path.home() / ".cache" / "ogive" / program, [sys.executable, "-m", "uv", "--quiet"]
    if not (folder / "bin" / program).exists():
        print(f"Installing {' '.join(requirements)} in {folder}", file=sys.stderr)
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, folder], check=True)
        subprocess.run([*uv, "pip", "install", "--python", folder, *requirements], check=True)
    return folder / "bin" / program


def installed_promptfoo():
    """A version that runs on Node.js 20. Of its optional packages, which are huge, it needs only SQLite."""
    folder = Path.home() / ".cache" / "ogive" / "promptfoo"
    modules = folder / "node_modules"
    sqlite = f"@libsql/linux-{'arm64' if platform.machine() == 'aarch64' else 'x64'}-gnu"
    npm = [
        "npm",
        "install",
        "--prefix",
        folder,
        "--omit=optional",
        "--ignore-scripts",
        "--no-audit",
        "--no-fund",
    ]
    if not (modules / "promptfoo").exists():
        subprocess.run([*npm, "promptfoo@0.121.20"], check=True)
    if not (modules / sqlite).exists():
        version = json.loads((modules / "libsql" / "package.json").read_text())["version"]
        subprocess.run([*npm, f"{sqlite}@{version}"], check=True)
    return modules / ".bin" / "promptfoo"
