"""One client's play as an outside player: it holds one trial at a time, which no other session can take."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import closing
from enum import Enum, auto
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from ogive.core.errors import UsageError
from ogive.core.moves import Json, Move
from ogive.engine.outside_replies import START_SECONDS, has_ended
from ogive.players.outside.mailbox import MAILBOX_FILE, Mailbox, Message, OutsideReply, is_called
from ogive.store.folder import reading

# A lock for each trial. The system frees it when its holder dies, so that another can take the trial up.
_LOCK_FOLDER = "outside.locks"
_POLL_SECONDS = 0.05
_IDLE_POLL_SECONDS = 0.25


class UnclearPlayer(UsageError):
    """The session is not for exactly one of the study's outside players."""


class NoMessage(Enum):
    NOT_YET = auto()
    TRIAL_ENDED = auto()
    NO_MORE = auto()


class OutsideSession:
    def __init__(self, folder: Path, player: str | None, max_trials: int | None) -> None:
        self.trial: int | None = None
        self.message: Message | None = None  # The one that the client has been given and not yet answered.
        self._folder = folder
        self._player = player
        self._trials_left = max_trials
        self._lock: BaseFileLock | None = None
        self._started_by = time.monotonic() + START_SECONDS

    def waiting_tools(self) -> list[Sequence[Json]]:
        """The tools of each trial that awaits a reply. No clock starts."""
        if not self.has_begun():
            return []
        with closing(Mailbox(self._folder)) as mailbox:
            return [message.tools for message in mailbox.unanswered(self._player)]

    def send(self, move: Move) -> bool:
        """Answers `message`. Returns False if its trial has ended, or something else has answered it."""
        assert self.message
        with closing(Mailbox(self._folder)) as mailbox:
            is_open = not has_ended(self._folder, self.trial)
            sent = is_open and mailbox.send(self.message, OutsideReply(move))
        self.message = None
        return sent

    async def receive(self, seconds: float) -> Message | NoMessage:
        """The next message of the trial that it holds, or else of one that it now takes."""
        deadline = time.monotonic() + seconds
        while True:
            found = self._look() if self.has_begun() else NoMessage.NOT_YET
            self.message = found if isinstance(found, Message) else None
            if found is not NoMessage.NOT_YET or time.monotonic() >= deadline:
                return found
            await asyncio.sleep(_POLL_SECONDS if self.trial else _IDLE_POLL_SECONDS)

    def check_player(self) -> None:
        """One client's results must not go into the rows of several players."""
        if not self.has_begun():
            return
        with reading(self._folder) as store:
            names = sorted({row.player for row in store.conditions().values() if row.kind == "outside"})
        meant = [name for name in names if self._player is None or is_called(name, self._player)]
        players = {name.partition(" [")[0] for name in meant}
        listed = ", ".join(names)
        if len(players) > 1:
            raise UnclearPlayer(f"The study has several outside players. Give --player one of: {listed}.")
        if self._player and not meant and time.monotonic() >= self._started_by:
            raise UnclearPlayer.unknown("player", self._player, names)

    def has_begun(self) -> bool:
        return (self._folder / MAILBOX_FILE).is_file()

    def _look(self) -> Message | NoMessage:
        with closing(Mailbox(self._folder)) as mailbox:
            run_has_ended = mailbox.run_has_ended()
            if self.trial is None:
                if self._trials_left == 0:
                    return NoMessage.NO_MORE
                self._take_trial(mailbox)
            if has_ended(self._folder, self.trial):
                self._release()
                return NoMessage.TRIAL_ENDED
            message = mailbox.read_oldest(self.trial, None) if self.trial else None
        if message:
            return message
        if run_has_ended and time.monotonic() >= self._started_by:
            self._release()
            return NoMessage.NO_MORE
        return NoMessage.NOT_YET

    def _take_trial(self, mailbox: Mailbox) -> None:
        waiting = mailbox.unanswered(self._player)
        self.check_player()
        for message in waiting:
            lock = FileLock(self._folder / _LOCK_FOLDER / str(message.trial), thread_local=False)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                continue
            if has_ended(self._folder, message.trial):  # Its holder has only just let it go.
                lock.release()
                continue
            self.trial, self._lock = message.trial, lock
            self._started_by = 0.0
            if self._trials_left:
                self._trials_left -= 1
            return

    def _release(self) -> None:
        if self._lock:
            self._lock.release()
        self.trial, self._lock = None, None
