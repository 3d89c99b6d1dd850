"""The one list of what a page's terms mean, and the marking of each where it stands."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from markupsafe import Markup

from ogive.report.markup import Content, tag


@dataclass(frozen=True)
class Term:
    name: str
    pattern: str  # How a page writes it, in either case.
    meaning: str
    families: tuple[str, ...] = ()  # Where it means this, if not everywhere.


_PUZZLES = ("constraints", "constraints-shell")
_SHELL = ("constraints-shell",)
_CLONES = ("clone", "clone-gitignore")
_INVENTORIES = ("inventory", "inventory-estate")

# Where two match at one place the first wins, so a longer term comes before one that it starts with.
TERMS = (
    Term(
        "Threshold",
        r"thresholds?|breaks",
        "The level at which a player passes half the time: where it breaks. Higher is better. Where guessing "
        "earns something, it is halfway from that to 100%, and a card may name another rate.",
    ),
    Term(
        "Sharpness",
        r"sharpness",
        "How suddenly the pass rate falls at the threshold: the fall in the log-odds of a pass for one unit "
        "of the dial (a natural-log unit, on a log scale). Larger is more sudden, and not better or worse.",
    ),
    Term(
        "95% interval",
        r"95% (?:intervals?|bands?)",
        "The range of true values that these trials leave plausible. Such a range holds the true value about "
        "19 times in 20, and more trials narrow it.",
    ),
    Term(
        "Dial",
        r"dial",
        "The setting that makes a family's cases harder. A level is one value of it, and higher is harder.",
    ),
    Term(
        "Resolved",
        r"resolved",
        "A difference too large to put down to chance: p is under 0.05, allowing for the number of pairs "
        "compared. A difference that is not resolved does not show that two players are equal.",
    ),
    Term(
        "Holm's correction",
        r"Holm(?:'s (?:correction|method|p))?",
        "Among many pairs, some look different by luck. Holm's correction raises each p to allow for that, "
        "so a pair can be resolved alone and not in a crowd.",
    ),
    Term("p", r"^p$", "The chance of a gap at least this large, if the two players were really equal."),
    Term("W-L-T", r"^W-L-T$", "The items on which the first player is higher, lower and the same."),
    Term(
        "Plain t",
        r"^plain t$",
        "The textbook t interval. It is too narrow on few items, and takes no part in the verdict.",
    ),
    Term("Saturation", r"^saturation$", "How many items all players pass, or all fail. Those rank nobody."),
    Term("Resolution", r"^resolution$", "The size of difference that these items would usually detect."),
    Term(
        "Cluster",
        r"clusters?|clustered",
        "A group of cases whose results go together. Intervals count it for less than as many separate "
        "cases.",
    ),
    Term(
        "At best",
        r"^at best$",
        "The result if every reply that was cut off at the token cap had gone on to pass.",
    ),
    Term(
        "Token cap",
        r"token caps?",
        "The most tokens that one reply may take. A reply that reaches it is truncated, and fails.",
    ),
    Term(
        "Outcome",
        r"outcomes?",
        "How a trial ended. A pass succeeds. Wrong, unreadable (no answer found), refused, exhausted (out of "
        "actions, time or context) and truncated (cut off at the token cap) all fail. A fault (of the "
        "provider or ogive) and an invalid trial (so labelled by hand) have no score.",
    ),
    Term(
        "Schedule",
        r"schedule",
        "How cases were chosen. A sweep gives every player the same ones. An adaptive search or a staircase "
        "follows each player to where it breaks, and a bank asks what tells most about it.",
    ),
    Term(
        "Bank",
        r"bank|estimated(?= score| \d)",
        "A bank knows how hard each item is, from earlier players' results. It asks a new player only the "
        "telling items, and estimates its score on the whole set.",
    ),
    Term("Duel", r"duel", "Two players meet the same cases, a pair at a time, until the evidence decides."),
    Term(
        "Evidence",
        r"^evidence(?= on )",
        "How many times over a bet on this verdict would have multiplied its stake, at odds that are fair if "
        "the verdict is false. It may be read after every pair.",
    ),
    Term(
        "d' (sensitivity)",
        r"d'|sensitivity(?! \()",
        "How well a player tells solvable puzzles from unsolvable ones, whichever way it leans. Guessing "
        "gives 0, and 2 is about 84% right on each kind.",
        _PUZZLES,
    ),
    Term(
        "Criterion c (bias)",
        r"criterion|bias|^c$|(?<=positive )c",
        "Which way a player leans. Above 0 it errs more on solvable puzzles, as by giving up too soon, and "
        "below 0 more on unsolvable ones.",
        _PUZZLES,
    ),
    Term("Hit", r"^hits", "A solvable puzzle that the player solved.", _PUZZLES),
    Term("Miss", r"^misses", "A solvable puzzle that the player did not solve.", _PUZZLES),
    Term("False alarm", r"false alarms?", "An unsolvable puzzle that it did not give up on.", _PUZZLES),
    Term("Correct rejection", r"^correct rejections", "An unsolvable puzzle that it gave up on.", _PUZZLES),
    Term(
        "Tool level",
        r"tool level",
        "The most capable code that a player ran on a puzzle: 0 only the command line, 1 scripts, 2 brute "
        "force, 3 a search, 4 a search with pruning or graph analysis, 5 both. It is not a score.",
        _SHELL,
    ),
    Term(
        "The source",
        r"(?<=the )source",
        "The code of the puzzle's program, which the player can read. Low levels leave constraints in it.",
        _SHELL,
    ),
    Term(
        "Hidden trees",
        r"hidden trees?",
        "The test inputs that a player never sees: small trees of files, with rules. Its program must give "
        "the reference tool's answer on each.",
        _CLONES,
    ),
    Term(
        "Probe",
        r"probes?|trees tried",
        "A tree that the player made up and sent to the reference tool, to learn how that behaves.",
        _CLONES,
    ),
    Term(
        "Reference prober",
        r"reference prober",
        "A program that finds the tool's behaviours by probing. Its count shows how many probes can suffice.",
        _CLONES,
    ),
    Term(
        "Behaviour",
        r"behaviours?",
        "A rule of the reference tool that the player is not told, and has to discover.",
        _CLONES,
    ),
    Term("Pack", r"packs?", "One coding task: a repository, a request and hidden checks.", ("codebase",)),
    Term(
        "Tier",
        r"tiers?",
        "How much work a question takes: simple (one lookup), medium (one join or total), advanced (several "
        "hops) or expert (several of those at once, or a search of a graph).",
        ("inventory",),
    ),
    Term(
        "Tier",
        r"tiers?",
        "How many kinds of record must be joined to find which devices are in service, from simple to "
        "expert. It is apart from the level, which sets the size.",
        ("inventory-estate",),
    ),
    Term(
        "Island",
        r"islands?",
        "One made-up customer's own sites and devices within the inventory. Every island gets the same kinds "
        "of question, so a gap between islands is mostly luck.",
        _INVENTORIES,
    ),
    Term(
        "Domain",
        r"domains?",
        "The part of the inventory that a question is about, such as dcim (devices, racks and cables) or "
        "ipam (addresses and VLANs).",
        _INVENTORIES,
    ),
    Term(
        "Within budget",
        r"within budget",
        "The share of trials that took no more tool calls than the prompt asked for. It is not scored.",
        _INVENTORIES,
    ),
)

_TARGET = re.compile(r'popovertarget="term-(\d+)"')


def explained(words: str, family: str = "", seen: set[Term] | None = None) -> Iterator[Content]:
    """The words, with each term's first use as a button that shows its meaning. `seen` gains those terms."""
    seen = set() if seen is None else seen
    start = 0
    for found in _pattern(re.split("[:@]", family)[0]).finditer(words):
        number = int(str(found.lastgroup).removeprefix("term"))
        if TERMS[number] not in seen:
            seen.add(TERMS[number])
            yield words[start : found.start()]
            button = tag("button", found[0], type="button", class_="term", popovertarget=f"term-{number}")
            # A line may break after a button, which would leave a full stop to start the next.
            rest = words[found.end() :]
            stops = rest[: len(rest) - len(rest.lstrip(".,;:)"))]
            yield tag("span", button, stops, class_="unbroken") if stops else button
            start = found.end() + len(stops)
    yield words[start:]


def definitions(page: Iterable[str]) -> Markup:
    """The meaning of each term that these pieces of a page mark. Paper shows them as a list."""
    numbers = {int(number) for piece in page for number in _TARGET.findall(piece)}
    used = sorted(numbers, key=lambda number: TERMS[number].name.lower())
    meanings = (popover(f"term-{n}", TERMS[n].name, TERMS[n].meaning) for n in used)
    return tag("aside", meanings, id="terms", aria_label="Terms")


def popover(name: str, heading: str, *content: Content) -> Markup:
    """A note that is hidden until a button whose `popovertarget` is `name` is pressed."""
    return tag("div", tag("b", heading), " ", content, id=name, popover=True, role="note")


@cache
def _pattern(family: str) -> re.Pattern[str]:
    """The terms that hold in a family, as whole words and not as parts of a name or a flag."""
    choices = (
        f"(?P<term{number}>{term.pattern})"
        for number, term in enumerate(TERMS)
        if not term.families or family in term.families
    )
    return re.compile(rf"(?<![\w/=.-])(?:{'|'.join(choices)})(?![\w/=-]|\.\w)", re.IGNORECASE)
