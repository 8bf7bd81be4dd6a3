import click

from freshgraph.cli.base import with_workspace
from freshgraph.operations.base import Result
from freshgraph.operations.status import status
from freshgraph.workspace import Workspace


@click.command("status")
@with_workspace
def command(ws: Workspace) -> Result:
    """Compare the published graph with HEAD and the working tree.

    \b
    Example:
      freshgraph status --json
    """
    return status(ws)
