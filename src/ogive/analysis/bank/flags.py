"""The flag of a player that its bank cannot speak for."""

from ogive.core.caveats import Caveat

OUTSIDE_BANK = "outside-bank"

_FINDINGS = {
    "above": "It seems stronger than every player in the bank.",
    "below": "It seems weaker than every player in the bank.",
    "misfit": "It passes hard items or fails easy ones as the bank's players did not, "
    "as with leaked answers, guessing or broken replies.",
}


def outside_bank(why: str, consequence: str, more: str) -> Caveat:
    """`more` is how to get more results, as the start of a sentence."""
    cure = f"{more}, or calibrate again with players like it."
    if why == "misfit":
        cure = f"Read the replies. {more} for a narrower interval."
    return Caveat(
        OUTSIDE_BANK,
        f"{_FINDINGS[why]} {consequence}",
        cure,
        flagged=True,
        heading="The bank has no player like it",
        next_step="Raise --trials for {rows}, or calibrate again with players like it.",
    )
