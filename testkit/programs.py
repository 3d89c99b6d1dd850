"""Other people's programs: installing them, and running them where they can call nothing."""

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
