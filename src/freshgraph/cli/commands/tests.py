from typing import Any

import click

from freshgraph.cli.base import help_from, wants_json, with_workspace
from freshgraph.cli.change import change_options
from freshgraph.operations.base import Result
from freshgraph.operations.impact import tests
from freshgraph.text import one_line, printable
from freshgraph.workspace import Workspace


@help_from(tests)
@click.command("tests")
@change_options
@click.option("--likely", is_flag=True)
@click.option("--command", "runner", is_flag=True, help="Print commands that run the files.")
@with_workspace
def command(ws: Workspace, runner: bool, **change: Any) -> Result | None:
    """Print the test files that a change can reach, one a line, likeliest first.

    \b
    Examples:
      freshgraph tests | xargs -r pytest
      freshgraph tests --likely --command
    """
    found = tests(ws, **change)
    if wants_json():
        return found
    for remark in (*found.remarks(), *([] if found.tests else [found.text()])):
        click.echo(one_line(remark), err=True)
    if found.tests and (text := found.shell() if runner else found.text()):
        click.echo(printable(text))
    return None
