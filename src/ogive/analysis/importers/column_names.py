"""The headers that need no option, as `cell_values.key` spells them, the likeliest first."""

import re

from ogive.analysis.importers.cell_values import key

PLAYER = ("player", "model", "model_name", "model_id", "player_name", "agent", "system", "llm")
ITEM = (
    *("item", "case", "item_id", "case_id", "question_id", "sample_id", "example_id", "instance_id"),
    *("problem_id", "task_id", "doc_id", "qid", "question", "problem", "id", "sample", "task", "prompt"),
)
SCORE = ("score", "correct", "is_correct", "passed", "pass", "success", "accuracy", "acc", "result", "reward")
PASSED = ("passed", "pass", "correct", "is_correct", "success", "outcome", "result", "score")
LEVEL = ("level", "dial", "difficulty")
PASSES = ("passes", "successes")
TRIALS = ("trials", "attempts", "total", "n")
COST = ("cost_usd", "cost", "total_cost")
LENGTH = ("reply_chars", "reply_length", "response_length", "answer_length", "length", "output_tokens")
ERROR = ("error", "exception", "error_message")

# A reply was cut off or could not be parsed: where one of these is true, is false, is empty, or says so.
UNANSWERED = (
    *("no_answer", "noanswer", "unanswered", "unparsed", "unparseable", "unparsable", "unreadable"),
    *("parse_error", "parse_failed", "format_error", "truncated", "is_truncated", "cut_off"),
)
ANSWERED = ("answered", "has_answer", "parsed", "is_parsed")
EXTRACTED = ("extracted_answer", "parsed_answer")
ENDING = ("outcome", "finish_reason", "stop_reason", "done_reason", "status")

# These name an item, or else number the attempts at one of the others.
SAMPLES = ("sample_id", "sample")
SAMPLED = ("instance_id", "example_id", "problem_id", "task_id", "doc_id", "qid", "question", "problem")
# An item's name may be unique only within one of these.
SCOPES = ("task", "dataset", "benchmark", "subset", "subject", "split", "family")
# Rows that differ in one of these measure different things, and are never averaged.
METRICS = ("metric", "scorer", "filter")
# In a table with one column for each player, these are not players.
DESCRIPTIONS = (
    *("tier", "domain", "cluster", "group", "category", "topic", "condition", "index", "unnamed_0", "no"),
    "index_level_0",
    *("repeat", "epoch", "seed", "run", "trial", "answer", "target", "expected", "notes", "comment"),
    *("total", "mean", "average", "sum"),
    *ITEM,
    *LEVEL,
    *COST,
    *LENGTH,
    *SCOPES,
)
# A row with one of these for its name sums up the others.
SUMMARIES = ("total", "totals", "grand_total", "subtotal", "sum", "mean", "average", "avg", "overall")

# A row that holds these is a header. The words that are also verdicts prove nothing.
HEADERS = frozenset((*PLAYER, *ITEM, *SCORE, *PASSED, *LEVEL, *PASSES, *TRIALS)) - {
    *("pass", "passed", "correct", "success", "n", "total"),
}

_SPENT = re.compile(
    r"(^|_)(costs?|spend|price|usd|eur|dollars|cents|tokens|token_count|calls|turns|steps"
    r"|ms|secs?|seconds|minutes|time|runtime|elapsed|latency|duration)(_|$)"
)
_EARNED = re.compile(
    r"_per_(s|sec|second|minute|usd|dollar)$|(?<!_per)_(score|correct|accuracy|passed|success)$"
)
_ERROR_MEASURE = re.compile(r"(?<!no_)(?<![^_])(errors?|failures?|loss|wer|cer|perplexity)(_rate|_count)?$")
_MEASURE = re.compile(
    r"(f1|precision|recall|bleu|rouge|chrf)(_score|_?\d|_?l)?|em|exact_match|logprob|loss|perplexity|confidence"
    r"|(input_|prompt_|completion_|total_)?tokens|latency(_m?s)?|seconds|duration|timestamp|version|temperature"
)


def is_measure(header: str) -> bool:
    """Whether it names a way to measure, and so cannot be a player."""
    return bool(_MEASURE.fullmatch(key(header)))


def is_error_measure(name: str) -> bool:
    """Whether it measures what goes wrong, so that less is better."""
    return bool(_ERROR_MEASURE.search(key(name)))


def is_spending(header: str) -> bool:
    """Whether it names something spent, as `costUsd` does and `tokens_per_second` does not."""
    words = key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).replace("/", " per "))
    return bool(_SPENT.search(words)) and not _EARNED.search(words)
