import json
import sys

import click

from freshgraph.cli import json_input
from freshgraph.cli.base import directory, help_from, log_bug, with_options
from freshgraph.errors import FreshgraphError, explained
from freshgraph.operations.base import Result
from freshgraph.operations.edits import check_edit, start_turn
from freshgraph.text import printable
from freshgraph.workspace import Workspace

# Claude Code and Codex send the first, Claude Code the second, and Gemini CLI the third.
_AFTER_A_TOOL = ("PostToolUse", "PostToolUseFailure", "AfterTool")


@help_from(check_edit)
@click.command("check-edit")
@click.option("--all", is_flag=True)
@click.option("--session", default="", metavar="NAME")
@click.option("--hook", is_flag=True, help="Read an agent's hook event, and answer in its format.")
@with_options
def command(all: bool, session: str, hook: bool) -> Result | None:
    """Say what the edits since the last check broke; exit 1 on a certain break.

    \b
    Example:
      freshgraph check-edit
    """
    if not hook:
        with Workspace.open(directory()) as ws:
            return check_edit(ws, all, session)
    try:
        click.echo(json.dumps(_answer(json_input.parse(json_input.read()), all)))
    except Exception as fault:  # noqa: BLE001
        # Agents take our usual exit code 2 as an order to discard the prompt or the tool's result.
        error = explained(fault, log_bug)
        click.echo(f"freshgraph: an edit was not checked. {printable(str(error))}", err=True)
        sys.exit(1)
    return None


def _answer(event: object, all: bool) -> dict[str, object]:
    if not isinstance(event, dict) or "hook_event_name" not in event:
        raise FreshgraphError("The input is not a hook event.", "Leave out --hook.")
    name, session = event["hook_event_name"], str(event.get("session_id", ""))
    try:
        ws = Workspace.open(directory() / str(event.get("cwd") or "."))
    except FreshgraphError:  # a hook in the user's own settings also runs outside repositories
        return {}
    with ws:
        if name not in _AFTER_A_TOOL:
            start_turn(ws, session)
            return {}
        note = check_edit(ws, all, session).note
    if not note:
        return {}
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": printable(note)}}
