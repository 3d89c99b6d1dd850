"""An outside player is shown the system prompt and the template."""

from concurrent.futures import ThreadPoolExecutor

import ogive
from tests.analysis.running import json_of, text_of


def test_it_gets_both_under_its_label(tmp_path):
    settings = {"system": "Be terse.", "template": "<{prompt}>", "label": "ours", "trials": 1}
    with ThreadPoolExecutor() as threads:
        run = threads.submit(ogive.run, "outside/me", "digits", out=tmp_path, **settings)
        message = json_of("next", tmp_path, "--wait", 20)
        text_of("reply", tmp_path, message["trial"], "30")
    system, task = message["messages"]
    assert (message["player"], system) == ("ours", {"role": "system", "content": "Be terse."})
    assert task["content"].startswith("<What is")
    recorded = {"played_by": "outside/me", "system": "Be terse.", "template": "<{prompt}>"}
    assert run.result().rows[0]["settings"] == recorded
