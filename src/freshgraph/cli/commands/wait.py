import click

from freshgraph.cli.base import with_workspace
from freshgraph.operations.base import Result
from freshgraph.operations.core import wait
from freshgraph.workspace import Workspace


@click.command("wait")
@click.option("--timeout", type=click.FloatRange(0), metavar="S", help="Give up after S seconds.")
@with_workspace
def command(ws: Workspace, timeout: float | None) -> Result:
    """Return when no refresh is pending; exit 1 if the last one failed.

    \b
    Example:
      git commit -m "Fix login" && freshgraph wait --timeout 60
    """
    return wait(ws, timeout)
