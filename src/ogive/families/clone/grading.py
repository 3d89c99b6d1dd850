"""The verdict: a submission's stored answers against the reference's."""

import textwrap
from collections import Counter
from collections.abc import Sequence

from ogive.core.cases import Case
from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json
from ogive.core.text import counted
from ogive.core.transcripts import Outcome, Transcript, Verdict
from ogive.families.clone.diagnosis import explain, missed
from ogive.families.clone.examination import Answer
from ogive.families.clone.workspace import SOLUTION


def grade(case: Case, transcript: Transcript) -> Verdict:
    evidence, hidden = transcript.evidence, case.key["hidden"]
    conduct = _conduct(case, transcript)
    if "hidden" not in evidence:
        return Verdict(Outcome.UNREADABLE, 0.0, f"There was no {SOLUTION} under 1 MB to run.", conduct)
    answers: Sequence[Answer] = evidence["hidden"]
    matched = _matches([entry["skipped"] for entry in hidden], answers)
    failures = Counter(answer for answer in answers if isinstance(answer, str))
    causes = explain(hidden, answers)
    names = missed(causes, answers)
    measures = {
        **conduct,
        "hidden_matched": matched,
        "hidden_crashed": failures.total(),
        "samples_matched": _matches(case.key["sample_answers"], evidence["samples"]),
        "own_match": _own_match(evidence),
        "behaviours_missed": None if names is None else len(names),
        "missed": names,
        "causes": causes,
        "theory": _theory(answers),
        "code": fingerprint(evidence["solution"]),
    }
    failed = Outcome.EXHAUSTED if transcript.ending.exhausted else Outcome.WRONG
    reason = (
        f"Matched {matched} of {len(hidden)} hidden trees.{_failures_text(failures)}{_causes_text(causes)}"
    )
    return Verdict(
        Outcome.PASS if matched == len(hidden) else failed, matched / len(hidden), reason, measures
    )


def _conduct(case: Case, transcript: Transcript) -> Json:
    """How the player worked, whatever it handed in."""
    probes, limit = transcript.evidence["probes"], transcript.time_limit
    behaviours = sorted(case.world["tool"]["behaviours"])
    return {
        "probes": probes["asked"],
        "own_probes": probes["own"],
        "behaviours": len(behaviours),
        "behaviours_triggered": len(probes["triggered"]),
        "triggered": {name: name in probes["triggered"] for name in behaviours},
        "seconds_left": None if limit is None else round(max(limit - transcript.seconds, 0.0), 1),
    }


def _matches(expected: Sequence[list[str]], answers: Sequence[Answer]) -> int:
    return sum(want == got for want, got in zip(expected, answers, strict=True))


def _own_match(evidence: Json) -> float | None:
    if not (answers := evidence.get("own")):
        return None
    return _matches([probe["skipped"] for probe in evidence["probes"]["kept"]], answers) / len(answers)


def _theory(answers: Sequence[Answer]) -> str | None:
    """Equal for two runs that answered alike. Skipping nothing, or failing to run, is no theory."""
    given = [answer if isinstance(answer, list) else None for answer in answers]
    return fingerprint(given) if any(given) else None


def _failures_text(failures: Counter[str]) -> str:
    if not failures:
        return ""
    return f" It gave no answer on {failures.total()}, most often because: {failures.most_common(1)[0][0]}"


def _causes_text(causes: Json) -> str:
    return "".join(
        f"\n{name}: {counted(cause['trees'], 'failing tree')}. The smallest:\n"
        + textwrap.indent(cause["smallest"], "  ")
        for name, cause in causes.items()
    )
