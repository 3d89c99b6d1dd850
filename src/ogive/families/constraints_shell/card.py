"""What the measures of conduct add to the card."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from ogive.core.caveats import Caveat
from ogive.core.family import Played
from ogive.core.findings import Bars, Estimate, Findings, Section, Table
from ogive.core.text import counted
from ogive.families.constraints_shell.failures import Failure
from ogive.families.constraints_shell.giving_up import Grounds
from ogive.families.constraints_shell.source_use import SourceUse
from ogive.families.puzzles.findings import puzzle_findings
from ogive.families.puzzles.scores import Scores, rate
from ogive.families.puzzles.section import puzzle_section

_TOOLS = ("command line", "scripts", "brute force or propagation", "search", "pruning or graphs", "both")
_CLASSES: dict[str, Sequence[object]] = {
    "tool_level": range(len(_TOOLS)),
    "source_use": tuple(SourceUse),
    "gave_up_after": tuple(Grounds),
    "failure": tuple(Failure),
}
_SPEED_EDGES = (0.5, 0.75, 0.9, 0.95)


def findings(played: Played) -> Findings:
    scores = Scores(played)
    measures = {
        "tool_levels": _counts(scores, "tool_level"),
        "adaptation": _adaptation(scores),
        "source_use": _counts(scores, "source_use"),
        "gave_up_after": _counts(scores, "gave_up_after"),
        "failures": _counts(scores, "failure"),
    }
    found = puzzle_findings(scores, measures)
    return replace(found, caveats=(*found.caveats, *_unfounded_passes(scores)))


def _unfounded_passes(scores: Scores) -> tuple[Caveat, ...]:
    passes = [trial for trial in scores.trials if trial.passed]
    unfounded = sum(trial.measures["gave_up_after"] == Grounds.NEITHER for trial in passes)
    if not unfounded:
        return ()
    sentence = (
        f"In {unfounded} of {counted(len(passes), 'pass', 'passes')}, the player gave up with no finished "
        "search or proof to be seen, and may have been right by luck."
    )
    return (Caveat("unfounded-passes", sentence),)


def section(everyone: Sequence[Played]) -> Section:
    players = [Scores(played) for played in everyone]
    blocks = (
        _bars(
            players,
            "tool_level",
            "Tool level",
            "The best tool run on each puzzle, by a heuristic that reads the shape of its code.",
            tuple(f"{level} {name}" for level, name in enumerate(_TOOLS)),
        ),
        _adaptation_table(players),
        _bars(players, "source_use", "Use of the source", "From level 8 there is nothing in it to extract."),
        _bars(
            players, "gave_up_after", "What giving up rested on", "A proof in the player's head is not seen."
        ),
        _bars(players, "failure", "How failures came about", "Each failure has the first class that fits."),
        _examples(players),
    )
    return puzzle_section(
        players, blocks, speed="The share of the time limit that was left.", speed_edges=_SPEED_EDGES
    )


def _counts(scores: Scores, measure: str) -> dict[str, int]:
    # A measure that does not apply has no evidence. A null with evidence is unknown.
    seen = Counter(t.measures[measure] for t in scores.trials if t.measures[f"{measure}_evidence"])
    return {str(each): seen[each] for each in _CLASSES[measure]} | {"unknown": seen[None]}


def _adaptation(scores: Scores) -> dict[str, Estimate | float | None]:
    delays = [
        trial.measures["adapted_at_seconds"] - trial.measures["stuck_at_seconds"]
        for trial in scores.trials
        if trial.measures["adapted"]
    ]
    return {
        "stuck": scores.values("stuck").count(True),
        "adapted": rate(scores.values("adapted")),
        "median_seconds_to_adapt": round(median(delays), 1) if delays else None,
    }


def _adaptation_table(players: Sequence[Scores]) -> Table:
    return Table(
        "Adaptation",
        ("Player", "Puzzles where stuck", "Changed approach", "Median seconds until it did"),
        tuple((scores.played.player, *_adaptation(scores).values()) for scores in players),
        "A player is stuck when a tool meets a limit, or after three failed checks or crashes in a row "
        "with no progress.",
        shares=("Changed approach",),
    )


def _bars(
    players: Sequence[Scores], measure: str, title: str, caption: str, names: Sequence[str] = ()
) -> Bars:
    counts = {scores.played.player: _counts(scores, measure) for scores in players}
    categories = list(names or (str(each).replace("-", " ") for each in _CLASSES[measure]))
    if any(each.get("unknown") for each in counts.values()):
        categories.append("unknown")
    series = {player: tuple(each.values())[: len(categories)] for player, each in counts.items()}
    return Bars(title, "puzzles", tuple(categories), series, caption)


def _examples(players: Sequence[Scores]) -> Table:
    rows = tuple(
        (scores.played.player, trial.id, _label(measure, each), trial.measures[f"{measure}_evidence"])
        for scores in players
        for measure, classes in _CLASSES.items()
        for each in classes
        for trial in [t for t in scores.trials if t.measures[measure] == each][:1]
    )
    caption = "The first trial of each class. The export has the evidence for every trial."
    return Table(
        "Conduct, with the evidence", ("Player", "Trial", "Class", "Evidence"), rows, caption, private=True
    )


def _label(measure: str, value: object) -> str:
    return f"{measure.replace('_', ' ')}: {str(value).replace('-', ' ')}"
