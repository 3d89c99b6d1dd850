import json

import pytest
from pydantic import BaseModel

import ogive
from ogive.adapters.rl.actions import structured_move

ARGUMENTS = {"x": 3}
FLAT = {"id": "a", "name": "query", "arguments": json.dumps(ARGUMENTS)}
OPENAI = {"id": "a", "type": "function", "function": {"name": "query", "arguments": FLAT["arguments"]}}
TRL = {"type": "function", "function": {"name": "query", "arguments": ARGUMENTS}}
ANTHROPIC = [
    {"type": "thinking", "thinking": "Hm.", "signature": "s"},
    {"type": "text", "text": "Asking."},
    {"type": "tool_use", "id": "a", "name": "query", "input": ARGUMENTS},
]
RESPONSES = [
    {"type": "reasoning", "id": "r", "summary": [], "content": None},
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Asking."}]},
    {"type": "function_call", "call_id": "a", "name": "query", "arguments": FLAT["arguments"]},
]


class Message(BaseModel):
    role: str = "assistant"
    content: str | None = None
    tool_calls: list[dict] | None = None


@pytest.fixture(scope="module")
def env():
    with ogive.make("oracle-tools", 1, structured=True) as made:
        yield made


@pytest.mark.parametrize(
    "action",
    [
        FLAT,
        [OPENAI],
        {"role": "assistant", "content": None, "tool_calls": [OPENAI]},
        [{"role": "assistant", "content": "", "tool_calls": [TRL]}],
        Message(tool_calls=[FLAT]),
        {"role": "assistant", "type": "message", "content": ANTHROPIC},
        ANTHROPIC,
        RESPONSES,
        {"role": "assistant", "content": None, "function_call": OPENAI["function"], "tool_calls": None},
        {"type": "ai", "content": ANTHROPIC, "tool_calls": [{"name": "query", "args": ARGUMENTS}]},
    ],
)
def test_every_form_of_a_call_gets_the_same_answer(env, action):
    env.reset(seed=2)
    observation, reward, terminated, _, info = env.step(action)
    assert observation.startswith("f(3) = ") and (reward, terminated) == (0, False)
    assert info["tool_results"] == [observation]


def test_a_structured_learner_gets_the_api_prompt_and_its_text_is_a_reply(env):
    (case,) = ogive.sample("oracle-tools", 1, seed=2)
    assert (env.reset(seed=2)[0], env.tools) == (case["prompt"], case["tools"])
    broken = {"name": "query", "arguments": '{"x": '}
    assert [text[:5] for text in env.step([FLAT, broken])[4]["tool_results"]] == ["f(3) ", "Error"]
    answer = "ANSWER: " + " ".join(f"f({x})={y}" for x, y in case["key"]["key"])
    assert env.step(Message(content=answer))[1:3] == (1.0, True)
    env.reset(seed=2)
    assert env.step('query {"x": 3}')[1:3] == (0.0, True)


@pytest.mark.parametrize(
    "action",
    [
        *(
            3,
            None,
            {},
            {"name": "query", "params": ARGUMENTS},
            [{"role": "user", "content": "Hi"}],
            ["query"],
        ),
        [],
        {"role": "assistant", "parts": [{"text": "Hi"}]},
    ],
)
def test_an_unknown_form_is_refused_and_the_episode_goes_on(env, action):
    env.reset(seed=2)
    with pytest.raises(ogive.UsageError):
        env.step(action)
    assert env.step(FLAT)[0].startswith("f(3)")


@pytest.mark.parametrize("written", [{}, {"name": 3}, {"x": 3}, {"name": "query", "parameters": ARGUMENTS}])
def test_what_a_learner_writes_badly_is_answered_and_stops_no_training(env, written):
    env.reset(seed=2)
    message = {"role": "assistant", "content": "", "tool_calls": [{"type": "function", "function": written}]}
    observation, _, terminated, *_ = env.step([message])
    assert observation.startswith("Error") and not terminated


def test_a_refusal_is_a_reply_and_two_messages_stay_apart(env):
    def messages(*blocks):
        return [{"type": "message", "role": "assistant", "content": [block]} for block in blocks]

    env.reset(seed=2)
    assert env.step(messages({"type": "refusal", "refusal": "No."}))[1:3] == (0.0, True)
    texts = [{"type": "output_text", "text": text} for text in ("ANSWER: 1", "2")]
    assert structured_move(messages(*texts)).text == "ANSWER: 1\n\n2"


def test_a_built_in_family_lists_its_tools_before_any_reset():
    assert ogive.make("sat").tools == []
    with ogive.make("constraints", 3) as env:
        assert [tool["name"] for tool in env.tools] == ["Assign", "AssignMany", "Check", "GiveUp"]
        env.reset(seed=1)
        assert env.step([{"name": "Check"}, {"name": "GiveUp"}])[2]
