import json
import os
import sys
import tempfile
from pathlib import Path

import click

from freshgraph.cli.base import directory, show, wants_json, with_options
from freshgraph.cli.progress import progress
from freshgraph.github.outputs import MOST_SHARDS


def _names(ctx: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    """An action's input is one string, so a list may be split by commas, spaces or lines."""
    from freshgraph.github.ci import CHECKS
    from freshgraph.report.gates import GATES

    known = click.Choice(GATES if option.name == "gates" else CHECKS)
    names = " ".join(values).replace(",", " ").split()
    return [known.convert(name, option, ctx) for name in dict.fromkeys(names)]


def _checked_name(ctx: click.Context, option: click.Parameter, name: str) -> str:
    from freshgraph.github.install import NAME, NAME_RULE

    if not NAME.fullmatch(name):
        raise click.BadParameter(f"it takes {NAME_RULE}.")
    return name


@click.command("ci")
@click.option(
    "--fail-on",
    "gates",
    metavar="KINDS",
    multiple=True,
    callback=_names,
    help="Exit 1 on a finding: broken, suspect, public-api, cycle.",
)
@click.option(
    "--check",
    "checks",
    metavar="KINDS",
    multiple=True,
    callback=_names,
    help="Exit 1 if tracked files are stale: graph, hints.",
)
@click.option("--comment", type=bool, default=True, show_default=True, help="Keep a comment.")
@click.option(
    "--shards",
    type=click.IntRange(1, MOST_SHARDS),
    metavar="N",
    default=1,
    help="Deal the selected tests to at most N jobs.",
)
@click.option("--share", type=bool, default=False, help="Push the default branch's snapshot.")
@click.option(
    "--name",
    metavar="NAME",
    default="",
    callback=_checked_name,
    help="Keep a comment apart from those of other names.",
)
@click.option(
    "--reports",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder of the report files.  [default: $RUNNER_TEMP/freshgraph-report]",
)
@with_options
def command(
    gates: list[str],
    checks: list[str],
    comment: bool,
    shards: int,
    share: bool,
    name: str,
    reports: Path | None,
) -> None:
    """Report on the event of a GitHub Actions job.

    \b
    Example:
      freshgraph ci --fail-on broken --shards 4
    """
    from freshgraph.github.ci import Choices
    from freshgraph.github.entry import start

    folder = (directory() / reports).absolute() if reports else _default_folder()
    choices = Choices(folder, gates, checks, comment, shards, share, name)
    with progress() as report:
        result = start(directory(), choices, sys.stderr if wants_json() else sys.stdout, report)
    if wants_json():  # the runner would obey `##[` even inside a JSON string
        click.echo(json.dumps(result.json()).replace("##[", "#\\u0023["))
    else:
        show(result)
    sys.exit(result.exit_code)


def _default_folder() -> Path:
    home = os.environ.get("RUNNER_TEMP") or tempfile.mkdtemp(prefix="freshgraph-")
    return Path(home, "freshgraph-report")
