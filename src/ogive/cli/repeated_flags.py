"""Refuses a flag that is given twice with different values, where the parser would keep the last."""

from copy import copy
from typing import Any

import typer
from typer.core import TyperCommand, TyperOption

from ogive.core.errors import UsageError


def refuse_repeated_flags(app: typer.Typer) -> None:
    """Applies to every command of the program, and of its groups."""
    for command in app.registered_commands:
        command.cls = _Command
    for group in app.registered_groups:
        if group.typer_instance:
            refuse_repeated_flags(group.typer_instance)


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:  # As it is for shell completion.
            self._check_repeats(ctx, args)
        return super().parse_args(ctx, args)

    def _check_repeats(self, ctx: Any, args: list[str]) -> None:
        """Parse once with every flag repeatable, which shows all the values that each was given."""
        single = [each for each in self.params if isinstance(each, TyperOption) and not each.multiple]
        parser = self.make_parser(ctx)
        for option in single:
            repeatable = copy(option)
            repeatable.multiple = True
            repeatable.add_to_parser(parser, ctx)
        given, _, _ = parser.parse_args(list(args))
        for option in single:
            if len(set(given.get(str(option.name), ()))) > 1:
                flag = " or ".join([max(option.opts, key=len), *option.secondary_opts])
                raise UsageError(f"{flag} is given twice, with different values. {self._cure()}")

    def _cure(self) -> str:
        if self.name == "run":
            return "Give it once. To measure both, run once with each, or list two players in a study file."
        return "Give it once."
