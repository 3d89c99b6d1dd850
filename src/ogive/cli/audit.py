"""`ogive audit`: run a grader's controls."""

from typing import TYPE_CHECKING, Annotated

import typer

from ogive.cli import options
from ogive.cli.output import JsonFlag, Status, print_json, tell
from ogive.core.text import counted, printable

if TYPE_CHECKING:
    from ogive.engine.audit import Subject
    from ogive.engine.prompt_variety import Variety

_LEVELS = 10
_SANDBOXED_LEVELS = 3
_MAX_SHOWN = 100  # Of more subjects, only those that fail are printed.


def audit(
    family: options.FamilySpec,
    level: options.Level = None,
    count: Annotated[
        int | None,
        typer.Option(
            "-n",
            "--count",
            metavar="N",
            min=1,
            max=10**6,
            help="How many cases. By default a few across the dial.",
        ),
    ] = None,
    repeats: Annotated[
        int,
        typer.Option(
            metavar="K", min=1, max=10**4, help="Play each control at least this often, to find flaky checks."
        ),
    ] = 1,
    seed: Annotated[
        str,
        typer.Option(metavar="S", callback=options.given_seed, help="The secret that cases are drawn from."),
    ] = "audit",
    sandbox: options.Sandbox = None,
    json: JsonFlag = False,
) -> None:
    """Check that a family's grader passes the plays that it must pass, and fails those that it must fail."""
    import asyncio

    subjects, variety = asyncio.run(_audit(family, level, count, repeats, seed, sandbox))
    ok = variety.ok and all(subject.ok for subject in subjects)
    if json:
        listed = [{**vars(subject), "ok": subject.ok} for subject in subjects]
        print_json({"ok": ok, "subjects": listed, "prompts": variety})
    else:
        shown = subjects if len(subjects) <= _MAX_SHOWN else [each for each in subjects if not each.ok]
        for subject in shown:
            print(printable("\n".join(_lines(subject))))
        print("\n".join([*_variety_lines(variety), _conclusion(subjects, variety)]))
    raise typer.Exit(Status.DONE if ok else Status.CHECK_FAILED)


async def _audit(
    spec: str, level: float | None, count: int | None, repeats: int, seed: str, sandbox: str | None
) -> tuple[list["Subject"], "Variety"]:
    from ogive.core.family import Host
    from ogive.engine.audit import audit, catalogue_subjects
    from ogive.engine.case_sampling import draws
    from ogive.engine.prompt_variety import prompt_variety
    from ogive.families.registry import load_family

    family, host = load_family(spec), Host(sandbox)
    if family.design.sandboxed:
        tell("Playing each control in a sandbox. This can take minutes.")
    if not family.knows_solutions:
        tell("ogive cannot write a right reply for this grader, so it tries only replies that must fail.")
    await family.prepare(host)
    levels: tuple[float, ...] | None = None if level is None else (level,)
    if levels is None and family.catalogue() is None:
        levels = family.dial.spread(count or (_SANDBOXED_LEVELS if family.design.sandboxed else _LEVELS))
    subjects = []
    async for subject in audit(family, host, draws(family, seed, levels, count), repeats):
        subjects.append(subject)
        if family.design.sandboxed:
            tell(f"{subject.name}: {'ok' if subject.ok else 'FAILED'}")
    subjects += catalogue_subjects(family)
    across_dial = family.dial.spread(_SANDBOXED_LEVELS if family.design.sandboxed else _LEVELS)
    return subjects, prompt_variety(family, seed, across_dial if level is None else [level])


def _variety_lines(variety: "Variety") -> list[str]:
    lines = [
        f"level {each.level:g}: {counted(each.distinct, 'distinct prompt')} in {counted(each.drawn, 'case')}"
        for each in variety.levels
        if each.distinct < each.drawn
    ]
    if lines:
        lines.append("Cases with the same prompt count as one item, however often they are played.")
    if not variety.ok:
        lines.append(
            f"FAILED: few distinct prompts, only {variety.distinct:,} in {counted(variety.drawn, 'case')} "
            "across the dial. Make more of each prompt depend on `random`."
        )
    return lines


def _conclusion(subjects: list["Subject"], variety: "Variety") -> str:
    failed = sum(not subject.ok for subject in subjects)
    if failed:
        finding = f"{failed:,} failed"
    else:
        finding = "all sound" if variety.ok else "the grader is sound, but the prompts are too few"
    return f"{counted(len(subjects), 'subject')} audited: {finding}."


def _lines(subject: "Subject") -> list[str]:
    lines = [f"{subject.name}: {'ok' if subject.ok else 'FAILED'}"]
    for control in subject.controls:
        if control.got == control.expected:
            lines.append(f"  {control.name}: {control.got}")
        else:
            lines.append(
                f"  {control.name}: expected {control.expected}, GOT {control.got}. {control.detail}"
            )
    if not subject.tested:
        lines.append("  It needs a control that must pass and a control that must fail.")
    return lines + [f"  {objection}" for objection in subject.objections]
