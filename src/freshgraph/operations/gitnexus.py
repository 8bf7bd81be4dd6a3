"""The GitNexus companion."""

import json
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from freshgraph.companions import gitnexus_index as indexes
from freshgraph.companions import locate
from freshgraph.companions.gitnexus_tools import ask
from freshgraph.errors import FreshgraphError
from freshgraph.operations.base import Result, operation
from freshgraph.workspace import Workspace

_Repo = Annotated[str | None, "An indexed repository; default: this one"]
_File = Annotated[str | None, "The file, when several symbols share the name"]
_MOST_RESULTS = 50


@dataclass(frozen=True)
class Companions(Result):
    gitnexus: str | None
    agy: str | None

    def text(self) -> str:
        return f"gitnexus: {self.gitnexus or 'not found'}\nagy: {self.agy or 'not found'}"


@operation(mcp=False)
def companions(ws: Workspace) -> Companions:
    """Tell where the optional outside programs are."""
    found = map(locate.optional, (locate.gitnexus, locate.agy))
    return Companions(*(str(path) if path else None for path in found))


@dataclass(frozen=True)
class GitNexusStatus(Result):
    program: str
    index: str | None
    commit: str | None
    status: str  # GitNexus's own word: up-to-date, stale, not-indexed
    following: bool  # our worker refreshes it
    error: str | None  # of the last such refresh

    def text(self) -> str:
        lines = [f"GitNexus index: {self.status}" + (f" ({self.index})" if self.index else "")]
        if self.status != "up-to-date":
            lines.append("Run `freshgraph gitnexus index`.")
        if self.following:
            lines.append("It is refreshed in the background after freshgraph's own graph.")
        if self.error:
            lines.append(f"The last such refresh failed: {self.error}")
        return "\n".join(lines)


@operation(mcp=False)
def gitnexus_status(ws: Workspace) -> GitNexusStatus:
    """Tell whether the GitNexus index is current."""
    return _status(ws, indexes.find(ws))


def _status(ws: Workspace, index: indexes.Index | None) -> GitNexusStatus:
    program, choice = locate.gitnexus(), indexes.following(ws)
    return GitNexusStatus(
        program=str(program),
        index=str(index.storage) if index else None,
        commit=index.commit if index else None,
        status=indexes.verdict(program, index) if index else "not-indexed",
        following=bool(choice.program),
        error=choice.error or None,
    )


@operation(writes=True, mcp=False)
def gitnexus_index(
    ws: Workspace,
    path: Annotated[str | None, "The folder to index; default: the repository"] = None,
    follow: Annotated[bool | None, "Refresh it after each of our background refreshes"] = None,
) -> GitNexusStatus:
    """Build or update the GitNexus index."""
    if follow is False:  # first, so that it works when GitNexus does not
        indexes.set_following(ws, indexes.Following())
    program, old = locate.gitnexus(), indexes.find(ws)
    folder = ws.root / ws.relative(path) if path else old.folder if old else ws.root
    if not folder.is_dir():
        raise FreshgraphError(f"{path} is not a folder.", "Name one inside the repository.")
    indexes.build(ws, program, folder)
    if follow or indexes.following(ws).program:
        indexes.set_following(ws, indexes.Following(str(program), ws.relative(folder)))
    return _status(ws, indexes.find(ws, folder))


@dataclass(frozen=True)
class GitNexusAnswer(Result):
    answer: Any  # GitNexus's own JSON

    def text(self) -> str:
        return json.dumps(self.answer, indent=1, ensure_ascii=False)


@operation(mcp=False)
def gitnexus_query(
    ws: Workspace,
    query: Annotated[str, "A concept, in plain words"],
    repo: _Repo = None,
    limit: Annotated[int, "1 to 50"] = 10,
) -> GitNexusAnswer:
    """Search GitNexus for execution flows."""
    if not 1 <= limit <= _MOST_RESULTS:
        raise FreshgraphError(f"The limit is {limit}.", f"Give one from 1 to {_MOST_RESULTS}.")
    return GitNexusAnswer(ask(ws, "query", search_query=query, limit=limit, repo=repo))


@operation(mcp=False)
def gitnexus_context(
    ws: Workspace, name: Annotated[str, "A symbol"], file: _File = None, repo: _Repo = None
) -> GitNexusAnswer:
    """Show a symbol's callers, callees and flows from GitNexus."""
    return GitNexusAnswer(ask(ws, "context", name=name, file_path=file, repo=repo))


@operation(mcp=False)
def gitnexus_impact(
    ws: Workspace,
    target: Annotated[str, "A symbol"],
    direction: Annotated[Literal["upstream", "downstream"], "upstream: its users"] = "upstream",
    depth: Annotated[int, "How many steps"] = 3,
    include_tests: Annotated[bool, "Show tests too"] = False,
    file: _File = None,
    repo: _Repo = None,
) -> GitNexusAnswer:
    """Show what GitNexus thinks a change to a symbol reaches."""
    options = {"maxDepth": depth, "includeTests": include_tests, "file_path": file, "repo": repo}
    return GitNexusAnswer(ask(ws, "impact", target=target, direction=direction, **options))


@operation(mcp=False)
def gitnexus_cypher(
    ws: Workspace,
    statement: Annotated[str, "A Cypher query"],
    params: Annotated[dict[str, Any] | None, "Values for its $names"] = None,
    repo: _Repo = None,
) -> GitNexusAnswer:
    """Run a Cypher query on the GitNexus index."""
    return GitNexusAnswer(ask(ws, "cypher", statement=statement, params=params, repo=repo))


@operation(mcp=False)
def gitnexus_detect_changes(
    ws: Workspace,
    base: Annotated[str | None, "A revision to compare with; default: uncommitted changes"] = None,
    staged: Annotated[bool, "Only staged changes"] = False,
    repo: _Repo = None,
) -> GitNexusAnswer:
    """Map a diff to GitNexus's symbols and flows."""
    scope = "compare" if base else "staged" if staged else "all"
    return GitNexusAnswer(ask(ws, "detect_changes", scope=scope, base_ref=base, repo=repo))


@operation(mcp=False)
def gitnexus_list_repos(ws: Workspace) -> GitNexusAnswer:
    """List the repositories that GitNexus has indexed."""
    return GitNexusAnswer(ask(ws, "list_repos"))
