import pytest

from ogive.store.folder import amending
from testkit.studies import Simulated, card_of, troubled, write_study

HOSTILE = (
    "<script>window.hacked = 1</script><!--<script> <img src=//x.invalid onerror=hacked=1> \x1b[2J &amp;"
)


@pytest.fixture(scope="session")
def troubled_card(tmp_path_factory):
    """Every flag and every outcome, and a player whose name, reply, reasoning and verdict are markup."""
    hostile = Simulated(
        "simulated/<b>[red]x</b>|",
        trials=4,
        move=lambda number: {"text": HOSTILE, "reasoning": f"I think {HOSTILE}"},
        reason=lambda number: f"It said {HOSTILE}",
    )
    folder = write_study(tmp_path_factory.mktemp("troubled"), [*troubled(), hostile])
    with amending(folder) as store:
        store.add_label(3, "The prompt was ambiguous.")
    return card_of(folder)
