"""`ogive regrade`: grade stored transcripts again."""

from ogive.cli import options
from ogive.cli.output import JsonFlag, print_json, tell
from ogive.core.text import counted


def regrade(folder: options.Folder, json: JsonFlag = False) -> None:
    """Grade every stored transcript again, with no model call. The old verdicts are kept."""
    from ogive.engine.regrade import regrade_study
    from ogive.report.card_files import refresh_cards

    result = regrade_study(folder)
    for skipped in result.skipped:
        tell(f"Skipped {skipped}")
    if json:
        print_json(result)
    else:
        for change in result.changed:
            print(f"Trial {change.trial}: {change.was} is now {change.now}")
        print(f"Graded {counted(result.graded, 'trial')} again; {len(result.changed):,} changed.")
    # Even with no outcome changed, a score, a reason or a flag may have.
    for note in refresh_cards(folder):
        tell(note.text)
