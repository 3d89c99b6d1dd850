"""Runs a Python program, and notes each time that its event loop is late for a timer.

Run as `ticking.py FILE PROGRAM ARGUMENTS`. FILE gets a JSON list of [when it was due, seconds late].
"""

import asyncio
import atexit
import json
import runpy
import sys
import time
from pathlib import Path

TICK = 0.005


def _tick(loop, due, late):
    now = time.time()
    if due:
        late.append([due, now - due])
    loop.call_later(TICK, _tick, loop, now + TICK, late)


def main():
    late, file = [], Path(sys.argv[1])

    class Ticking(asyncio.DefaultEventLoopPolicy):
        def new_event_loop(self):
            loop = super().new_event_loop()
            loop.call_soon(_tick, loop, None, late)
            return loop

    asyncio.set_event_loop_policy(Ticking())
    atexit.register(lambda: file.write_text(json.dumps(late)))
    sys.argv = sys.argv[2:]
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
