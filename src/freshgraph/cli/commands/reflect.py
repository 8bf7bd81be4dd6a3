import click

from freshgraph.cli.base import with_workspace
from freshgraph.operations.base import Result
from freshgraph.operations.graphify import reflect
from freshgraph.workspace import Workspace


@click.command("reflect")
@with_workspace
def command(ws: Workspace) -> Result:
    """Sum up saved query results as lessons.

    \b
    Example:
      freshgraph query "where are cookies signed" --save useful
      freshgraph reflect
    """
    return reflect(ws)
