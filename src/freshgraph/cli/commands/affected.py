import os
import sys
from typing import Any

import click

from freshgraph.cli.base import help_from, wants_json, with_workspace
from freshgraph.cli.change import change_options
from freshgraph.errors import FreshgraphError
from freshgraph.impact.analysis import DEPTH
from freshgraph.impact.comparison import head_of
from freshgraph.operations.impact import affected
from freshgraph.report import FORMATS, render
from freshgraph.report.gates import GATES, judge
from freshgraph.workspace import Workspace


@help_from(affected)
@click.command("affected")
@change_options
@click.option("--depth", default=DEPTH, metavar="N", show_default=True)
@click.option("--format", "form", type=click.Choice(FORMATS), help="Default: text.")
@click.option("--all", "everything", is_flag=True, help="Show every row in text and Markdown.")
@click.option(
    "--fail-on", multiple=True, type=click.Choice(GATES), help="Exit 1 on such a finding."
)
@click.option("--waive", multiple=True, metavar="ID", help="Let one finding through the gates.")
@with_workspace
def command(
    ws: Workspace,
    form: str | None,
    everything: bool,
    fail_on: tuple[str, ...],
    waive: tuple[str, ...],
    **change: Any,
) -> None:
    """Report what a change breaks and affects, and which tests to run.

    With targets, answer "what if this changed?". A target is path, path:LINE,
    path::Qualified.name or a name.

    \b
    Examples:
      freshgraph affected                      # this branch, with uncommitted edits
      freshgraph affected --staged --fail-on broken
      freshgraph affected Session.save
    """
    if wants_json() and form not in (None, "json"):
        raise FreshgraphError(f"--json and --format {form} ask for two formats.", "Give one.")
    report = affected(ws, **change).report
    verdict = judge(report, fail_on, (*ws.settings.waive, *waive))
    color = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    form = "json" if wants_json() else form or "text"
    head = head_of(ws, change["head"], change["staged"]) if form == "sarif" else None
    click.echo(render(report, form, color=color, everything=everything, head=head), nl=False)
    if verdict.tripped:
        click.echo(verdict.text(), err=True)
        sys.exit(1)
