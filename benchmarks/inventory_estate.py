"""The inventory-estate family along its dial, and what trimming takes out of both inventory families."""

import argparse
import tempfile
from collections import Counter
from dataclasses import dataclass

import ogive
from benchmarks.tables import print_table
from ogive.core.findings import Threshold
from ogive.core.moves import ToolCall
from ogive.core.number_format import estimate_text
from ogive.core.transcripts import Outcome
from ogive.families.inventory.netbox import schema
from ogive.families.inventory.netbox.embedded import EmbeddedNetBox
from ogive.families.inventory.netbox.tools import answer_call, list_call
from ogive.families.inventory.netbox.trimming import TrimmedApi
from ogive.families.inventory.outages.plays import search
from ogive.families.inventory.outages.scale import MAX_LEVEL
from ogive.families.inventory.strata import QUESTIONS_PER_TIER, Tier
from testkit.inventory_outage_oracle import OutageOracle
from testkit.play import case_of, play, play_baseline, prepared

FAMILY = "inventory-estate"
STRENGTHS = ("weak", "medium", "strong")


@dataclass
class CaseResult:
    site_sizes: list
    cables: int
    confirmed: bool
    solved: bool
    calls: int
    budget: int
    chars: int


def result_of(family, level, index):
    case = case_of(family, level, index, "benchmark")
    oracle, verdict = OutageOracle(case), play(family, case, search(case.brief, None))[1]
    return CaseResult(
        site_sizes=list(Counter(device["site"] for device in oracle.now["device"].values()).values()),
        cables=len(oracle.now["cable"]),
        confirmed=oracle.accepts(case.key["answer"]),
        solved=verdict.outcome is Outcome.PASS and verdict.measures["within_budget"],
        calls=verdict.measures["calls"],
        budget=verdict.measures["budget"],
        chars=verdict.measures["result_chars"],
    )


def span(values):
    values = list(values)
    return f"{min(values):,}" if min(values) == max(values) else f"{min(values):,}–{max(values):,}"


def level_row(level, results):
    return (
        level,
        span(len(it.site_sizes) for it in results),
        span(size for it in results for size in it.site_sizes),
        span(it.cables for it in results),
        f"{sum(it.confirmed for it in results)}/{len(results)}",
        f"{sum(it.solved for it in results)}/{len(results)}",
        f"{span(it.calls for it in results)} of {span(it.budget for it in results)}",
        f"{max(it.chars for it in results):,}",
    )


def threshold_rows(trials):
    with tempfile.TemporaryDirectory() as folder:
        players = [f"baseline/{strength}" for strength in STRENGTHS]
        card = ogive.run(players, [FAMILY], out=folder, seed="benchmark", trials=trials)
        for row in card.to_dict()["rows"]:
            yield f"`{row['player']}`", estimate_text(Threshold(**row["threshold"]), tried=(1, MAX_LEVEL))


def trimming_rows():
    def reference_plays(spec):
        family = prepared(spec)
        cases = (case_of(family, tier.value, place) for tier in Tier for place in range(QUESTIONS_PER_TIER))
        turns = (turn for case in cases for turn in play_baseline(family, case, "strong")[0].turns)
        return sum(len(text) for turn in turns for text in turn.observation.results)

    def chars(api, calls):
        return sum(len(answer_call(api, call)) for call in calls)

    estate = prepared("inventory").source().api
    whole_rows = [
        ToolCall.of(name, **given) for name, given in (list_call(it, {}, [], 5) for it in schema.RESOURCES)
    ]
    family = prepared(FAMILY)
    case = case_of(family, MAX_LEVEL, 0, "benchmark")
    cables = list_call(schema.CABLE, {}, list(schema.CABLE_SIDES))
    campus, page = EmbeddedNetBox(case.world["history"]), [ToolCall.of(cables[0], **cables[1])]
    for name, before, after in (
        ("`baseline/strong` on 120 questions", reference_plays("inventory@1"), reference_plays("inventory")),
        ("Five whole rows of every type", chars(estate, whole_rows), chars(TrimmedApi(estate), whole_rows)),
        ("The ends of 100 cables", chars(campus, page), chars(TrimmedApi(campus), page)),
    ):
        yield name, f"{before:,}", f"{after:,}", f"{1 - after / before:.0%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=12, help="At each level.")
    parser.add_argument("--trials", type=int, default=60, help="Of each baseline.")
    asked = parser.parse_args()
    family = prepared(FAMILY)
    print("## Inventory estates\n")
    print(f"{asked.cases} cases of `{FAMILY}` at each level. An oracle that shares no code with the family")
    print("confirms each key. The reference plays through the tools, and must pass within the budget.")
    columns = ("Level", "Sites", "Devices a site", "Cables", "Keys confirmed", "Reference passes")
    columns += ("Its calls, of the budget", "Most characters read")
    print_table(
        columns,
        (
            level_row(level, [result_of(family, level, index) for index in range(asked.cases)])
            for level in range(1, MAX_LEVEL + 1)
        ),
    )
    print(f"\nThe baselines' thresholds, from {asked.trials} adaptive trials each:")
    print_table(("Player", "Level [95% interval]"), threshold_rows(asked.trials))
    print("\nCharacters of tool output, before and after trimming:")
    print_table(("Output", "Whole", "Trimmed", "Saved"), trimming_rows())


if __name__ == "__main__":
    main()
