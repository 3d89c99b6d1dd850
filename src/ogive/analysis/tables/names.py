"""The headers that are understood without an option, as `cells.key` spells them, the likeliest first."""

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

# An item's name may be unique only within one of these.
SCOPES = ("task", "dataset", "benchmark", "subset", "subject", "split", "family")
# Rows that differ in one of these measure different things, and are never averaged.
METRICS = ("metric", "scorer", "filter")
# In a table with one column for each player, these are not players.
DESCRIPTIONS = (
    *("tier", "domain", "cluster", "group", "category", "topic", "condition", "index", "unnamed_0", "no"),
    *("repeat", "epoch", "seed", "run", "trial", "answer", "target", "expected", "notes", "comment"),
    *("total", "mean", "average", "sum"),
    *ITEM,
    *LEVEL,
    *SCOPES,
)
# A row with one of these for its name sums up the others.
SUMMARIES = ("total", "totals", "grand_total", "subtotal", "sum", "mean", "average", "avg", "overall")

# A row that holds these is a header. The words that are also verdicts prove nothing.
HEADERS = frozenset((*PLAYER, *ITEM, *SCORE, *PASSED, *LEVEL, *PASSES, *TRIALS)) - {
    *("pass", "passed", "correct", "success", "n", "total"),
}
