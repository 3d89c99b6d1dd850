"""Runs a command, and prints the CPU seconds, the peak kilobytes and the clock's seconds that it used.

Linux starts a child's peak at its parent's size, so the parent has to be a program as small as this.
"""

import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    began = time.monotonic()
    status = subprocess.call(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=sys.stderr)
    seconds = time.monotonic() - began
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(used.ru_utime + used.ru_stime, used.ru_maxrss, seconds)
    sys.exit(status)
