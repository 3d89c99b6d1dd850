import warnings
from types import SimpleNamespace

import pytest

from ogive.analysis.public.card import public_card
from ogive.store.folder import amending
from testkit.markers import played_studies, stored_study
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


def _fields(**names):
    return {f"{owner.replace('_', '-')}.{name}" for owner, listed in names.items() for name in listed.split()}


# Of the settings and options that can hold text. A grid's names are shown, and its values are settings.
SHOWN_FIELDS = _fields(
    Settings="label model reasoning_effort upstream meta grid", inventory="judge", reasoning_gym="task dial"
)
PRIVATE_FIELDS = _fields(
    Settings="bank system template extra_body base_url headers api_key_env",
    StudySettings="out seed scheduler against agents judges",
    Definition="command arguments environment home version pip npm folder status_pattern allow_fields",
    QuestionOptions="grader tolerance pattern prompt answer id level cluster sheet",
    inventory="estate url questions",
    codebase="pack plant",
    reasoning_gym="*",
)


@pytest.fixture(scope="session")
def marked(tmp_path_factory):
    """Studies with a marker in everything private, and their cards."""
    root = tmp_path_factory.mktemp("marked")
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", category=RuntimeWarning)  # Some runs stop early, on purpose.
        patch.chdir(root)
        patch.setenv("ZQ7VARIABLE", "zq7keyvalue-0123456789")
        folders = [root / folder for folder in played_studies()]
    folders.append(stored_study(root / "zq7stored", PRIVATE_FIELDS))
    private = card_of(*folders)
    return SimpleNamespace(folders=folders, private=private, public=public_card(private))
