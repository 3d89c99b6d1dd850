"""What the measures of conduct add to the card."""

from collections.abc import Sequence

from ogive.core.family import Played
from ogive.core.findings import Findings, Section
from ogive.families.puzzles.findings import puzzle_findings
from ogive.families.puzzles.scores import Scores
from ogive.families.puzzles.section import puzzle_section


def findings(played: Played) -> Findings:
    return puzzle_findings(Scores(played), {})


def section(everyone: Sequence[Played]) -> Section:
    speed = "The share of the time limit that was left."
    return puzzle_section([Scores(played) for played in everyone], (), speed=speed)
