import click

from freshgraph.cli.base import with_workspace
from freshgraph.operations.base import Result
from freshgraph.operations.setup import uninstall
from freshgraph.workspace import Workspace


@click.command("uninstall")
@with_workspace
def command(ws: Workspace) -> Result:
    """Remove the hooks, the store and the published graph.

    Your own hooks are put back as they were. The semantic layer stays.

    \b
    Example:
      freshgraph uninstall
    """
    return uninstall(ws)
