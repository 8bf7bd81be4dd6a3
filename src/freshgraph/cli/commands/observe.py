import click

from freshgraph.cli.base import with_workspace
from freshgraph.operations.base import Result
from freshgraph.operations.impact import observe
from freshgraph.workspace import Workspace


@click.command("observe")
@click.argument("file")
@with_workspace
def command(ws: Workspace, file: str) -> Result:
    """Record which tests ran which functions, from a coverage.py file with test contexts.

    \b
    Example:
      COVERAGE_CORE=ctrace pytest --cov --cov-context=test
      freshgraph observe .coverage
    """
    return observe(ws, file)
