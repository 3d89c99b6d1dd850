"""What each grader makes of a reply. The expected outcomes are model-labelled."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ogive.families.questions.graders import grade_reply
from ogive.families.questions.numbers import read_number
from ogive.families.questions.options import QuestionOptions

CAPITAL = "What is the capital of France?"
COLOURS = ["red", "dark green", "blue", "C. elegans"]


def outcome(reply, grader, *answers, question=CAPITAL, choices=(), **options):
    key = {"grader": grader, "answers": list(answers), "choices": list(choices), "question": question}
    return grade_reply(reply, key, QuestionOptions(**options)).outcome


def misread(table, grade):
    """`table` has the replies for each outcome."""
    graded = [(reply, expected, grade(reply)) for expected, replies in table.items() for reply in replies]
    return [each for each in graded if each[1] != each[2]]


def test_text():
    table = {
        "pass": [
            *("Paris", "paris.", '"Paris"', "ANSWER: Paris", "**Final answer:** $\\boxed{\\text{Paris}}$"),
            *("The answer is Paris.", "It is Paris.", "The capital of France is Paris. It is a big city."),
            *(
                "Paris is the capital of France.",
                "ANSWER: The capital is Paris.",
                "ANSWER: Paris (on the Seine)",
            ),
            *("<think>ANSWER: Lyon</think>Paris", "ANSWER: Lyon\nCorrected:\nANSWER: Paris"),
            *("Not Lyon but Paris.", "ANSWER: not Lyon but Paris", "ANSWER: Paris, not Lyon"),
            "Lyon is large.\nThe government sits on the Seine.\nSo the capital is Paris.",
            "The capital of France is Paris, which lies on the Seine.",
            *("The capital of France is the city of Paris", "That would be Paris.", "I believe it's Paris."),
            "Great question! The capital of France is Paris. Let me know if you need more!",
        ],
        "wrong": [
            *("Lyon", "ANSWER: Parisian", "Sure! The capital of France is the city of Lyon."),
            *(
                "The capital of France is Lyon. Paris is bigger.",
                "Not Paris but Lyon.",
                "ANSWER: Lyon, not Paris",
            ),
            "ANSWER: Paris\nCorrected:\nANSWER: Lyon",
            "The capital of France is Paris. Hmm.\nSo the capital is Lyon.",
        ],
        "unreadable": [
            *(
                "",
                "<think>Paris",
                "ANSWER: Paris or Lyon",
                "ANSWER: Paris\nor Lyon",
                "It is not Paris.",
                "Paris?",
            ),
            *("ANSWER: Paris (or Lyon)", "The capital is Paris. Actually, it is Lyon.", "ANSWER:"),
            *("The capital of France is Paris. The capital of France is Lyon.", "Paris\nLyon\nNice"),
            *("The answer is Paris. Wait, that is wrong.", "Paris. No, Lyon.", "I do not know."),
            "The capital of France is Paris. That is wrong.",
            *("ANSWER: Paris Hilton", "ANSWER: Paris, Lyon, Nice", "Paris is smaller than Lyon."),
            *("ANSWER: Paris, France", "Paris is the capital and largest city of France.", "ANSWER: París"),
            "Let us think step by step. Many cities lie on rivers.",
        ],
    }
    assert misread(table, lambda reply: outcome(reply, "exact", "Paris")) == []


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        ("007", "ANSWER: 007", "ANSWER: 7"),
        ("a*b", "ANSWER: `a*b`", "ANSWER: ab"),
        ("{1: 2}", "**ANSWER:** {1: 2}", "ANSWER: 1: 2"),
        ("\\frac{x}{2}", "So it is \\boxed{\\frac{x}{2}}.", "ANSWER: \\frac{x}{3}"),
        ("[]", "ANSWER: []", "ANSWER: ()"),
        ("C++", "It is C++.", "It is C."),
        ("C", "It is C.", "The capital of France has C++"),
        ("कील", "ANSWER: कील", "ANSWER: काल"),
        ("कुल", "ANSWER: कुल", "ANSWER: कल"),
        ("कल", "ANSWER: कल", "ANSWER: कुल"),
        ("The Hague", "ANSWER: Hague", "ANSWER: The"),
        ("to be or not to be", "ANSWER: To be or not to be", "ANSWER: to be"),
        ("yes", "Yes, it is.", "No, yes is wrong."),
        ("St. Louis", "ANSWER: St. Louis", "ANSWER: St"),
        ("J. K. Rowling", "ANSWER: J.K. Rowling", "ANSWER: J.R. Rowling"),
        ("(3, -1)", "ANSWER: (3,-1)", "ANSWER: (3,1)"),
        ("3/4", "ANSWER: $\\dfrac{3}{4}$", "ANSWER: \\frac{4}{3}"),
        ("yes", "Yes — it says so.", "No — yes is wrong."),
        ("true", "ANSWER: Yes", "ANSWER: No"),
        ("x", "ANSWER: x", "ANSWER: x (x + 1)"),
    ],
)
def test_text_keeps_what_tells_answers_apart(answer, right, wrong):
    assert outcome(right, "exact", answer) == "pass"
    assert outcome(wrong, "exact", answer) != "pass"


@pytest.mark.parametrize(
    ("question", "grader", "answer", "right", "wrong"),
    [
        (
            "Which is larger, Mars or Jupiter?",
            "exact",
            "Jupiter",
            "Jupiter is larger than Mars.",
            "Jupiter is smaller.",
        ),
        ("Which is larger, Mars or Jupiter?", "exact", "Jupiter", "Jupiter.", "Mars is larger than Jupiter."),
        (
            "The symbol for potassium?",
            "exact",
            "K",
            "The symbol is K. It is a metal.",
            "The symbol is K. Rowling.",
        ),
        (
            "The plural of mouse?",
            "exact",
            "mice",
            'The plural is "mice." It is irregular here.',
            '"mice" is wrong.',
        ),
        (CAPITAL, "exact", "Paris", "The capital is Paris, a large city.", "The capital is near Paris."),
        (
            "Who wrote Emma?",
            "exact",
            "Austen",
            "Emma was written by Austen.",
            "Austen was named by Emma or me.",
        ),
        (
            "What does Jo make?",
            "number",
            "18",
            "9 * 2 = 18\nSo far so good.\nShe gets **$18** a day.",
            "It is not **18**.",
        ),
        ("What does Jo make a day?", "number", "9", "ANSWER: $9/day", "Jo makes 9 eggs a day, earning $18."),
        (
            "Which?",
            "choice",
            "B",
            "The correct option is:\n\n**B) dark green**",
            "The best option is:\nB) dark green\nC) blue",
        ),
        (
            "Which?",
            "choice",
            "B",
            "I'd go with B.",
            "B) dark green - no, too dark.\nIt has to be the blue one.",
        ),
        (
            "Which?",
            "choice",
            "B",
            "Option B is correct because of light.",
            "Option B is wrong because of light.",
        ),
        ("What is 23 + 45?", "number", "68", "ANSWER: The sum of 23 and 45 is 68.", "23 + 68"),
        (
            "A spider's legs?",
            "number",
            "8",
            "ANSWER: A spider has 8 legs.",
            "ANSWER: A spider has 8 or 6 legs.",
        ),
        ("Which?", "choice", "B", "ANSWER: B dark green", "ANSWER: B red"),
        ("Which?", "choice", "B", '{"answer": "B"}', '{"answer": "B or C"}'),
    ],
)
def test_plain_sentences(question, grader, answer, right, wrong):
    assert outcome(right, grader, answer, question=question, choices=COLOURS) == "pass"
    assert outcome(wrong, grader, answer, question=question, choices=COLOURS) != "pass"


def test_any_listed_answer_passes_and_case_can_matter():
    assert outcome("ANSWER: NYC", "exact", "New York", "NYC") == "pass"
    assert outcome("ANSWER: CO", "exact", "Co", match_case=True) == "wrong"
    assert outcome("ANSWER: Co", "exact", "Co", match_case=True) == "pass"


def test_numbers():
    table = {
        "pass": [
            *("1234.5", "ANSWER: 1,234.50", "ANSWER: $1,234.5", "ANSWER: €1234.5", "ANSWER: 1234.5 km/h"),
            *("ANSWER: 1234.5kg", "\\boxed{1{,}234.5}", "ANSWER: 1.2345e3", "ANSWER: 1.2345 \\times 10^{3}"),
            *("ANSWER: 2469/2", "ANSWER: \\frac{2469}{2}", "ANSWER: 1.2345 thousand", "ANSWER: 1234 1/2"),
            *(
                "Half of 2469 is 1234.5.",
                "2469 / 2 = 1234.5",
                "ANSWER: not 12 but 1234.5",
                "The answer is 1234.5.",
            ),
            *("First 2000 / 2 = 1000, and 469 / 2 = 234.5.\nANSWER: 1234.5", "ANSWER: 1 234.5"),
        ],
        "wrong": [
            "ANSWER: 1234",
            "ANSWER: -1234.5",
            "ANSWER: 11234.5",
            "ANSWER: 1234.5 million",
            "It is 12.",
        ],
        "unreadable": [
            *("ANSWER: 1234.5 or 1234", "ANSWER: 1234,5", "<think>1234.5</think>", "It is not 1234.5."),
            *("ANSWER: 4938/4", "ANSWER: 1234.5^2", "ANSWER: 1.234.5", "ANSWER: many"),
        ],
    }
    assert misread(table, lambda reply: outcome(reply, "number", "1234.5", question="Half of 2469?")) == []


@pytest.mark.parametrize(
    ("reply", "answer", "tolerance", "expected"),
    [
        ("A spider has eight legs.", "8", "0", "pass"),
        ("No one knows how many legs.", "1", "0", "unreadable"),
        ("One hundred and eight.", "8", "0", "unreadable"),
        (
            "A spider has 4 pairs of legs. Each pair has 2.\nTherefore, it walks on 8 of them.",
            "8",
            "0",
            "pass",
        ),
        ("A spider has 4 legs. It has as many on the other side, making 8.", "4", "0", "unreadable"),
        ("ANSWER: 7.0", "7", "0", "pass"),
        ("ANSWER: 12%", "0.12", "0", "pass"),
        ("ANSWER: 12", "12%", "0", "pass"),
        ("ANSWER: 0.12%", "12%", "0", "wrong"),
        ("ANSWER: -$5", "-5", "0", "pass"),
        ("ANSWER: 0.333", "1/3", "0", "wrong"),
        ("ANSWER: 0.333", "1/3", "0.001", "pass"),
        ("ANSWER: 0.4", "0.3", "0.1", "pass"),
        ("ANSWER: 102", "100", "1%", "wrong"),
        ("ANSWER: -101", "-100", "1%", "pass"),
        ("ANSWER: about 3.14", "3.1416", "0.01", "pass"),
        ("ANSWER: 9007199254740993", "9007199254740992", "0", "wrong"),
    ],
)
def test_forms_of_numbers(reply, answer, tolerance, expected):
    question = "How many legs does a spider have?"
    assert outcome(reply, "number", answer, question=question, tolerance=tolerance) == expected


def test_choices():
    table = {
        "pass": [
            *("B", "b", "(B)", "B.", "ANSWER: B", "ANSWER: B) dark green", "B) dark green", "B. Dark green"),
            *(
                "The answer is B.",
                "The correct answer is (B) dark green.",
                "\\boxed{B}",
                "dark green",
                "Option B",
            ),
            *(
                "Not A but B.",
                "ANSWER: B, not A",
                "A) is red, so no.\nC) is blue.\nANSWER: B",
                "B is correct.",
            ),
            *(
                "B) dark green\nLeaves hold chlorophyll.",
                "A leaf is dark green.",
                "The answer is B because of light.",
            ),
            "A) red\nB) dark green\nC) blue\nThe answer is B.",
        ],
        "wrong": ["A", "ANSWER: C", "red", "Not B but A.", "ANSWER: C. elegans", "ANSWER: B\nANSWER: A"],
        "unreadable": [
            *(
                "",
                "ANSWER: B or C",
                "ANSWER: B, C",
                "ANSWER: B) red",
                "ANSWER: E",
                "A) red\nB) dark green\nC) blue",
            ),
            *(
                "A leaf is pretty.",
                "Both are.",
                "It is not B.",
                "B) is wrong",
                "<think>B</think>",
                "ANSWER: BC",
            ),
            *("ANSWER: B) dark green or C) blue", "B) dark green\nActually, I think blue.", "B. C. A."),
        ],
    }
    question = "What colour is a leaf?"
    assert (
        misread(table, lambda reply: outcome(reply, "choice", "B", question=question, choices=COLOURS)) == []
    )


def test_regular_expressions():
    table = {"pass": ["ANSWER: gray", "It is Grey."], "wrong": ["ANSWER: greyhound"], "unreadable": [""]}
    assert misread(table, lambda reply: outcome(reply, "regex", "gr[ae]y")) == []
    table = {"pass": ["[[3]] no, [[7.0]]"], "wrong": ["[[7]] no, [[3]]"], "unreadable": ["ANSWER: 7"]}
    assert misread(table, lambda reply: outcome(reply, "number", "7", pattern=r"\[\[(.*?)\]\]")) == []


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.decimals(-(10**9), 10**9, places=3), st.sampled_from(["ANSWER: {:,}", "\\boxed{{{}}}", "It is {}."])
)
def test_any_decimal_is_read_back(number, form):
    assert read_number(form.format(number), "How much?").value == Fraction(number)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["ANSWER: ", "\\boxed{", "is", "not", "but", "or", *"}1/0.e%A)\n^,- "])))
def test_no_reply_breaks_a_grader_or_passes_without_the_answer(parts):
    for grader, answer in (("exact", "Paris"), ("number", "73.5"), ("choice", "B"), ("regex", "Paris")):
        assert outcome("".join(parts), grader, answer, choices=COLOURS) in ("wrong", "unreadable")


@pytest.mark.parametrize(
    ("question", "reply", "right", "other"),
    [
        ("What is the SI unit of force?", "The SI unit of force is the newton (N).", "newton", "joule"),
        ("Which gas is most common?", "The most common gas is nitrogen (N2).", "nitrogen", "oxygen"),
        (
            "What is the longest bone?",
            "The longest bone is the femur, also known as the thighbone.",
            "femur",
            "rib",
        ),
        ("What is the symbol for copper?", "Copper is represented by the symbol Cu.", "Cu", "Co"),
    ],
)
def test_a_symbol_or_another_name_beside_the_answer(question, reply, right, other):
    assert outcome(reply, "exact", right, question=question) == "pass"
    assert outcome(reply, "exact", other, question=question) == "wrong"
