"""The pieces of SQL that join a trial to its verdict, its label and its calls."""

# Each trial with its latest verdict and its latest label.
TRIALS = """
    FROM trials t JOIN cases c ON c.draw = t.draw
    LEFT JOIN endings e ON e.trial = t.id
    LEFT JOIN verdicts v ON v.id = (SELECT max(id) FROM verdicts WHERE trial = t.id)
    LEFT JOIN labels l ON l.id = (SELECT max(id) FROM labels WHERE trial = t.id)
"""
CALLS = "FROM calls k LEFT JOIN receipts r ON r.call = k.id"
# A reply of unknown cost makes the total unknown. A failed attempt of unknown cost only raises the bound.
_COST = "CASE WHEN total(r.move IS NOT NULL AND r.cost_usd IS NULL) = 0 THEN total(r.cost_usd) END"
SPENDING = f"""
    SELECT {_COST}, CASE WHEN total(coalesce(r.cost_usd, k.worst_usd) IS NULL) = 0
        THEN total(coalesce(r.cost_usd, k.worst_usd)) END, count(*), count(r.fault) {CALLS}
"""
_LOST_CALLS = f"{CALLS} WHERE k.trial = t.id AND k.purpose = 'move' AND r.move IS NULL"
_OUTPUT_TOKENS = "json_extract(r.usage, '$.output_tokens')"
TRIAL_COLUMNS = f"""
    SELECT t.id, c.id AS case_id, t.level, t.repeat, c.tags, e.seconds, e.digest, l.why AS label,
        t.item, t.number, v.outcome, v.score, v.reason, v.measures,
        (SELECT digest FROM blobs WHERE id = c.brief) AS brief_digest,
        (SELECT digest FROM blobs WHERE id = c.world) AS world_digest,
        (SELECT CASE WHEN count(*) THEN {_COST} END {CALLS} WHERE k.trial = t.id AND k.purpose = 'move')
            AS cost_usd,
        (SELECT count(DISTINCT k.turn) {_LOST_CALLS}) AS lost_turns,
        (SELECT max(json_extract(r.usage, '$.seconds')) {_LOST_CALLS}) AS lost_seconds,
        CASE WHEN json_extract(e.digest, '$.turns') > 1 THEN (
            SELECT CASE WHEN count(*) = count({_OUTPUT_TOKENS}) THEN max({_OUTPUT_TOKENS}) END
            {CALLS} WHERE k.trial = t.id AND k.purpose = 'move' AND r.move IS NOT NULL
        ) ELSE json_extract(e.digest, '$.usage.output_tokens') END AS longest_reply_tokens
"""
