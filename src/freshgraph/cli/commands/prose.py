from collections.abc import Callable
from typing import Any

import click

from freshgraph.cli.base import directory_option, with_workspace
from freshgraph.operations import prose
from freshgraph.operations.base import Result
from freshgraph.workspace import Workspace

_model = click.option("--model", metavar="SLUG", help="An exact name from `agy models`.")
_WRITING = (
    click.option("--source", "sources", multiple=True, metavar="FILE", help="Send this file too."),
    click.option("--affected", is_flag=True, help="Send the affected report too."),
    click.option("--base", metavar="R", help="That report's base."),
    click.option("--reader", metavar="TEXT", help="Who will read it; saves one run."),
    click.option("--profile", default="default", metavar="NAME", help="A writing profile."),
    _model,
    click.option(
        "--timeout",
        type=click.FloatRange(0, min_open=True),
        default=300,
        metavar="S",
        help="Seconds for each run.",
    ),
)


def _writing(handler: Callable[..., Result]) -> Callable[..., None]:
    callback = with_workspace(handler)
    for option in reversed(_WRITING):
        callback = option(callback)
    return callback


@click.group("prose")
@directory_option
def command() -> None:
    """Draft and edit prose with the Antigravity CLI (agy).

    \b
    Example:
      freshgraph prose draft --affected
    """


@command.command()
@click.argument("brief", default="")
@_writing
def draft(ws: Workspace, **options: Any) -> Result:
    """Write a new text. Only the files that you name are sent.

    \b
    Example:
      freshgraph prose draft "Release notes" --source CHANGES.md
    """
    return prose.prose_draft(ws, **options)


@command.command()
@click.argument("file")
@click.argument("instruction", default="")
@_writing
def edit(ws: Workspace, **options: Any) -> Result:
    """Print an edited version of FILE, which stays as it is.

    \b
    Example:
      freshgraph prose edit README.md "Make it shorter"
    """
    return prose.prose_edit(ws, **options)


@command.command()
@_model
@with_workspace
def doctor(ws: Workspace, model: str | None) -> Result:
    """Check agy's binary, version, flags and model. Starts no inference.

    \b
    Example:
      freshgraph prose doctor
    """
    return prose.prose_doctor(ws, model)


@command.command()
@click.argument("profile", default="default")
@click.option("--global", "everywhere", is_flag=True, help="For all your repositories.")
@with_workspace
def init(ws: Workspace, profile: str, everywhere: bool) -> Result:
    """Scaffold a writing profile. Nothing is overwritten.

    \b
    Example:
      freshgraph prose init blog --global
    """
    return prose.prose_init(ws, profile, everywhere)
