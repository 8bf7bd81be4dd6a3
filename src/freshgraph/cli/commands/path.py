import click

from freshgraph.cli.base import help_from, with_workspace
from freshgraph.cli.commands._reading import rev_option, wait_option
from freshgraph.operations.base import Result
from freshgraph.operations.query import path
from freshgraph.workspace import Workspace


@help_from(path)
@click.command("path")
@click.argument("source", metavar="A")
@click.argument("target", metavar="B")
@click.option("--undirected", is_flag=True)
@rev_option
@wait_option
@with_workspace
def command(
    ws: Workspace, source: str, target: str, undirected: bool, rev: str | None, wait: bool
) -> Result:
    """Show the shortest chain from one symbol or file to another.

    \b
    Example:
      freshgraph path login Session.save
    """
    return path(ws, source, target, undirected, rev, wait)
