"""The benchmarks that `make bench` runs, in the order of the page. Each is a module here."""

from typing import NamedTuple

CRUX, ZEBRA = "crux_items.csv", "zebra_items.csv"
CRUX_PUBLISHED, SWEBENCH = "crux_published.json", "swebench_verified.jsonl"


class Topic(NamedTuple):
    minutes: float  # Roughly. Of those that run two at a time, the longest start first.
    alone: bool = False  # It has a target for time or memory, or measures by the clock.
    data: tuple[str, ...] = ()  # The files that it needs, in the folder that OGIVE_DATA names.


TOPICS = {
    "replay": Topic(1, data=(ZEBRA,)),
    "banks": Topic(6, data=(CRUX, ZEBRA)),
    "banks_swebench": Topic(3, data=(SWEBENCH,)),
    "duels_replayed": Topic(4, data=(CRUX, ZEBRA)),
    "bank_simulations": Topic(3, alone=True),
    "search": Topic(4, alone=True),
    "curve": Topic(3),
    "fitting": Topic(2, alone=True),
    "training": Topic(0.7, alone=True),
    "generation": Topic(2, alone=True),
    "throughput": Topic(25, alone=True),
    "stalls": Topic(3, alone=True),
    "durability": Topic(5),
    "comparison": Topic(2),
    "large_tables": Topic(0.3, alone=True, data=(CRUX, CRUX_PUBLISHED)),
    "choosing": Topic(2),
    "duels": Topic(2),
    "puzzles": Topic(18),
    "shell": Topic(7),
    "sandbox": Topic(0.2, alone=True),
    "clone": Topic(3),
    "clone_rule_files": Topic(2, alone=True),
    "clone_audits": Topic(13),
    "inventory": Topic(3),
    "inventory_estate": Topic(2),
    "codebase": Topic(6, alone=True),
    "card": Topic(1.5, alone=True),
    "card_browsing": Topic(0.6, alone=True),
    "view": Topic(4, alone=True),
}
GROUPS = {
    "timed": [name for name, topic in TOPICS.items() if topic.alone],
    "counted": [name for name, topic in TOPICS.items() if not topic.alone],
}
