"""Generates a case of `clone`: a program, the probes that discover it, and the trees to grade it on."""

from random import Random

from ogive.core.cases import Brief, Case, Draw, keyed_seed
from ogive.core.moves import Json
from ogive.families.clone import reference_prober
from ogive.families.clone.programs.disk import Tree
from ogive.families.clone.programs.random_trees import MOST_FILES, random_tree
from ogive.families.clone.programs.rule_batch import Batch, Program, members, written
from ogive.families.clone.programs.rule_rivals import Vocabulary, showing
from ogive.families.clone.rule_grammar import draw_program, flag_count
from ogive.families.clone.rule_workspace import prompt
from ogive.families.clone.tree_sampler import HIDDEN, SAMPLES
from ogive.families.terminal import BASH

_FEWEST_FILES = 6
_SURVEY = 400
_MAX_PROBES = 500
_MIN_GRADED = 0.03  # The share of hidden trees that each rule must decide.
_MAX_TRIVIAL = 0.02  # The share that may have nothing, or everything, skipped.


def probe_budget(rules: int) -> int:
    return min(100 + 6 * rules, _MAX_PROBES)


def generate_case(draw: Draw, *, path_only: bool) -> Case:
    # Each part has its own stream, so that the samples tell nothing about the rules or the hidden trees.
    def stream(part: str) -> Random:
        return Random(keyed_seed(str(draw.seed), part))

    rules = int(draw.level)
    budget, vocabulary = probe_budget(rules), Vocabulary(flag_count(rules))
    for_rules, for_probes, for_hidden = stream("rules"), stream("probes"), stream("hidden")
    survey = _trees(stream("survey"), _SURVEY)
    opening = Batch([random_tree(for_probes) for _ in range(int(reference_prober.RANDOM_SHARE * budget))])
    pool = Batch([random_tree(for_probes) for _ in range(4 * budget)])
    candidates, shown = _trees(for_hidden, HIDDEN * 5 // 4), _trees(stream("samples"), 4 * SAMPLES)
    while True:
        program = draw_program(for_rules, rules, survey, path_only=path_only)
        samples = _samples(program, shown)
        if samples is None:
            continue
        probing = reference_prober.probe(program, vocabulary, opening, pool, budget)
        if probing is None:
            continue
        hidden = _hidden(program, candidates, probing.unsettled(program, candidates))
        if hidden is not None:
            break
    return Case(
        Brief(prompt(rules, budget, path_only=path_only), (BASH,)),
        world={"rules": written(program), "budget": budget, "samples": samples},
        key={"hidden": hidden, "sample_answers": _answers(program, Batch(samples)), "probes": probing.probes},
    )


def _trees(random: Random, count: int) -> Batch:
    return Batch([random_tree(random, random.randint(_FEWEST_FILES, MOST_FILES)) for _ in range(count)])


def _answers(program: Program, batch: Batch) -> list[list[str]]:
    return batch.answers(batch.skips(program))


def _samples(program: Program, candidates: Batch) -> list[Tree] | None:
    """Trees among which every rule shows, if the candidates have them."""
    chosen = 0
    for trees in sorted(showing(program, candidates), key=int.bit_count):
        if not trees:
            return None
        if not trees & chosen:
            chosen |= 1 << members(trees)[0]
    needed = members(chosen)
    others = [number for number in range(len(candidates.trees)) if number not in needed]
    if len(needed) > SAMPLES:
        return None
    return [candidates.trees[number] for number in sorted((needed + others)[:SAMPLES])]


def _hidden(program: Program, candidates: Batch, unsettled: int) -> list[Json] | None:
    """Trees whose answers the reference prober settled, if there are enough and every rule shows in them."""
    hidden: list[Json] = []
    chosen = trivial = 0
    for number, (tree, answer) in enumerate(
        zip(candidates.trees, _answers(program, candidates), strict=True)
    ):
        is_trivial = len(answer) in (0, len(tree))
        if unsettled >> number & 1 or (is_trivial and trivial >= _MAX_TRIVIAL * HIDDEN):
            continue
        hidden.append({"tree": tree, "skipped": answer})
        chosen |= 1 << number
        trivial += is_trivial
        if len(hidden) == HIDDEN:
            graded = min((trees & chosen).bit_count() for trees in showing(program, candidates))
            return hidden if graded >= _MIN_GRADED * HIDDEN else None
    return None
