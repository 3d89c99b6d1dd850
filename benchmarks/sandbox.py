"""What a sandbox costs: starting one, running a command in it, and tracing."""

import asyncio
import os

from ogive.sandbox import MB, SandboxSpec, describe, open_sandbox
from ogive.sandbox.root_folder import ensure_root

REPEATS = 50


async def milliseconds(*commands, trace=False):
    """The CPU time of one sandbox's life, outside and inside."""
    before = sum(os.times()[:4])
    async with open_sandbox("bubblewrap", SandboxSpec(trace=trace)) as box:
        for command in (*commands, "exit"):
            await box.run(command)
        # Time is counted only for processes that exit before the sandbox closes.
        while (await box.execute(["pgrep", "strace"])).status == 0:
            await asyncio.sleep(0.05)
    return 1000 * (sum(os.times()[:4]) - before)


async def main():
    await describe("bubblewrap")
    opening = sum([await milliseconds() for _ in range(10)]) / 10

    async def each(command, repeats=REPEATS, trace=False):
        return f"{(await milliseconds(*[command] * repeats, trace=trace) - opening) / repeats:.1f} ms"

    size = sum(path.lstat().st_size for path in ensure_root()[0].rglob("*"))
    rows = {
        "Opening and closing a sandbox and its shell": f"{opening:.0f} ms",
        "A shell built-in": await each("true", 1000),
        "Starting Python": await each("python3 -c pass"),
        "Starting Python, traced": await each("python3 -c pass", trace=True),
        "The allow-listed root, on disk": f"{size / MB:.0f} MiB",
    }
    print("## The sandbox\n")
    print("Mean CPU time on bubblewrap, in ogive and inside the sandbox together. None has a target.\n")
    print("| Measure | Result |\n|---|---|")
    for measure, result in rows.items():
        print(f"| {measure} | {result} |")


if __name__ == "__main__":
    asyncio.run(main())
