"""Seeds and ids are written by hand for speed, and must stay what the JSON encoder would make them."""

from hypothesis import given, settings
from hypothesis import strategies as st

from ogive.core.cases import Brief, Case, Draw, keyed_seed
from ogive.core.json_encoding import fingerprint

LEVELS = st.integers(-9, 10**6) | st.floats(allow_nan=False, allow_infinity=False)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.text(), st.text(), LEVELS, st.integers(0, 2**63), st.text())
def test_a_seed_and_an_id_are_those_of_their_json(secret, family, level, index, prompt):
    draw, case = Draw.of(secret, family, 2, level, index), Case(Brief(prompt))
    assert draw.seed == keyed_seed(secret, family, 2, float(level), index)
    assert draw.deck == keyed_seed(secret, family, 2)
    assert case.identify(draw) == fingerprint([draw.seed, case.brief, case.world])
