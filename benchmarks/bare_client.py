"""The least that any harness must do: send ready-made prompts and put each streamed reply together.

Run as `bare_client.py URL SAMPLES IN_FLIGHT`.
"""

import asyncio
import json
import sys
from pathlib import Path

import aiohttp


async def ask(session, url, prompt):
    body = {"model": "scripted", "messages": [{"role": "user", "content": prompt}], "stream": True}
    pieces = []
    async with session.post(f"{url}/chat/completions", json=body, raise_for_status=True) as response:
        async for line in response.content:
            if line.startswith(b"data: {"):
                pieces += [each["delta"].get("content") or "" for each in json.loads(line[6:])["choices"]]
    return "".join(pieces)


async def main(url, samples, in_flight):
    async def work(session):
        for line in lines:
            assert "ANSWER" in await ask(session, url, json.loads(line)["input"])

    with Path(samples).open() as lines:
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
            await asyncio.gather(*(work(session) for _ in range(int(in_flight))))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
