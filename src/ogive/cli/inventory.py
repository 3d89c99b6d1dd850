"""`ogive inventory`: load an estate into a NetBox, look inside one, and lint a file of questions."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ogive.cli.options import given_seed
from ogive.cli.output import JsonFlag, Status, print_json, tell
from ogive.core.errors import UsageError
from ogive.core.text import counted, printable

if TYPE_CHECKING:
    from ogive.families.inventory import Inventory

inventory = typer.Typer(no_args_is_help=True, help="Estates and question files for the inventory family.")

_Size = Annotated[int, typer.Option(metavar="N", help="Multiplies the estate's sites.")]
_Islands = Annotated[int, typer.Option(metavar="N", help="The estate's islands.")]
_Estate = Annotated[
    str | None,
    typer.Option(
        "--estate", "--seed", metavar="S", callback=given_seed, help="The estate's seed.  [default: 1]"
    ),
]
_Url = Annotated[
    str | None, typer.Option("--url", metavar="URL", help="Ask this NetBox, with the token in NETBOX_TOKEN.")
]


@inventory.callback()
def _before_any_command(context: typer.Context) -> None:
    from ogive.families.inventory.netbox.live import fatal_as_usage_error

    context.with_resource(fatal_as_usage_error())


@inventory.command()
def load(
    url: Annotated[
        str,
        typer.Option(
            "--url", metavar="URL", help="The NetBox to write to, with the token in NETBOX_WRITE_TOKEN."
        ),
    ],
    seed: _Estate = None,
    size: _Size = 1,
    islands: _Islands = 2,
    as_json: JsonFlag = False,
) -> None:
    """Create a generated estate in a NetBox, changing nothing that was there.

    It is the estate that `ogive run --seed` with the same seed asks about.
    """
    from ogive.families.inventory.estate.loader import Loader
    from ogive.families.inventory.netbox.live import WRITE_TOKEN, LiveNetBox

    netbox = LiveNetBox(url, WRITE_TOKEN)
    created = Loader(netbox, _family(seed, size, islands, None).source().world["history"], tell).load()
    if as_json:
        print_json({"url": netbox.url, "created": created})
    else:
        objects = counted(sum(created.values()), "object")
        print(f"Created {objects}. To ask about them: -f inventory:url={netbox.url}")


@inventory.command()
def query(
    object_type: Annotated[
        str, typer.Argument(metavar="TYPE", help="Such as dcim.device, or core.objectchange.")
    ],
    filters: Annotated[
        list[str] | None, typer.Argument(metavar="FILTER", help="Such as status=active.")
    ] = None,
    fields: Annotated[str, typer.Option(metavar="A,B", help="The fields to show, joined by commas.")] = "",
    limit: Annotated[int, typer.Option(metavar="N", help="The most rows to show, up to 100.")] = 100,
    offset: Annotated[int, typer.Option(metavar="N", help="The rows to skip.")] = 0,
    estate: _Estate = None,
    size: _Size = 1,
    islands: _Islands = 2,
    url: _Url = None,
    as_json: JsonFlag = False,
) -> None:
    """Print what a player's tool would fetch, untrimmed. It is JSON with or without --json."""
    from ogive.families.inventory.netbox.tools import list_call, use_tool

    wanted: dict[str, list[str]] = {}
    for name, equals, value in (pair.partition("=") for pair in filters or ()):
        if not equals:
            raise UsageError(f"Cannot read the filter {name!r}. Write it as name=value.")
        wanted.setdefault(name, []).append(value)
    call = list_call(object_type, wanted, fields.split(",") if fields else [], limit, offset)
    page = use_tool(_family(estate, size, islands, url).source().api, *call)
    if "error" in page:
        raise UsageError(f"{page['error']} {page.get('response', '')}".strip())
    print_json(page)


@inventory.command()
def lint(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="FILE", help="Your questions. With no file, the 90 generated ones are checked."
        ),
    ] = None,
    estate: _Estate = None,
    size: _Size = 1,
    islands: _Islands = 2,
    url: _Url = None,
    as_json: JsonFlag = False,
) -> None:
    """Check questions against the authoring rules, and against the data. Exit status 1 means errors."""
    from ogive.families.inventory.family import DEFAULT_ESTATE
    from ogive.families.inventory.lint import lint as lint_questions
    from ogive.families.inventory.questions import format_answer
    from ogive.families.inventory.strata import QUESTIONS_PER_TIER, Tier
    from ogive.families.inventory.user_questions.checking import check_file

    family = _family(estate, size, islands, url)
    if file:
        questions, problems = check_file(file, family.source().api)
    else:
        seed, tiers = family.estate_seed(estate or DEFAULT_ESTATE), list(Tier)[:3]
        source = family.source()
        questions = [source.question(seed, tier, i) for tier in tiers for i in range(QUESTIONS_PER_TIER)]
        problems = lint_questions(questions)
    errors = len([problem for problem in problems if problem.error])
    if as_json:
        answers = {question.name: format_answer(question.answer) for question in questions}
        print_json({"ok": not errors, "answers": answers, "problems": problems})
    else:
        for problem in problems:
            severity = "error" if problem.error else "warning"
            print(printable(f"{problem.question}: {severity} {problem.rule}: {problem.message}"))
        checked = {question.name for question in questions} | {problem.question for problem in problems}
        warnings = counted(len(problems) - errors, "warning")
        print(f"{counted(len(checked), 'question')}: {counted(errors, 'error')}, {warnings}.")
    raise typer.Exit(Status.CHECK_FAILED if errors else Status.DONE)


def _family(estate: str | None, size: int, islands: int, url: str | None) -> "Inventory":
    from ogive.core.settings import validated
    from ogive.families.inventory.family import Inventory, InventoryOptions

    options = {"estate": estate, "size": size, "islands": islands, "url": url}
    return Inventory(validated(InventoryOptions, options, "option"))
