"""docs/figures.md, of which each benchmark writes one section."""

import os
import platform
import re
from pathlib import Path

from benchmarks.topics import TOPICS

PAGE = Path(__file__).parents[1] / "docs" / "figures.md"
_ORDER = ("validity", *TOPICS)
_SECTION = re.compile(r"<!-- (\w+) -->\n(.*?)(?=\n<!-- |\Z)", re.DOTALL)
_INTRODUCTION = """\
# Figures

`make validity` and `make bench` measure these and write this page. The players are simulations, scripts and
baselines: [real models](families.md) have their own page. An interval's *coverage* is how often it holds the
true value. Sections that need [public results](../CONTRIBUTING.md#benchmarks) have `OGIVE_DATA` in their
command. Times that have a target are measured with nothing else running. Other times may be measured beside a
second benchmark.
"""


def hardware():
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    name = processor[1] if processor else platform.machine()
    return f"{os.cpu_count()} cores of {name}, {memory:.0f} GiB, Python {platform.python_version()}"


def write_section(topic, markdown, command):
    sections = dict(_SECTION.findall(PAGE.read_text())) if PAGE.exists() else {}
    sections[topic] = f"{markdown.strip()}\n\n`{command}`, on {hardware()}.\n"
    parts = [f"<!-- {name} -->\n{sections[name].strip()}\n" for name in _ORDER if name in sections]
    PAGE.write_text("\n".join([_INTRODUCTION, *parts]))
