import click

from freshgraph.cli.base import help_from, with_workspace
from freshgraph.operations.base import Result
from freshgraph.operations.diagnose import diagnose
from freshgraph.workspace import Workspace


@help_from(diagnose)
@click.command("diagnose")
@click.option("--fix", is_flag=True)
@click.option("--deep", is_flag=True)
@with_workspace
def command(ws: Workspace, fix: bool, deep: bool) -> Result:
    """Check the graph, the hooks and the tools; exit 1 on a fault.

    \b
    Example:
      freshgraph diagnose --fix
    """
    return diagnose(ws, fix, deep)
