import sys

import click

from freshgraph.cli.base import directory_option, help_from, with_workspace
from freshgraph.operations import hints
from freshgraph.operations.base import Result
from freshgraph.text import one_line
from freshgraph.workspace import Workspace


@click.group("hints")
@directory_option
def command() -> None:
    """Write and check the Markdown hint files for coding agents.

    \b
    Example:
      freshgraph hints init
      freshgraph hints context "session cookies"
    """


def _confirm(question: str) -> bool:
    return sys.stdin.isatty() and click.confirm(one_line(question), err=True)


@help_from(hints.hints_init)
@command.command("init")
@click.argument("path", required=False)
@click.option("--track", is_flag=True)
@click.option("--agents-md", is_flag=True)
@click.option("--describe", is_flag=True, help="Send each file to a model. This can cost.")
@click.option("--base-url", metavar="URL", help="An OpenAI-compatible endpoint, for --describe.")
@click.option("--model", metavar="NAME", help="The model, for --describe.")
@with_workspace
def init(
    ws: Workspace,
    path: str | None,
    track: bool,
    agents_md: bool,
    describe: bool,
    base_url: str | None,
    model: str | None,
) -> Result:
    """Write the hints, and keep them current from now on.

    \b
    Example:
      freshgraph hints init src --agents-md
    """
    if not describe:
        if base_url or model:
            raise click.UsageError("--base-url and --model go with --describe.")
        return hints.hints_init(ws, path, track, agents_md)
    return hints.init_described(
        ws, path, track=track, agents_md=agents_md, base_url=base_url, model=model, confirm=_confirm
    )


@command.command("reinit")
@click.argument("path", required=False)
@with_workspace
def reinit(ws: Workspace, path: str | None) -> Result:
    """Make all hints anew, or those of one folder.

    \b
    Example:
      freshgraph hints reinit src/app
    """
    return hints.hints_reinit(ws, path)


@command.command("patch")
@click.argument("file")
@with_workspace
def patch(ws: Workspace, file: str) -> Result:
    """Update the hints after an edit.

    \b
    Example:
      freshgraph hints patch src/app/session.py
    """
    return hints.hints_patch(ws, file)


@help_from(hints.hints_validate)
@command.command("validate")
@click.option("--fix", is_flag=True)
@with_workspace
def validate(ws: Workspace, fix: bool) -> Result:
    """Exit 1 unless every hint is current.

    \b
    Example:
      freshgraph hints validate --fix
    """
    return hints.hints_validate(ws, fix)


@help_from(hints.hints_context)
@command.command("context")
@click.argument("query", nargs=-1, required=True)
@click.option("--budget", type=click.IntRange(1), default=1000, show_default=True)
@with_workspace
def context(ws: Workspace, query: tuple[str, ...], budget: int) -> Result:
    """Print the files and hints that bear on a task.

    \b
    Example:
      freshgraph hints context "session cookies"
    """
    return hints.hints_context(ws, " ".join(query), budget)


@command.command("remove")
@with_workspace
def remove(ws: Workspace) -> Result:
    """Delete the local hints and stop writing them.

    \b
    Example:
      freshgraph hints remove
    """
    return hints.hints_remove(ws)
