import click

from freshgraph.cli.base import help_from, with_workspace
from freshgraph.operations.base import Result
from freshgraph.operations.core import check
from freshgraph.workspace import Workspace


@help_from(check)
@click.command("check")
@click.option("--rev", default="HEAD", metavar="R", show_default=True)
@with_workspace
def command(ws: Workspace, rev: str) -> Result:
    """Exit 1 unless graph.json is the graph of a revision.

    \b
    Example:
      freshgraph check --rev origin/main
    """
    return check(ws, rev)
