import click

from freshgraph.cli.base import help_from, with_workspace
from freshgraph.cli.commands._reading import rev_option, source_option, wait_option
from freshgraph.operations.base import Result
from freshgraph.operations.query import explain
from freshgraph.workspace import Workspace


@help_from(explain)
@click.command("explain")
@click.argument("target", metavar="X")
@click.option("--limit", default=20, show_default=True, metavar="N")
@source_option
@click.option("--budget", default=2000, show_default=True, metavar="N")
@rev_option
@wait_option
@with_workspace
def command(
    ws: Workspace, target: str, limit: int, rev: str | None, wait: bool, source: bool, budget: int
) -> Result:
    """Show a symbol or file, with its callers, callees and tests.

    X is a name, a path, path:LINE or path::Qualified.name.

    \b
    Example:
      freshgraph explain Session.save
    """
    return explain(ws, target, limit, rev, wait, source, budget)
