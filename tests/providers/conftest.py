import pytest

from ogive.providers.presets import PRESETS
from testkit.server import KEYS


@pytest.fixture(autouse=True)
def made_up_keys(monkeypatch):
    """Each provider gets a key of its own, and nothing is taken from the real environment."""
    monkeypatch.delenv("OPENAI_API_VERSION", raising=False)
    for preset in PRESETS.values():
        for variable in filter(None, (*preset.key_variables, preset.url_variable)):
            monkeypatch.delenv(variable, raising=False)
        if preset.key_required:
            variable = preset.key_variables[0]
            monkeypatch.setenv(variable, KEYS.get(variable, f"sk-test-{preset.name}-0123456789"))
