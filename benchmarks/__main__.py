"""Runs every benchmark, or those named, and writes their sections of docs/figures.md."""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "figures.md"
TOPICS = (
    "bank_simulations",
    *("search", "curve", "throughput", "durability", "comparison", "choosing", "duels", "puzzles"),
    *("shell", "sandbox", "clone", "clone_rule_files", "inventory", "inventory_estate", "codebase", "card"),
    *("card_browsing", "view"),
)
# These need public results, in the folder that OGIVE_DATA names.
DATA_TOPICS = ("banks", "banks_swebench", "duels_replayed")
_ONLY_WHEN_NAMED = ("banks_swebench",)  # Its results come from another source than the others'.
_ORDER = ("validity", "replay", *DATA_TOPICS, *TOPICS)
_SECTION = re.compile(r"<!-- (\w+) -->\n(.*?)(?=\n<!-- |\Z)", re.DOTALL)
_INTRODUCTION = """\
# Figures

`make validity` and `make bench` measure these and write this page, in about an hour. The players are
simulations, scripts and baselines: [real models](families.md) have their own page. An interval's
*coverage* is how often it holds the true value.
"""


def hardware():
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    name = processor[1] if processor else platform.machine()
    return f"{os.cpu_count()} cores of {name}, {memory:.0f} GiB, Python {platform.python_version()}"


def write_section(topic, markdown, command=None):
    sections = dict(_SECTION.findall(PAGE.read_text())) if PAGE.exists() else {}
    data = " OGIVE_DATA=FOLDER" if topic in DATA_TOPICS else ""
    command = command or f"make bench ARGS={topic}{data}"
    sections[topic] = f"{markdown.strip()}\n\n`{command}`, on {hardware()}.\n"
    parts = [f"<!-- {name} -->\n{sections[name].strip()}\n" for name in _ORDER if name in sections]
    PAGE.write_text("\n".join([_INTRODUCTION, *parts]))


def main():
    topics = (*TOPICS, *DATA_TOPICS) if os.environ.get("OGIVE_DATA") else TOPICS
    if unknown := set(sys.argv[1:]) - set(topics):
        choices = f"Choose from: {', '.join(TOPICS)}; or with OGIVE_DATA set, {', '.join(DATA_TOPICS)}."
        sys.exit(f"Unknown benchmarks: {', '.join(sorted(unknown))}. {choices}")
    for topic in sys.argv[1:] or [each for each in topics if each not in _ONLY_WHEN_NAMED]:
        print(f"Measuring {topic}", file=sys.stderr)
        command = [sys.executable, "-m", f"benchmarks.{topic}"]
        write_section(topic, subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout)


if __name__ == "__main__":
    main()
