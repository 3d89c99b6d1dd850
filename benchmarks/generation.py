"""The CPU that a case takes to generate, and so how many trials in flight one core can feed."""

import asyncio
import sys
import time
from statistics import fmean

from benchmarks.tables import against_target
from ogive.core.family import Host, draw_for
from ogive.core.transcripts import Outcome
from ogive.families.registry import BUILT_IN, load_family

SECONDS, MIN_CASES, MAX_CASES = 1, 2, 200  # For each level.
CLONE_SECONDS, CLONE_CASES = 10, 10
# A fast server, and a model that does not reason.
TURN_SECONDS, EPISODE_TURNS = 0.5, 3
READ_PER_SECOND, WRITTEN_PER_SECOND, CHARS_PER_TOKEN = 10_000, 200, 4
REASONED_TOKENS = 6_000
FAMILIES = [name for name in BUILT_IN if name != "codebase"]  # It has a benchmark of its own.


def generated(family, level):
    """The last case, and the CPU seconds of each."""
    seconds, min_cases = [], CLONE_CASES if family.name == "clone" else MIN_CASES
    while len(seconds) < min_cases or (sum(seconds) < SECONDS and len(seconds) < MAX_CASES):
        began = time.process_time()
        case = family.generate(draw_for(family, "bench", level, len(seconds)))
        seconds.append(time.process_time() - began)
    return case, seconds


def fastest_answer(family, case):
    """Seconds to read the prompt and write a right reply. An episode's moves are taken to need no writing."""
    reading = len(case.brief.prompt) / CHARS_PER_TOKEN / READ_PER_SECOND
    if family.design.multi_turn:
        return EPISODE_TURNS * TURN_SECONDS + reading
    right = next(control for control in family.controls(case) if control.expected is Outcome.PASS)
    return TURN_SECONDS + reading + len(next(right.script()).text) / CHARS_PER_TOKEN / WRITTEN_PER_SECOND


def figure(value):
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def table_row(family, level):
    case, seconds = generated(family, level)
    mean, fastest = fmean(seconds), fastest_answer(family, case)
    reasoned = fastest + REASONED_TOKENS / WRITTEN_PER_SECOND
    in_time = family.name != "clone" or max(seconds) < CLONE_SECONDS
    most = against_target(figure(1000 * max(seconds)), met=in_time)
    cells = (f"`{family.name}`", f"{level:,g}", len(seconds), figure(1000 * mean), most)
    cells += (f"{fastest:.1f}", figure(fastest / mean), figure(reasoned / mean))
    return f"| {' | '.join(map(str, cells))} |"


def main():
    print(
        "## Generating cases\n\n"
        "The middle and the top of each dial, in each family's latest version. The *fastest answer* is "
        f"assumed, not measured: {TURN_SECONDS} s a turn, {READ_PER_SECOND:,} tokens a second to read the "
        f"prompt, and {WRITTEN_PER_SECOND} a second to write a right answer alone; or for an episode, "
        f"{EPISODE_TURNS} turns and no writing. One core *feeds* that time over the mean CPU, in trials in "
        f"flight. The last column adds {REASONED_TOKENS:,} tokens of reasoning. Players share cases, so a "
        f"second player adds no generation. For `clone`, the target is under {CLONE_SECONDS} s a case.\n\n"
        "| Family | Level | Cases | Mean CPU, ms | Most | Fastest answer, s | Feeds | With reasoning |\n"
        "|---|---|---|---|---|---|---|---|"
    )
    for name in sys.argv[1:] or FAMILIES:
        family = load_family(name)
        asyncio.run(family.prepare_dry_run(Host()))
        for level in family.dial.spread(3)[1:]:
            print(table_row(family, level), flush=True)


if __name__ == "__main__":
    main()
