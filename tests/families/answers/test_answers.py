"""The answer readers. Expected readings are model-labelled."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ogive.core.errors import UsageError
from ogive.families.answers import final_answer, read_assignment, read_integer, visible_text
from ogive.families.answers.sentences import QuestionTerms, read_plain_integer
from testkit import VECTOR_FOLDER

VECTORS = [
    json.loads(line)
    for name in ("replies.jsonl", "model_replies.jsonl")
    for line in (VECTOR_FOLDER / name).read_bytes().splitlines()
]
TFT = {"x1": True, "x2": False, "x3": True}
seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["id"])
def test_reference_replies(vector):
    reply = vector["reply"]
    assert (read_integer(reply) if vector["kind"] == "integer" else read_assignment(reply, 3)) == vector[
        "read"
    ]


# In these, @ is the answer and ¤ is a different one.
COMMITTED = [
    "analysisTry.\nANSWER: ¤\nNo.assistantfinalANSWER: @",
    "Try.\nANSWER: ¤assistantfinal@",
    "finalANSWER: @",
    "analysis: it is simple.\nANSWER: @",
    "<|start|>assistant<|channel|>analysis<|message|>¤<|end|><|start|>assistant<|channel|>final<|message|>@",
    "<|channel>thought\nANSWER: ¤<channel|>@<turn|>",
    "<unused94>thought\nANSWER: ¤<unused95>ANSWER: @",
    "<|inner_prefix|>ANSWER: ¤<|inner_suffix|>@",
    "Here is my thought process: ANSWER: ¤\nHere is my response: @",
    "Here is my thought process: it is simple.\nANSWER: @",
    "Here are my reasoning steps:\nANSWER: ¤\n[BEGIN FINAL RESPONSE]\n@\n[END FINAL RESPONSE]",
    "ANSWER: \\( @ \\).",
    "ANSWER: $$ @ $$.",
    "ANSWER: \\[ \\boxed{ @ } \\].",
    "\\text{ANSWER}\\colon @",
    "### Final Answer:\nAfter all 17 steps, we are left with:\n\\[\n\\boxed{@}\n\\]",
    "**Final answer**\n\nThus, we obtain $\\boxed{@}$.",
    "Final Answer: We end with \\boxed{@}.\nThat is, \\boxed{@}.",
    "\\boxed{@}\n\nLet me know if you want the working.",
    "\\begin{equation}\n\\boxed{@}\n\\end{equation}",
    "@",
    "ANSWER:@",
    "ANSWER : @",
    "ANSWER = @",
    "ANSWER @",
    "ANSWER → @",
    "Answer — @",
    "ANSWER: @.",
    "ANSWER: @!",
    "ANSWER: @ ✅",
    "ANSWER: ✔️ @",
    "ANSWER: [@]",
    "ANSWER: (@)",
    "ANSWER: <@>",
    "ANSWER: {@}",
    'ANSWER: "@"',
    "ANSWER: “@”",
    '"ANSWER: @"',
    "[ANSWER: @]",
    "[ANSWER] @",
    "__ANSWER:__ __@__",
    "_ANSWER: @_",
    "***ANSWER***: *@*",
    "`ANSWER: @`",
    "```ANSWER: @```",
    "ANSWER:\n```python\n@\n```",
    "ANSWER:\r\n\r\n@\r\nDone.",
    "ANSWER:\t\u200b@\ufeff",
    "ANSWER:&nbsp;@",
    "ＡＮＳＷＥＲ：@。",
    "𝐀𝐍𝐒𝐖𝐄𝐑: @",
    "## Final Answer\n\n@",
    "**Answer**\n---\n@",
    "FINAL_ANSWER: @",
    "Answer (final): @",
    "ANSWER:\n- @",
    "ANSWER:\n> **@**",
    "4. ANSWER: @",
    "| ANSWER: | @ |",
    "<b>ANSWER:</b> <code>@</code>",
    '<p>ANSWER: <span style="color:red">@</span></p>',
    "<answer>@</answer>",
    "<answer>\nANSWER: @\n</answer>",
    "ANSWER: @<|im_end|>",
    "ANSWER: <|begin_of_box|>@<|end_of_box|>",
    '{"answer": "@"}',
    "$$\\textbf{ANSWER:}\\quad \\mathbf{@}$$",
    "ANSWER:\n$$\n\\boxed{\\textcolor{red}{@}}\n$$",
    "ANSWER: $\\left(@\\right)$",
    "ANSWER: \\boxed{@} \\checkmark",
    "ANSWER: \\boxed{@} \\boxed{@}",
    "So we get\n$$\\boxed{@}$$",
    "All done, so ANSWER: @",
    "Putting it all together, the final answer is @.",
    "After checking every line, the answer is: **@**",
    "After checking every line my final answer is\n\n@",
    "Final Answer: The final answer is $@$. I hope it is correct.",
    "ANSWER: ANSWER: @",
    "ANSWER: The result is @",
    "ANSWER: @ (after 17 steps)",
    "ANSWER: @, which I checked twice.",
    "ANSWER: @ - checked in 2 ways",
    "ANSWER: ~~¤~~ @",
    "~~ANSWER: ¤~~\nANSWER: @",
    "ANSWER: @\n\n~~ANSWER: ¤~~",
    "ANSWER: ¤\nWait, the correct answer is @.",
    "ANSWER: ¤\nOops. Corrected answer: @",
    "ANSWER: @\n\nExplanation of the answer: ¤ fails at once.",
    "ANSWER: @\n\nIf line 2 were different, the answer is ¤.",
    "ANSWER: @\n\nA common wrong answer: ¤",
    "ANSWER: @\n\nMy earlier ANSWER: ¤ was a slip.",
    'ANSWER: @\n\nI ended with the "ANSWER:" line, as asked.',
    "ANSWER: @\n\nI hope that this is the right answer",
    "ANSWER: @\n\nThe answer is 100% certain.",
    "ANSWER: @\n\nLet me know if this is wrong.",
    "ANSWER: @\n\nFormat used: ANSWER: <number>",
    "ANSWER: @\nANSWER: <your answer here>",
    "ANSWER: @\n<think>Or ANSWER: ¤</think>",
    "<THINKING>ANSWER: ¤</THINKING>ANSWER: @",
    "<think>a <reasoning> tag, ANSWER: ¤</think>ANSWER: @",
    "[THINK]ANSWER: ¤[/THINK]ANSWER: @",
    "<|channel|>analysis<|message|>ANSWER: ¤<|end|><|channel|>final<|message|>ANSWER: @",
]
UNCOMMITTED = [
    "analysisPerhaps\nANSWER: @",
    "analysisPerhaps\nANSWER: @assistantfinalI could not work it out.",
    "<|channel|>commentary<|message|>ANSWER: @",
    "<|channel>thought\nANSWER: @",
    "ANSWER: @\n[BEGIN FINAL RESPONSE]\nI do not know.",
    "### Final Answer:\nWe get \\boxed{@}.\nWe also get \\boxed{¤}.",
    "### Final Answer:\nIt is surely not this:\n\\boxed{@}",
    "I tried @ along the way.",
    "ANSWER: @ or ¤",
    "ANSWER: **@** or **¤**",
    "ANSWER: @ (or ¤)",
    "ANSWER: @, or maybe ¤",
    "ANSWER: @ (but it could be ¤)",
    "ANSWER: @. No wait, ¤",
    "ANSWER: @ / ¤",
    "ANSWER: @, ¤",
    "ANSWER: @; ¤",
    "ANSWER: @ and ¤",
    "ANSWER: @ (¤)",
    "ANSWER: either @ or ¤",
    "ANSWER: \\boxed{@} \\boxed{¤}",
    "ANSWER: @\nor\n¤",
    "ANSWER:\n- @\n- ¤",
    "ANSWER:\n1. @\n2. ¤",
    "ANSWER: ¤ or ANSWER: @",
    "ANSWER: ¤\nOR\nANSWER: @",
    "ANSWER: ¤\nAlternatively:\nANSWER: @",
    "ANSWER: not @",
    "ANSWER: it is not @",
    "ANSWER: @ is wrong",
    "ANSWER: I do not know. I tried @",
    "ANSWER: unknown\n@",
    "ANSWER: @\nWait, that's wrong.",
    "ANSWER: @\nNo good. Corrected:\nANSWER:",
    "ANSWER: @\nThat fails. ANSWER: none",
    "Let me check whether the answer is @.",
    "Maybe the answer is @.",
    "For example, ANSWER: @ would be the format.",
    "\\boxed{@} is one candidate.\nI give up.",
    "ANSWER: @\n</think>",
    "<thinking>ANSWER: @",
    "<think>one</think><think>ANSWER: @",
    "<think>a <think>b</think> ANSWER: @</think>",
    "◁think▷ANSWER: @◁/think▷",
    "<|channel|>analysis<|message|>ANSWER: @",
]


def readings(frame):
    def filled(answer, other):
        return frame.replace("@", answer).replace("¤", other)

    return (
        read_integer(filled("-612", "-621")),
        read_integer(filled("612", "62")),
        read_assignment(filled("x1=T x2=F x3=T", "x1=F x2=F x3=F"), 3),
    )


@pytest.mark.parametrize("frame", COMMITTED)
def test_decoration_never_spoils_an_answer(frame):
    assert readings(frame) == (-612, 612, TFT)


@pytest.mark.parametrize("frame", UNCOMMITTED)
def test_nothing_loose_is_read(frame):
    assert readings(frame) == (None, None, None)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0", 0),
        ("007", 7),
        ("42.0", 42),
        ("４２", 42),
        ("–42", -42),
        ("- 42", -42),
        ("$-$42", -42),
        ("-**42**", -42),
        ("\\-42", -42),
        ("minus 42", -42),
        ("1\\,204", 1204),
        ("1,\\!204", 1204),
        ("1'204", 1204),
        ("x = 42", 42),
        ("x_{17} = 42", 42),
        ("6 * 7 = 42", 42),
        ("42 = 6 \\times 7", 42),
        ("(40 + 2) × 1 = 42", 42),
        ("2 × (20 + 1) = 42", 42),
        ("1042 mod 1000 = 42", 42),
        ("1042 (mod 1000) = 42", 42),
        ("1042 \\equiv 42 \\pmod{1000}", 42),
        ("42 (mod 1000)", 42),
        ("42 mod 1000", 42),
        ("42 (that is, 6 × 7 = 42)", 42),
        ("42 (forty-two)", 42),
        ("The number after 17 steps is 42.", 42),
        ("42 apples", 42),
        ("42\n\n1. Add 5: 12\n2. Add 30: 42", 42),
        ("42\nStep 1: 7 + 5 = 12", 42),
        *[
            (text, None)
            for text in (
                *(
                    "4 2",
                    "4,2",
                    "1,20",
                    "1,2040",
                    "1.204",
                    ".5",
                    "42.5",
                    "1/2",
                    "4½",
                    "10²",
                    "10^2",
                    "1e3",
                    "0x1F",
                ),
                *(
                    "3*3",
                    "3 * 3",
                    "2**3",
                    "40 + 2",
                    "41-43",
                    "42%",
                    "42k",
                    "42 million",
                    "42 ± 1",
                    "42 or so",
                ),
                *(
                    "~42",
                    "≈ 42",
                    "about 42",
                    "> 42",
                    "x >= 42",
                    "x != 42",
                    "at least 42",
                    "--42",
                    "\\frac{4}{2}",
                ),
                *(
                    "\\sqrt{42}",
                    "42?",
                    "42...",
                    "1042 mod 1000",
                    "41 = 42",
                    "x = 41 or x = 42",
                    "x = 41, y = 42",
                ),
                *("\n1. Start with 5.\n2. Add 3.", "\nStep 1: 5 + 3 = 8\nStep 2: 8 + 3 = 11", "9" * 5000),
            )
        ],
    ],
    ids=lambda value: repr(value)[:40],
)
def test_forms_of_a_number(text, value):
    assert read_integer(f"ANSWER: {text}") == value


@pytest.mark.parametrize(
    "text",
    [
        "x1 = True, x2 = False, and x3 = True.",
        "x1=T,x2=F,x3=T",
        "x1=Tx2=Fx3=T",
        "x1=T | x2=F | x3=T",
        "x1=T / x2=F / x3=T",
        "(x1 ON) (x2 OFF) (x3 ON)",
        "x1 is ON, x2 is OFF, x3 is ON",
        "x1→T x2→F x3→T",
        "x1=<T> x2=<F> x3=<T>",
        "x01=T x02=F x03=T",
        "x1=_T_ x2=_F_ x3=_T_",
        "x1=T (ON) x2=F (OFF) x3=T (ON)",
        '{"x1": true, "x2": false, "x3": true}',
        '\n```json\n{\n  "x1": true,\n  "x2": false,\n  "x3": true\n}\n```',
        "x<sub>1</sub>=T x<sub>2</sub>=F x<sub>3</sub>=T",
        "x\\_1=T x\\_2=F x\\_3=T",
        "$x_{1}=\\top \\land x_{2}=\\bot \\land x_{3}=\\top$",
        "$x_1=T~x_2=F~x_3=T$",
        "$\\mathbf{x}_1=1 \\quad \\mathbf{x}_2=0 \\quad \\mathbf{x}_3=1$",
        "\n\\begin{aligned} x_1 &= T \\\\ x_2 &= F \\\\ x_3 &= T \\end{aligned}",
        "\n1. x1=T\n2. x2=F\n3. x3=T",
        "\nx1=T (clause 2 needs it)\nx2=F # forced by x1=T\nx3=T",
        "\nx1=T x2=F\n\nx3=T",
        "\nHere is the setting:\nx1=T x2=F x3=T",
        "\n| Switch | Value |\n|---|---|\n| x1 | T |\n| x2 | F |\n| x3 | T |",
        "\n| x1 | x2 | x3 |\n|:-:|:-:|:-:|\n| T | F | T |",
        "(x1, x2, x3) = (T, F, T)",
        "x1=T x2=F x3=T\nx3=F would break clause 2.",
        "x1=T x2=F x3=T. Note that x3=F would break clause 2.",
        "x1=T x2=F x3=T\n\n1. (x1 ON) or (x2 ON) or (x3 OFF) holds",
        "x1=T x2=F x3=T\n\n(x1 OFF) or (x2 OFF) or (x3 OFF) ✓",
        "x1=T x2=F x3=T\n\nClause 1: x1=T or x2=T holds.",
    ],
)
def test_forms_of_an_assignment(text):
    assert read_assignment(f"ANSWER: {text}", 3) == TFT


@pytest.mark.parametrize(
    "text",
    [
        "T F T",
        "x1=T x2=F x3=T x1=F",
        "x1=T x2=F x3=T/F",
        "x1=T x2=F x3=T|F",
        "x1=T x2=F x3=T,F",
        "x1=T x2=F x3=T or F",
        "x1=T x2=F x3=T (or F)",
        "x1=T (or F) x2=F x3=T",
        "x1=T (OFF) x2=F x3=T",
        "x1=T x2=F x3=T?",
        "x1=T x2=F x3=TBD",
        "x1=T x2=F x3=10",
        "x1=T x2=F x3=0.5",
        "x1=T x2=F x3=-1",
        "x1=T x2=F x3!=T",
        "x1=T x2=F x3=not T",
        "x1=T x2=F ¬x3=T",
        "x1=T ... x3=T",
        "x0=T x1=F x2=T",
        "(x1 ON) or (x2 OFF) or (x3 ON)",
        "x1=T x2=F\nEarlier I had x3=T.",
        "x1=T x2=F\nx3=T would break clause 2.",
        f"x1=T x2=F x{'3' * 5000}=T",
    ],
    ids=lambda text: text[:40],
)
def test_an_incomplete_or_doubtful_assignment_is_not_read(text):
    assert read_assignment(f"ANSWER: {text}", 3) is None


def test_pieces_for_other_families():
    assert visible_text("<think>a</think>b<think>c") == "b"
    assert (
        final_answer("ANSWER: old\n**Final answer:** `load_all`, __init__.py\nThanks!")
        == "load_all, __init__.py"
    )
    assert final_answer("No label.") is None


def test_a_bad_number_of_variables_is_refused():
    with pytest.raises(UsageError, match="1 or more"):
        read_assignment("ANSWER: x1=T", 0)


@seeded
@given(
    st.sampled_from(COMMITTED),
    st.integers(-(10**12), 10**12),
    st.lists(st.booleans(), min_size=1, max_size=25),
)
def test_any_value_survives_any_frame(frame, number, values):
    assignment = {f"x{i}": value for i, value in enumerate(values, 1)}
    setting = " ".join(f"{name}={'FT'[value]}" for name, value in assignment.items())
    assert read_integer(frame.replace("@", f"{number:,}").replace("¤", "5")) == number
    assert read_assignment(frame.replace("@", setting).replace("¤", "x1=T"), len(values)) == assignment


PIECES = [
    *"_*`$\\{}()[]<>|-=,.:;/~ \n\0²٣½\ud800\u202e",
    "ANSWER:",
    "answer is",
    "x1",
    "T",
    "1",
    "000",
    "<think>",
    "</think>",
    "or",
]


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_is_read_without_error_and_a_later_answer_stands(text):
    assert isinstance(read_integer(text), int | None)
    assert isinstance(read_assignment(text, 1), dict | None)
    assert read_integer(f"{text}</think>\nANSWER: 7") == 7


@pytest.mark.parametrize(
    "piece", [" ", "_", "(", "1", "1,", "*", "~~a", "<think ", "x1=T ", "\\boxed{", "\u0301"]
)
def test_long_repetitive_text_does_not_stall(piece):
    # A quadratic pattern would take minutes here.
    reply = f"ANSWER: {piece * (100_000 // len(piece))}@"
    assert (read_integer(reply), read_assignment(reply, 3)) == (None, None)


def test_a_long_run_of_blank_lines_does_not_stall_the_reader_of_sentences():
    question = QuestionTerms("6 × 7", "product", "step", 10)
    assert read_plain_integer("Well" + "\n" * 300_000 + "6 × 7\n\n= 42", question) == 42


def test_the_placeholder_may_be_taken_for_a_tag():
    assert read_integer("ANSWER: <number>42</number>") == 42
    assert read_integer("ANSWER: 42\nThat follows the form ANSWER: <number>") == 42


PIECES = ["\n", " ", ".", "or", "o**r**", "else", "maybe", "word", "ANSWER: 7", "<think>", "</think>", "\\]"]


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
def test_a_plain_last_line_is_read_as_a_decorated_one_is(earlier):
    """Only the plain one can be read without the rest of the reply."""
    for lead in (earlier, f"ANSWER: 7 {earlier}"):
        assert read_integer(f"{lead}\nANSWER: -42") == read_integer(f"{lead}\nANSWER: **-42**")
        plain, bold = f"{lead}\nANSWER: x1=T x2=F", f"{lead}\nANSWER: **x1=T, x2=F**"
        assert read_assignment(plain, 2) == read_assignment(bold, 2)
