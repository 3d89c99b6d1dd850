"""What every family owes the engine."""

import json
from random import Random
from types import SimpleNamespace

import pytest

from ogive.core.json_encoding import to_json
from ogive.core.moves import Finish, Move, ToolCall
from ogive.core.transcripts import Outcome
from testkit.play import play, prepared
from tests.families.golden import SPECS, fingerprints, golden_cases, recorded

GARBAGE = ("", "{", "[]", "null", '{"command": 3}', '{"entity": {"a": []}}', "[" * 5000, "\x00\ud800\x1b[2J")


@pytest.fixture(scope="module", params=SPECS)
def subject(request):
    family = prepared(SPECS[request.param])
    cases = golden_cases(family)
    draw, case = list(cases.items())[-1]
    return SimpleNamespace(family=family, cases=cases, draw=draw, case=case)


def test_a_seed_gives_the_recorded_cases_until_the_version_is_raised(subject):
    advice = "Raise the family's version, then run: python -m tests.families.golden"
    family = subject.family
    assert fingerprints(subject.cases) == recorded().get(f"{family.name} {family.version}"), advice


def test_a_case_survives_storage(subject):
    case = subject.case
    for part in (case.world, case.key, case.tags, *(tool.parameters for tool in case.brief.tools)):
        assert json.loads(to_json(part)) == part


def test_malformed_moves_get_answers_and_reveal_no_key_or_seed(subject):
    names = [*(tool.name for tool in subject.case.brief.tools), "no_such_tool"]
    random = Random(0)

    def script():
        for garbage in GARBAGE:
            calls = (ToolCall("", random.choice(names[:1] + names[-1:]), garbage),) if names[1:] else ()
            seen = yield Move(garbage, calls)
            assert len(seen.results) == len(calls)

    transcript, verdict = play(subject.family, subject.case, script())
    assert verdict.outcome.scored and verdict.outcome is not Outcome.PASS
    assert json.loads(to_json(verdict.measures)) == verdict.measures
    seen = to_json([subject.case.brief, *(turn.observation for turn in transcript.turns)])
    secrets = [to_json(value) for value in subject.case.key.values() if len(to_json(value)) > 20]
    secrets += [str(subject.draw.seed), f"{subject.draw.seed:x}", str(subject.draw.deck)]
    assert [secret for secret in secrets if secret in seen] == []


@pytest.mark.parametrize("finish", [Finish.TRUNCATED, Finish.REFUSED])
def test_a_reply_that_was_cut_short_is_never_acted_on(subject, finish):
    passing = next(c for c in subject.family.controls(subject.case) if c.expected is Outcome.PASS)

    def script():
        first = next(passing.script())
        yield Move(first.text, first.calls, finish=finish)

    transcript, verdict = play(subject.family, subject.case, script())
    assert (verdict.outcome.value, verdict.score, transcript.turns[0].facts) == (finish.value, 0, {})


def test_controls_end_as_expected(subject):
    controls = subject.family.controls(subject.case)
    assert {control.expected is Outcome.PASS for control in controls} == {True, False}
    for control in controls:
        _, verdict = play(subject.family, subject.case, control.script())
        assert verdict.outcome is control.expected_given(verdict.outcome), f"{control.name}: {verdict.reason}"
        assert not (control.objection and control.objection(verdict))
