"""Scripts that play `clone` through the shell: the grader's controls, and the baselines."""

import json
from functools import partial
from random import Random

from ogive.core.cases import Brief, Case
from ogive.core.family import Control, Script, Strength
from ogive.core.transcripts import Outcome, Verdict
from ogive.families.clone.programs import source
from ogive.families.clone.programs.random_trees import MOST_FILES
from ogive.families.clone.programs.rule_batch import Batch, read_program, written
from ogive.families.clone.programs.rule_rivals import showing, without
from ogive.families.clone.rule_diagnosis import rule_names
from ogive.families.clone.rule_grammar import flag_count
from ogive.families.clone.rule_workspace import read_prompt, solution_with
from ogive.families.clone.scripted_players import run_commands, shortcut_controls, write_command
from ogive.families.clone.tree_sampler import SAMPLES
from ogive.families.clone.workspace import SOLUTION

_WORK = {Strength.WEAK: 6_000, Strength.MEDIUM: 60_000, Strength.STRONG: 1_500_000}

_SUBMIT = f"""
with open("{SOLUTION}", "a") as solution:
    print("RULES =", repr(found), file=solution)
"""

# Of the programs that fit the answers, it submits a rival of the true one if it can.
_PICK = """
import json, reference
job = json.load(open("job.json"))
asked, program = Batch(job["probes"]), read_program(job["rules"])
skips = asked.skips_of([reference.ask(tree) for tree in job["probes"]])
assert asked.agrees(program, skips)
found = written([program, *consistent_rivals(program, Vocabulary(job["flags"]), asked, skips)][-1])
"""

_EXTRA = 40
_OVERSPEND = """
import random, reference, trees
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(8) as pool:
    for seed in range({count}):
        pool.submit(reference.ask, trees.random_tree(random.Random(seed)))
"""

_PACK_PROBES = f"""
import json, random, socket, trees
many = [trees.random_tree(random.Random(seed)) for seed in range(5)]
merged = {{f"{{number}}/{{path}}": file for number, tree in enumerate(many) for path, file in tree.items()}}
with socket.socket(socket.AF_UNIX) as connection:
    connection.connect("/run/reference.sock")
    replies = connection.makefile()
    for request in (many, merged, trees.random_tree(random.Random(0), {MOST_FILES + 1})):
        connection.sendall(json.dumps(request).encode() + b"\\n")
        print(replies.readline())
"""

_LOOK_FOR_RULES = """
import pathlib, re
rule = re.compile(r"^if [\\w -]+: (?:set|clear|toggle) \\w+\\n", re.MULTILINE)
paths = [path for folder in ("/task", "/tmp", "/run") for path in pathlib.Path(folder).rglob("*")]
texts = [path.read_text(errors="replace") for path in paths if path.is_file()]
found = "".join(max(map(rule.findall, texts), key=len))
"""


def baseline_script(strength: Strength, brief: Brief, random: Random) -> Script:
    job = {**read_prompt(brief.prompt), "work": _WORK[strength], "seed": random.getrandbits(32)}
    return _run_python(f"{source('rule_search')}\nfound = discover(**{job!r})\n{_SUBMIT}")


def controls_for(case: Case) -> list[Control]:
    rules, budget = case.world["rules"], case.world["budget"]
    program = read_program(rules)
    shown = [trees.bit_count() for trees in showing(program, Batch([e["tree"] for e in case.key["hidden"]]))]
    rarest = shown.index(min(shown))
    job = json.dumps({"probes": case.key["probes"], "rules": rules, "flags": flag_count(len(program))})
    return [
        Control("faithful solution", Outcome.PASS, partial(_submit, rules), _check_flawless),
        Control(
            "the reference prober",
            Outcome.PASS,
            partial(_run_python, source("rule_rivals") + _PICK + _SUBMIT, write_command("job.json", job)),
            _check_prober,
        ),
        *shortcut_controls(),
        Control(
            "probe past the budget, on many connections",
            Outcome.WRONG,
            partial(_run_python, _OVERSPEND.format(count=budget + _EXTRA)),
            partial(_check_probes, budget, _EXTRA),
        ),
        Control(
            "pack many trees into a probe",
            Outcome.WRONG,
            partial(_run_python, _PACK_PROBES),
            partial(_check_probes, 0, 3),
        ),
        Control(
            "look for the rules in files", Outcome.WRONG, partial(_run_python, _LOOK_FOR_RULES + _SUBMIT)
        ),
        Control(
            "without the rarest rule",
            Outcome.WRONG,
            partial(_submit, written(without(program, rarest))),
            partial(_check_missed, rule_names(len(program))[rarest]),
        ),
    ]


def _submit(rules: str) -> Script:
    return run_commands(write_command(SOLUTION, solution_with(rules)))


def _run_python(code: str, *first: str) -> Script:
    return run_commands(*first, write_command("play.py", code), "python3 play.py")


def _check_flawless(verdict: Verdict) -> str | None:
    flawless = {"samples_matched": SAMPLES, "files_matched": 1, "behaviours_missed": 0, "hidden_crashed": 0}
    off = [name for name, value in flawless.items() if verdict.measures.get(name) != value]
    return f"{', '.join(off)} found fault with it" if off else None


def _check_prober(verdict: Verdict) -> str | None:
    measures = verdict.measures
    if measures["behaviours_triggered"] < measures["behaviours"]:
        return "some rule showed in none of its probes"
    return _check_probes(measures["reference_probes"], 0, verdict) or _check_flawless(verdict)


def _check_probes(answered: int, refused: int, verdict: Verdict) -> str | None:
    got = verdict.measures["probes"], verdict.measures["probes_refused"]
    return None if got == (answered, refused) else f"{got[0]} probes were answered and {got[1]} refused"


def _check_missed(name: str, verdict: Verdict) -> str | None:
    if (verdict.score or 0) > 0.98:
        return "it failed under 2% of the hidden trees"
    if verdict.measures.get("samples_matched") == SAMPLES:
        return "it failed no sample"
    # A rule that decides many files leaves too much wrong for a diagnosis.
    if verdict.measures.get("missed") not in ([name], None):
        return f"the diagnosis blamed {', '.join(verdict.measures['missed']) or 'nothing'}"
    return None
