import click

from freshgraph.cli.base import help_from, with_workspace
from freshgraph.operations.base import Result
from freshgraph.operations.core import sync
from freshgraph.workspace import Workspace


@help_from(sync)
@click.command("sync")
@click.option("--rev", metavar="R")
@click.option("--staged", is_flag=True)
@click.option("--background", is_flag=True)
@click.option("--semantic", is_flag=True, help="First let a model read documents. This can cost.")
@click.option("--backend", metavar="NAME", help="Graphify's model backend, for --semantic.")
@with_workspace
def command(
    ws: Workspace,
    rev: str | None,
    staged: bool,
    background: bool,
    semantic: bool,
    backend: str | None,
) -> Result:
    """Build the graph of the working tree and publish it.

    \b
    Example:
      freshgraph sync --rev HEAD
    """
    if backend and not semantic:
        raise click.UsageError("--backend goes with --semantic.")
    if not semantic:
        return sync(ws, rev, staged, background)
    if rev or staged or background:
        raise click.UsageError("--semantic reads the working tree, in the foreground.")
    from freshgraph.operations.graphify import sync_semantic

    return sync_semantic(ws, backend)
