"""Runs a command, and prints the CPU seconds and the peak memory that it used, in kilobytes.

Linux starts a child's peak at its parent's size, so the parent has to be a program as small as this.
"""

import resource
import subprocess
import sys

if __name__ == "__main__":
    status = subprocess.call(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=sys.stderr)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(used.ru_utime + used.ru_stime, used.ru_maxrss)
    sys.exit(status)
