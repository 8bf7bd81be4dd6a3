"""Asking GitNexus, with its in-band errors turned into real ones."""

import atexit
import json
import threading
from pathlib import Path
from typing import Any

from freshgraph.companions import gitnexus_index, locate
from freshgraph.companions.session import Session
from freshgraph.errors import Ambiguous, FreshgraphError, NoMatch
from freshgraph.graph import Json
from freshgraph.workspace import Workspace

_SECONDS = 120
_sessions: dict[tuple[Path, Path], Session] = {}
_guard = threading.Lock()


def ask(ws: Workspace, tool: str, **arguments: object) -> Any:
    """Call a tool. One that takes `repo` gets the nearest index when that is None."""
    session = _session(ws)
    if arguments.get("repo", "") is None:
        if (index := gitnexus_index.find(ws)) is None:
            raise FreshgraphError("GitNexus has no index here.", "Run `freshgraph gitnexus index`.")
        arguments["repo"] = str(index.folder)
    given = {name: value for name, value in arguments.items() if value is not None}
    return _answer(session.call(tool, given, _SECONDS))


@atexit.register
def close_sessions() -> None:
    while _sessions:
        _sessions.popitem()[1].close()


def _session(ws: Workspace) -> Session:
    program = locate.gitnexus()
    with _guard:
        if (program, ws.root) not in _sessions:
            env = gitnexus_index.environment(program, None)
            _sessions[program, ws.root] = Session([program, "mcp"], ws.root, env)
        return _sessions[program, ws.root]


def _answer(reply: Json) -> Any:
    try:
        result = reply.get("result") or {"isError": True, "content": []}
        text = "".join(part.get("text", "") for part in result["content"])
        if result.get("isError"):
            raise _failure(text.removeprefix("Error: ") or reply["error"]["message"])
        # The JSON is followed by `---` and advice that names tools which we do not offer.
        answer = json.JSONDecoder().raw_decode(text.lstrip())[0]
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise FreshgraphError(
            "GitNexus gave a reply that is not its usual JSON.", "Use GitNexus 1.6 or newer."
        ) from error
    if isinstance(answer, dict) and answer.get("error"):
        raise _failure(str(answer["error"]))
    if isinstance(answer, dict) and answer.get("status") == "ambiguous":
        names = [str(each.get("uid")) for each in answer.get("candidates", ())]
        raise Ambiguous("GitNexus knows several symbols of that name.", "Give a file:", names)
    return answer


def _failure(message: str) -> FreshgraphError:
    if "not found" in message:
        mend = "Check the name, or refresh the index with `freshgraph gitnexus index`."
        return NoMatch(f"GitNexus: {message.rstrip('.')}.", mend)
    return FreshgraphError(f"GitNexus: {message}")
