import sys

import click

from freshgraph.cli.base import wants_json, with_workspace
from freshgraph.hooks import graphify_hooks
from freshgraph.operations.base import Result
from freshgraph.operations.setup import init
from freshgraph.workspace import Workspace

_OFFER = "Graphify's own hooks also write graph.json, and let it drift. Remove them?"


@click.command("init")
@click.option("--no-hooks", is_flag=True, help="Only build the graph.")
@click.option("--remove-graphify-hooks", is_flag=True, help="Remove Graphify's hooks unasked.")
@click.option(
    "--hook-files/--no-hook-files",
    default=None,
    help="Also write hook files, for a git older than 2.54 that works here.",
)
@click.option(
    "--edit-shared-hooks",
    is_flag=True,
    help="For such a git, also add a line to hooks that are committed or global.",
)
@with_workspace
def command(
    ws: Workspace,
    no_hooks: bool,
    remove_graphify_hooks: bool,
    hook_files: bool | None,
    edit_shared_hooks: bool,
) -> Result:
    """Build the first graph, and install the git hooks that keep it current.

    Your own hooks keep running. Run it again to fix the hooks.

    \b
    Example:
      freshgraph init
    """
    may_ask = sys.stdin.isatty() and sys.stderr.isatty() and not wants_json() and not no_hooks
    if may_ask and not remove_graphify_hooks and graphify_hooks.find(ws.repo):
        remove_graphify_hooks = click.confirm(_OFFER, default=True, err=True)
    return init(ws, not no_hooks, remove_graphify_hooks, hook_files, edit_shared_hooks)
