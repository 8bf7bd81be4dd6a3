import click

from freshgraph.cli.base import with_workspace
from freshgraph.operations.base import Result
from freshgraph.operations.diagnose import diagnose
from freshgraph.workspace import Workspace


@click.command("diagnose")
@click.option("--fix", is_flag=True, help="Apply the mends that touch no tracked file.")
@click.option("--deep", is_flag=True, help="Also compare with a clean Graphify build.")
@with_workspace
def command(ws: Workspace, fix: bool, deep: bool) -> Result:
    """Check the graph, the hooks and the tools; exit 1 on a fault.

    \b
    Example:
      freshgraph diagnose --fix
    """
    return diagnose(ws, fix, deep)
