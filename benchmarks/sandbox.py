"""What a sandbox costs: starting one, running a command in it, and tracing."""

import asyncio
import time

from ogive.sandbox import MB, Spec, describe, open_sandbox
from ogive.sandbox.root import ready_root

REPEATS = 30


async def fastest(action):
    times = []
    for _ in range(REPEATS):
        began = time.perf_counter()
        await action()
        times.append(time.perf_counter() - began)
    return f"{1000 * min(times):.1f} ms"


async def open_and_close():
    async with open_sandbox("bubblewrap", Spec()):
        pass


async def command(text, trace):
    async with open_sandbox("bubblewrap", Spec(trace=trace)) as box:
        return await fastest(lambda: box.run(text))


async def main():
    await describe("bubblewrap")
    size = sum(path.lstat().st_size for path in ready_root()[0].rglob("*"))
    rows = {
        "Opening and closing a sandbox": await fastest(open_and_close),
        "A shell built-in": await command("true", trace=False),
        "Starting Python": await command("python3 -c pass", trace=False),
        "Starting Python, traced": await command("python3 -c pass", trace=True),
        "The allow-listed root, on disk": f"{size / MB:.0f} MiB",
    }
    print("## The sandbox\n")
    print(
        f"bubblewrap. Each time is the fastest of {REPEATS} by the wall clock, which other work disturbs least."
    )
    print("None has a target.\n")
    print("| Measure | Result |\n|---|---|")
    for measure, result in rows.items():
        print(f"| {measure} | {result} |")


if __name__ == "__main__":
    asyncio.run(main())
