"""An outside player's two steps: read the next message of a study, and reply to it."""

import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ogive.core.errors import UsageError
from ogive.players.outside.mailbox import MAILBOX_FILE, Mailbox, Message, OutsideReply, is_called
from ogive.store.folder import reading

_POLL_SECONDS = 0.1
START_SECONDS = 4.0  # A resumed run may take this long to show that the last one's ending is over.


@dataclass(frozen=True)
class Next:
    message: Message | None = None
    run_ended: bool = False
    trial_ended: bool = False  # The trial that was asked for.


def next_message(folder: Path, seconds: float, trial: int | None, player: str | None) -> Next:
    """Waits up to `seconds` for the run to begin, and for a message or an ending."""
    deadline = time.monotonic() + seconds
    while not (folder / MAILBOX_FILE).is_file() and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    with closing(_existing_mailbox(folder)) as mailbox:
        started_by = min(time.monotonic() + START_SECONDS, deadline)
        while mailbox.run_has_ended() and time.monotonic() < started_by:
            time.sleep(_POLL_SECONDS)
        while True:
            found = Next(
                mailbox.read_oldest(trial, player), mailbox.run_has_ended(), has_ended(folder, trial)
            )
            if found != Next() or time.monotonic() >= deadline:
                break
            time.sleep(_POLL_SECONDS)
        known = mailbox.players()
    if player and known and not any(is_called(row, player) for row in known):
        raise UsageError.unknown("player", player, known)
    return found


def awaited_message(folder: Path, trial: int) -> Message:
    """The message that a reply to this trial would answer."""
    with closing(_existing_mailbox(folder)) as mailbox:
        message = mailbox.awaiting(trial)
    if has_ended(folder, trial):
        raise UsageError(f"Trial {trial} has ended, and takes no more replies. Run: ogive next {folder}")
    if message is None:
        raise _not_awaited(folder, trial)
    return message


def send_reply(folder: Path, message: Message, answer: OutsideReply) -> None:
    with closing(_existing_mailbox(folder)) as mailbox:
        if not mailbox.send(message, answer):
            raise _not_awaited(folder, message.trial)


def _existing_mailbox(folder: Path) -> Mailbox:
    if not (folder / MAILBOX_FILE).is_file():
        raise UsageError(
            f"No outside player has played in {folder}. Start one with: ogive run outside/NAME --out {folder}"
        )
    return Mailbox(folder)


def has_ended(folder: Path, trial: int | None) -> bool:
    if trial is None:
        return False
    with reading(folder) as store:
        return store.has_ended(trial)


def _not_awaited(folder: Path, trial: int) -> UsageError:
    return UsageError(
        f"Trial {trial} awaits no reply: it has one already, or its latest message has not been read. "
        f"This reply was not used. Run: ogive next {folder}"
    )
