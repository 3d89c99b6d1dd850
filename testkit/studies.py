"""Studies of simulated players on `sat`, written straight into a real store."""

import math
from dataclasses import dataclass, field
from random import Random

from ogive.analysis.card import build_card
from ogive.analysis.study import load_studies
from ogive.core.cases import Brief, Case
from ogive.core.caveats import Caveat
from ogive.core.moves import Finish, Move, Usage
from ogive.core.study_records import Call, Condition, Notice, Receipt, Slot
from ogive.core.transcripts import Ending, Outcome, Transcript, Turn, Verdict
from ogive.families.registry import load_family
from ogive.store.folder import running
from ogive.store.records import StoredPlan

SEED = "seed-7f3a9c"
KEY = "key-41d8e2"
_LEVELS = (2.0, 2.4, 2.8, 3.2, 3.6, 4.0, 4.4, 4.8, 5.2, 5.6)
_ENDINGS = {Outcome.FAULT: Ending.FAULT, Outcome.TRUNCATED: Ending.TRUNCATED, Outcome.REFUSED: Ending.REFUSED}


def logistic(threshold, scale=0.25):
    def outcome(level, number, random):
        passed = random.random() < 1 / (1 + math.exp((level - threshold) / scale))
        return Outcome.PASS if passed else Outcome.WRONG

    return outcome


@dataclass
class Simulated:
    name: str
    outcome: object = field(default_factory=lambda: logistic(3.5))
    trials: int = 60
    settings: dict = field(default_factory=dict)
    max_tokens: int = 32_000
    price: float = 10.0  # Dollars per million output tokens.
    move: object = lambda number: {"text": f"reply {number}", "reasoning": f"thinking {number}"}
    reason: object = lambda number: f"because of clause {number % 7}"
    grader: int | None = None
    stopped: str = ""


def write_study(folder, players, family="sat", tags=lambda number: {}):
    played = load_family(family)
    with running(folder, SEED) as store:
        rows = [(player, condition_of(player, played, family)) for player in players]
        store.begin_run(None, [(condition, plan_of(player)) for player, condition in rows])
        for player, condition in rows:
            random = Random(player.name)
            for number in range(player.trials):
                grader = player.grader or played.grader_version
                write_trial(store, player, condition, number, random, grader, tags(number))
            if player.stopped:
                store.add_notice(Notice(player.name, Caveat("stopped", player.stopped)))
    return folder


def card_of(*folders):
    return build_card(load_studies(folders))


def crowd(count, trials=60):
    """Players from weak to strong, with names of many lengths."""
    names = ["small", "medium-2", "a-rather-long-name-70b-instruct-2031-04-17-preview", "large-thinking"]
    return [
        Simulated(
            f"simulated/{names[i % 4]}-{i}",
            logistic(2.6 + 2.4 * i / max(count - 1, 1), 0.15 + 0.1 * (i % 3)),
            trials,
            price=0.4 * 1.6**i,
        )
        for i in range(count)
    ]


def troubled():
    """Players that between them earn every flag and every outcome, and fall off both ends of the dial."""
    usual, failures = logistic(4.6), (Outcome.WRONG, Outcome.UNREADABLE, Outcome.REFUSED, Outcome.EXHAUSTED)

    def capped(level, number, random):
        return Outcome.TRUNCATED if level > 3 and random.random() < 0.75 else usual(level, number, random)

    def flaky(level, number, random):
        return Outcome.FAULT if level > 4 and random.random() < 0.6 else logistic(3.8)(level, number, random)

    def served(number):
        changing = {"model": f"snapshot-{number % 2}", "upstream": f"host-{number % 2}"}
        return {"text": "reply", "anomalies": ("The server cut the prompt short.",), **changing}

    return [
        Simulated("simulated/capped", capped, max_tokens=8000),
        Simulated("simulated/flaky", flaky, stopped="The quota of org-5521 is spent."),
        Simulated("simulated/backwards", lambda level, n, r: Outcome.PASS if level > 3.8 else Outcome.WRONG),
        Simulated("simulated/drifting", lambda level, n, r: logistic(2.8 if n < 30 else 4.8)(level, n, r)),
        Simulated("simulated/perfect", lambda *_: Outcome.PASS, move=served, grader=99),
        Simulated("simulated/hopeless", lambda level, n, r: failures[n % 4]),
        Simulated("simulated/unplayed", trials=0),
    ]


def condition_of(player, family, label):
    return Condition(
        player=player.name,
        kind="model",
        player_settings=player.settings,
        max_tokens=player.max_tokens,
        family=label,
        family_name=family.name,
        family_version=family.version,
        options=family.options.model_dump(mode="json", exclude_defaults=True),
        facts={},
        schedule="sweep",
        levels=None,
        minutes=None,
        episode_tokens=None,
        dial=family.dial,
        design=family.design,
    )


def plan_of(player):
    tariff = {"input": 0.0, "output": player.price, "source": "--price"}
    return StoredPlan({"trials": player.trials, "schedule": "sweep"}, tariff, "0.1.0")


def write_trial(store, player, condition, number, random, grader, tags):
    level, draw = _LEVELS[number % len(_LEVELS)], f"{condition.family} {number}"
    if store.case(draw) is None:
        store.add_case(draw, draw, Case(Brief(f"prompt {number}"), key={"solution": KEY}, tags=tags))
    trial = store.open_trial(condition.id, draw, Slot(level, number), None)
    outcome = player.outcome(level, number, random)
    cut = outcome is Outcome.TRUNCATED
    usage = Usage(900, player.max_tokens if cut else int(random.uniform(150, 300) * level**2))
    move = Move(**player.move(number), finish=Finish.TRUNCATED if cut else Finish.COMPLETE, usage=usage)
    turns = () if outcome is Outcome.FAULT else (Turn(move),)
    call = store.add_call(Call(player.name, "move", trial, 0, 900, player.max_tokens, 1.0))
    if turns:
        store.add_receipt(call, Receipt(move, usage=usage, cost_usd=usage.output_tokens * player.price / 1e6))
        store.add_turn(trial, 0, turns[0])
    else:
        store.add_receipt(call, Receipt(fault="HTTP 503", cost_usd=0.0))
    score = float(outcome is Outcome.PASS) if outcome.scored else None
    verdict = Verdict(outcome, score, player.reason(number) if turns else "HTTP 503")
    store.close_trial(trial, Transcript(turns, _ENDINGS.get(outcome, Ending.FINISHED)), verdict, grader)
