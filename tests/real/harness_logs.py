"""Has the real Inspect, lm-evaluation-harness or promptfoo write logs, against a scripted server.

Run `python -m tests.real.harness_logs FOLDER PROGRAM` in a network namespace with loopback alone.
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from testkit.server import Answer, Failure, Server

ITEMS = 24
KNOWS = {"big": 20, "small": 8}  # Each model answers the items below this number.
BROKEN_ITEM = 23  # Under Inspect and promptfoo, the server rejects it for `small`.
INPUT_TOKENS, CACHED_TOKENS = 50, 30
REDUCERS = ["pass_at_2", "max", "min", "mean", "median", "mode", "at_least_2", "pass_k_2", "last"]

INSPECT_TASK = """
from inspect_ai import Epochs, Task, task
from inspect_ai.dataset import json_dataset
from inspect_ai.scorer import includes, match, score_reducer
from inspect_ai.solver import generate

@task
def doubling():
    return Task(dataset=json_dataset("items.jsonl"), solver=generate(), scorer=[match(), includes()])

@score_reducer(name="last")
def last():
    return lambda scores: scores[-1]

@task
def reduced(reducers):
    epochs = Epochs(3, reducers)
    return Task(dataset=json_dataset("items.jsonl"), solver=generate(), scorer=match(), epochs=epochs)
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


def script():
    times_asked = Counter()

    def answer(asked):
        number, model = int(re.search(r"Double (\d+)", asked.prompt)[1]), asked.body["model"].split("/")[-1]
        if number == BROKEN_ITEM and asked.body["model"] in ("small", "erratic"):
            return Failure(400, "This request is malformed.")
        if model == "erratic":  # Of three tries at an item, from none to all are right.
            times_asked[number] += 1
            right = times_asked[number] % 3 < number % 4
        else:
            right = number + 4 * asked.prompt.startswith("Hurry") < KNOWS[model]
        text = f"It is {2 * number}" if right else "No idea"
        return Answer(text, input_tokens=INPUT_TOKENS, cached_tokens=CACHED_TOKENS)

    return answer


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


def run_inspect(run, server, folder):
    models = ",".join(f"openai-api/local/{model}" for model in KNOWS)
    for form in ("eval", "json"):
        options = f"--display none --no-fail-on-error --log-format {form} --log-dir"
        run(f"eval doubling.py@doubling --model {models} --epochs 2 {options} inspect-{form}")
        reducers = f"-T reducers={','.join(REDUCERS)}"
        run(f"eval doubling.py@reduced {reducers} --model openai-api/local/erratic {options} reduced-{form}")


def run_lm_eval(run, server, folder):
    for model, output in (("big", "lm-eval"), ("small", "lm-eval/named/second.json")):
        target = f"model=local/{model},base_url={server.url}/chat/completions,tokenizer_backend=None"
        options = f"--include_path tasks --apply_chat_template --log_samples --output_path {output}"
        run(f"--model local-chat-completions --model_args {target} --tasks doubling {options}")


def run_promptfoo(run, server, folder):
    config = {
        "prompts": ["Double {{n}}.", {"raw": "Hurry. Double {{n}}.", "label": "hurried"}],
        "providers": [
            {"id": f"openai:chat:{model}", "config": {"apiBaseUrl": server.url}} for model in KNOWS
        ],
        "defaultTest": {"assert": [{"type": "regex", "value": "."}]},
        "tests": [
            {"vars": {"n": n}, "assert": [{"type": "contains", "value": f"is {2 * n}"}]} for n in range(ITEMS)
        ],
        "sharing": False,
    }
    (folder / "promptfooconfig.json").write_text(json.dumps(config))
    outputs = "promptfoo.json promptfoo.jsonl promptfoo.csv"
    run(f"eval -c promptfooconfig.json --repeat 2 --no-cache --no-share --no-table --output {outputs}")


def offline_environment(server, folder):
    switches = (
        *("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE", "HF_HUB_DISABLE_TELEMETRY", "PROMPTFOO_DISABLE_TELEMETRY"),
        *("PROMPTFOO_DISABLE_UPDATE", "PROMPTFOO_DISABLE_SHARING", "PROMPTFOO_DISABLE_REMOTE_GENERATION"),
    )
    return {
        **dict.fromkeys(switches, "1"),
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "PROMPTFOO_FAILED_TEST_EXIT_CODE": "0",
        "LOCAL_BASE_URL": server.url,
        "LOCAL_API_KEY": "unused",
        "OPENAI_API_KEY": "unused",
        # promptfoo reports that telemetry is off. That request goes to our server, which refuses it.
        "HTTPS_PROXY": server.root,
        "NO_PROXY": "127.0.0.1",
    }


def main(folder, program):
    write_tasks(folder)
    with Server(script()) as server:
        env = offline_environment(server, folder)

        def run(arguments):
            subprocess.run([program, *arguments.split()], cwd=folder, env=env, check=True)

        runners = {"inspect": run_inspect, "lm_eval": run_lm_eval, "promptfoo": run_promptfoo}
        runners[program.name](run, server, folder)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
