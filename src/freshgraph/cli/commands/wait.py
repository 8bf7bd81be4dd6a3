import click

from freshgraph.cli.base import help_from, with_workspace
from freshgraph.operations.base import Result
from freshgraph.operations.core import wait
from freshgraph.workspace import Workspace


@help_from(wait)
@click.command("wait")
@click.option("--timeout", type=click.FloatRange(0), metavar="S")
@with_workspace
def command(ws: Workspace, timeout: float | None) -> Result:
    """Return when no refresh is pending; exit 1 if the last one failed.

    \b
    Example:
      git commit -m "Fix login" && freshgraph wait --timeout 60
    """
    return wait(ws, timeout)
