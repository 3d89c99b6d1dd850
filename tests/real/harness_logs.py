"""Has the real Inspect and lm-evaluation-harness write logs, against a scripted server.

Run `python -m tests.real.harness_logs FOLDER INSPECT LM_EVAL` in a network namespace with loopback alone.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from testkit.server import Failure, Server

ITEMS = 24
KNOWS = {"big": 20, "small": 8}  # Each model answers the items below this number.
BROKEN_ITEM = 23  # Under Inspect, the server rejects it for `small`.

INSPECT_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import json_dataset
from inspect_ai.scorer import includes, match
from inspect_ai.solver import generate

@task
def doubling():
    return Task(dataset=json_dataset("items.jsonl"), solver=generate(), scorer=[match(), includes()])
"""

LM_EVAL_TASK = r"""
task: doubling
dataset_path: json
dataset_kwargs: {data_files: {test: items.jsonl}}
test_split: test
output_type: generate_until
doc_to_text: "{{input}}"
doc_to_target: "{{target}}"
generation_kwargs: {until: ["\n"]}
metric_list: [{metric: exact_match, aggregation: mean, higher_is_better: true}]
filter_list:
  - {name: number, filter: [{function: regex, regex_pattern: "([0-9]+)"}, {function: take_first}]}
  - {name: whole, filter: [{function: take_first}]}
"""


def answer(asked):
    number, model = int(re.search(r"Double (\d+)", asked.prompt)[1]), asked.body["model"].split("/")[-1]
    if (asked.body["model"], number) == ("small", BROKEN_ITEM):
        return Failure(400, "This request is malformed.")
    return f"It is {2 * number}" if number < KNOWS[model] else "No idea"


def write_tasks(folder):
    tiers = ["low" if n < ITEMS // 2 else "high" for n in range(ITEMS)]
    items = [
        {
            "id": f"q{n}",
            "input": f"Double {n}.",
            "target": str(2 * n),
            "tier": tier,
            "metadata": {"tier": tier},
        }
        for n, tier in enumerate(tiers)
    ]
    (folder / "items.jsonl").write_text("".join(json.dumps(item) + "\n" for item in items))
    (folder / "doubling.py").write_text(INSPECT_TASK)
    (folder / "tasks").mkdir()
    (folder / "tasks" / "doubling.yaml").write_text(LM_EVAL_TASK)


def main(folder, inspect, lm_eval):
    write_tasks(folder)
    with Server(answer) as server:
        offline = {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
        endpoint = {"LOCAL_BASE_URL": server.url, "LOCAL_API_KEY": "unused"}
        env = {"PATH": os.environ["PATH"], "HOME": str(folder), **offline, **endpoint}

        def run(program, arguments):
            subprocess.run([program, *arguments.split()], cwd=folder, env=env, check=True)

        models = ",".join(f"openai-api/local/{model}" for model in KNOWS)
        for form in ("eval", "json"):
            options = f"--log-format {form} --log-dir inspect-{form} --epochs 2 --no-fail-on-error"
            run(inspect, f"eval doubling.py --model {models} --display none {options}")
        for model in KNOWS:
            target = f"model=local/{model},base_url={server.url}/chat/completions,tokenizer_backend=None"
            options = "--include_path tasks --apply_chat_template --log_samples --output_path lm-eval"
            run(lm_eval, f"--model local-chat-completions --model_args {target} --tasks doubling {options}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
