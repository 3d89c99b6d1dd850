"""`ogive agents`: list the command-line agents, and install one."""

from collections.abc import Mapping
from typing import Annotated

import typer

from ogive.cli import options
from ogive.cli.output import JsonFlag, print_json, tell
from ogive.core.errors import UsageError
from ogive.core.moves import Json
from ogive.core.text import counted

agents = typer.Typer(no_args_is_help=True, help="List and install the agents that agent/NAME can name.")


@agents.command("list")
def list_presets(json: JsonFlag = False) -> None:
    """Show the presets, the protocols that each speaks, and whether it is installed."""
    from ogive.players.agent.definition import load_definition
    from ogive.players.agent.installation import Installation
    from ogive.players.agent.presets import AGENTS

    listed: list[Json] = []
    for name in AGENTS:
        definition = load_definition(name, {})
        found = Installation.find(definition)
        entry = {"name": name, "version": definition.version, "protocols": definition.protocols}
        listed.append({**entry, "installed": bool(found), "packages": found.packages if found else []})
    if json:
        print_json(listed)
        return
    for each in listed:
        installed = "installed" if each["installed"] else "not installed"
        print(f"{each['name']:<16}{each['version']:<10}{installed:<15}{', '.join(each['protocols'])}")


@agents.command()
def install(
    name: Annotated[
        str,
        typer.Argument(metavar="NAME", help="A preset; or a study.toml, for all the agents that play in it."),
    ],
    sandbox: options.Sandbox = None,
    json: JsonFlag = False,
) -> None:
    """Download an agent from PyPI or npm into your cache. None of its code runs outside a sandbox."""
    import asyncio

    from ogive.players.agent import installation
    from ogive.players.agent.definition import load_definition

    names, tables = _agents_named(name)
    listed: list[Json] = []
    for each, definition in {each: load_definition(each, tables) for each in names}.items():
        if definition.packages:
            done = asyncio.run(installation.install(definition, sandbox, tell))
            tell(f"agent/{each} is installed: {counted(len(done.packages), 'package')} in {done.folder}")
            listed.append({"name": each, "packages": done.packages})
        else:
            tell(f"agent/{each} has no packages to install.")
            listed.append({"name": each, "packages": []})
    if json:
        print_json(listed)


def _agents_named(name: str) -> tuple[list[str], Mapping[str, Json]]:
    """The agents that the argument stands for, and the definitions that come with it."""
    if not name.lower().endswith(".toml"):
        return [name.removeprefix("agent/")], {}

    from ogive.engine.study_spec import make_spec

    spec = make_spec([name], [], {})
    names = [player.name.removeprefix("agent/") for player in spec.players if player.is_agent]
    if not names:
        raise UsageError(f'No player in {name} is an agent. List one, as in players = ["agent/NAME"].')
    return names, spec.study.agents
