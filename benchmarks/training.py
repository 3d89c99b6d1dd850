"""Cases a second in a training loop: `ogive.make` and `ogive.reward`, beside reasoning-gym."""

import json
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import NamedTuple

import numpy as np
import reasoning_gym
from reasoning_gym.utils import extract_answer

import ogive
from ogive.families.sat.prompt import write_setting

ROUNDS, ROUND_SECONDS = 5, 0.15
WORKING = "Let me take this one step at a time, and check each result before going on.\n" * 25


def labelled_number(case):
    return f"{WORKING}ANSWER: {case['key']['answer']}"


def labelled_setting(case):
    return f"{WORKING}ANSWER: {write_setting(list(case['key']['assignment'].values()))}"


def sentence(case):
    return f"{case['prompt'].rpartition('What is ')[2].removesuffix('?')} is {case['key']['answer']}."


class Pair(NamedTuple):
    task: str
    family: str
    level: float
    right_reply: Callable[[dict], str]
    dataset: str
    config: dict


def exactly(**sizes):
    return {f"{end}_{name}": size for name, size in sizes.items() for end in ("min", "max")}


PAIRS = (
    Pair("A product of 5 digits", "digits", 5, labelled_number, "products", exactly(digits=5)),
    Pair("The same, answered in a sentence", "digits", 5, sentence, "products", exactly(digits=5)),
    Pair("A product of 100 digits", "digits", 100, labelled_number, "products", exactly(digits=100)),
    Pair(
        "20 operations on 3 digits",
        *("arithmetic:width=4", 10, labelled_number),
        # Ours has no division, and theirs can search for minutes for a divisor.
        *("basic_arithmetic", {**exactly(terms=21, digits=3), "operators": ("+", "-", "*")}),
    ),
    Pair(
        "One fact among 200 lines",
        *("recall", 200, labelled_number),
        *("needle_haystack", exactly(num_statements=200)),
    ),
    Pair("Logic, 5 unknowns", "sat-size", 5, labelled_setting, "knights_knaves", {"n_people": 5}),
    Pair(
        "Search, 20 unknowns and about 20 constraints",
        *("sat:low=1", 1, labelled_setting),
        *("graph_color", exactly(num_vertices=20)),
    ),
)


def cases_in_a_round(work):
    """So many that a round takes about its time. This also warms up what a long run would."""
    began, done = time.process_time(), 0
    while time.process_time() - began < ROUND_SECONDS / 3:
        work(done)
        done += 1
    return 3 * done


def timed(work, inputs):
    began = time.process_time()
    results = [work(each) for each in inputs]
    return results, time.process_time() - began


class Ours:
    def __init__(self, pair):
        self._pair, self._env = pair, ogive.make(pair.family, pair.level)
        self._cases = cases_in_a_round(lambda _: self._env.reset())

    def round(self, seed):
        """Rates of new cases, of rewards and of whole episodes. Every case is new, and every reply right."""
        pair, env = self._pair, self._env
        env.reset(seed=f"generated {seed}")
        _, generating = timed(lambda _: env.reset(), range(self._cases))
        cases = ogive.sample(pair.family, pair.level, seed=f"scored {seed}", count=self._cases)
        replies = [(case, pair.right_reply(case)) for case in cases]
        rewards, scoring = timed(lambda given: ogive.reward(pair.family, *given), replies)
        played = ogive.sample(pair.family, pair.level, seed=f"played {seed}", count=self._cases + 1)
        env.reset(seed=f"played {seed}")
        stepped, playing = timed(self._episode, [pair.right_reply(case) for case in played[1:]])
        assert set(rewards) == set(stepped) == {1.0}
        return [self._cases / seconds for seconds in (generating, scoring, playing)]

    def _episode(self, reply):
        self._env.reset()
        return self._env.step(reply)[1]


class Theirs:
    def __init__(self, pair):
        self._dataset = reasoning_gym.create_dataset(pair.dataset, seed=0, size=10**9, **pair.config)
        self._working = "" if pair.right_reply is sentence else WORKING
        self._cases = cases_in_a_round(self._dataset.__getitem__)

    def round(self, seed):
        first = (seed + 1) * 10**6
        entries, generating = timed(self._dataset.__getitem__, range(first, first + self._cases))
        replies = [(entry, f"{self._working}<answer>{answer_of(entry)}</answer>") for entry in entries]
        rewards, scoring = timed(self._reward, replies)
        assert set(rewards) == {1.0}
        return [self._cases / seconds for seconds in (generating, scoring, generating + scoring)]

    def _reward(self, given):
        entry, reply = given
        return self._dataset.score_answer(extract_answer(reply), entry)


def answer_of(entry):
    return entry["answer"] or json.dumps(entry["metadata"]["possible_answer"])


def compared(ours, theirs):
    return f"{ours:,.0f} / {theirs:,.0f}{'' if ours > theirs else ' (**behind**)'}"


def table_row(pair):
    sides = Ours(pair), Theirs(pair)
    best = np.max([[side.round(seed) for side in sides] for seed in range(ROUNDS)], axis=0)
    rates = " | ".join(map(compared, *best))
    return f"| {pair.task} | `{pair.family}` at {pair.level:g} / `{pair.dataset}` | {rates} |"


def main():
    print(
        "## Training\n\n"
        f"Cases per CPU second, as ogive / reasoning-gym {version('reasoning-gym')}, in the best of {ROUNDS} "
        "alternating rounds. No case is met twice. Each reply is right, and follows "
        f"{len(WORKING):,} characters of working unless it is one sentence. reasoning-gym's scoring is its "
        "`extract_answer` and `score_answer`. The tasks are alike in kind and size, not the same.\n\n"
        "| Task | Families | `reset` / a new entry | `reward` / scoring | `reset` and `step` / both |\n"
        "|---|---|---|---|---|"
    )
    for pair in PAIRS:
        print(table_row(pair), flush=True)
    print(
        "\nWhere ogive is behind, it pays a fixed cost for a keyed seed, a case's id and the grader of a "
        "run, which finds the answer in free text. reasoning-gym adds an index to its seed, and compares the "
        "text between two tags."
    )


if __name__ == "__main__":
    main()
