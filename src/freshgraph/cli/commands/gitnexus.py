from collections.abc import Callable
from typing import Any

import click

from freshgraph.cli.base import directory_option, with_workspace
from freshgraph.operations import gitnexus
from freshgraph.operations.base import Result
from freshgraph.workspace import Workspace

_repo = click.option("--repo", metavar="NAME", help="Another indexed repository.")
_file = click.option("--file", metavar="PATH", help="The file, when the name is ambiguous.")


@click.group("gitnexus")
@directory_option
def command() -> None:
    """Keep a GitNexus index fresh, and query it.

    \b
    Example:
      freshgraph gitnexus index --follow
    """


def _view(run: Callable[..., Result], example: str, *parameters: Callable[..., Any]) -> None:
    """Add the subcommand for an operation whose parameters it mirrors."""
    name = run.__name__.removeprefix("gitnexus_").replace("_", "-")

    def handler(ws: Workspace, **options: Any) -> Result:
        return run(ws, **options)

    callback = with_workspace(handler)
    for parameter in reversed(parameters):
        callback = parameter(callback)
    usage = f"freshgraph gitnexus {name} {example}".strip()
    command.command(name, help=f"{run.__doc__}\n\n\b\nExample:\n  {usage}")(callback)


_view(
    gitnexus.gitnexus_index,
    "--follow",
    click.argument("path", required=False),
    click.option("--follow/--no-follow", default=None, help="Refresh it after our own graph."),
)
_view(gitnexus.gitnexus_status, "--json")
_view(
    gitnexus.gitnexus_query,
    '"session cookie"',
    click.argument("query"),
    click.option("--limit", default=10, show_default=True, help="From 1 to 50."),
    _repo,
)
_view(gitnexus.gitnexus_context, "get_debug_flag", click.argument("name"), _file, _repo)
_view(
    gitnexus.gitnexus_impact,
    "get_debug_flag --depth 2",
    click.argument("target"),
    click.option("--direction", type=click.Choice(["upstream", "downstream"]), default="upstream"),
    click.option("--depth", type=click.IntRange(1), default=3, show_default=True),
    click.option("--include-tests", is_flag=True),
    _file,
    _repo,
)
_view(
    gitnexus.gitnexus_cypher,
    '"MATCH (n:Class) RETURN n.name LIMIT 5"',
    click.argument("statement"),
    _repo,
)
_view(
    gitnexus.gitnexus_detect_changes,
    "--base main",
    click.option("--base", metavar="R", help="Compare with a revision."),
    click.option("--staged", is_flag=True, help="Only staged changes."),
    _repo,
)
_view(gitnexus.gitnexus_list_repos, "")
