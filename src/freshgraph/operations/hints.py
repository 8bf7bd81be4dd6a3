"""The hint files: creating, patching, validating and searching them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from freshgraph import hints
from freshgraph.errors import FreshgraphError, NoMatch
from freshgraph.git.ignored import overruling_patterns
from freshgraph.hints import agents, config, describe, markers, update
from freshgraph.hints.context import Bundle, bundle
from freshgraph.hints.folder_facts import covered
from freshgraph.hints.validate import Problem
from freshgraph.operations.base import Result, operation, recovering
from freshgraph.paths import folder_of, within
from freshgraph.text import count, one_line, some
from freshgraph.workspace import Workspace

_Folder = Annotated[str | None, "A folder; default: the whole repository"]

_MOST_SHOWN = 30


@dataclass(frozen=True)
class Hinted(Result):
    mode: str  # local or tracked
    folders: int  # how many have hints
    written: list[str]
    removed: list[str]
    foreign: list[str]  # files of a hint's name that freshgraph did not write, left alone
    notes: tuple[str, ...] = ()

    def text(self) -> str:
        done = {"wrote": self.written, "removed": self.removed}
        changes = [f"{verb} {_files(paths)}" for verb, paths in done.items() if paths]
        lines = [f"Hints for {count(self.folders, 'folder')}: {'; '.join(changes) or 'no change'}."]
        if self.foreign:
            lines.append(f"Left alone, as freshgraph did not write them: {some(self.foreign)}.")
        return "\n".join([*lines, *self.notes])


def _files(paths: list[str]) -> str:
    return some(paths) if len(paths) <= 4 else count(len(paths), "file")


def _hinted(ws: Workspace, changes: update.Changes, *notes: str) -> Hinted:
    folders = len({folder_of(path) for path in changes.wanted})
    return Hinted(hints.mode(ws), folders, changes.written, changes.removed, changes.foreign, notes)


def _folder(ws: Workspace, path: str | None) -> str:
    folder = ws.relative(path) if path else ""
    if folder and not (ws.root / folder).is_dir():
        raise FreshgraphError(f"{one_line(folder)} is not a folder.", "Name one, or none for all.")
    if folder:
        paths = covered(ws, ws.worktree(), config.load(ws.root))
        if not any(within(found, folder) for found in paths):
            raise FreshgraphError(
                f"{one_line(folder)} holds no file that hints cover.",
                f"Check .gitignore, `scope` and `exclude`, and ignorePatterns in {config.FILE}.",
            )
    return folder


def _require_hints(ws: Workspace) -> None:
    if hints.mode(ws) == "off":
        raise FreshgraphError("This repository has no hints.", "Run `freshgraph hints init`.")


@operation(writes=True)
def hints_init(
    ws: Workspace,
    path: _Folder = None,
    track: Annotated[bool, "Let git see the files, so that they can be committed"] = False,
    agents_md: Annotated[bool, "Point to the hints from AGENTS.md"] = False,
) -> Hinted:
    """Write an index and a map for each folder, and keep them current from now on."""
    folder = _folder(ws, path)
    # First, since the root index lists that file.
    notes = [f"Added a block to {agents.FILE}."] if agents_md and agents.add(ws.root) else []
    changes = update.turn_on(ws, folder, track=track)
    if hints.mode(ws) == "tracked":
        how = "Commit them with the code"
    elif patterns := overruling_patterns(ws.repo, changes.wanted):
        how = (
            f"`git status` lists them, because a .gitignore has `{one_line(patterns[0])}`: "
            "add `.pi-map*.md` after that line. Each refresh updates them"
        )
    elif ws.state.published().key:
        how = "Git ignores them; each refresh updates them"
    else:
        how = "Git ignores them. Pi keeps them current, and so will git after `freshgraph init`"
    return _hinted(ws, changes, *notes, f"{how}. Start at {markers.INDEX}.")


@recovering
def init_described(
    ws: Workspace,
    path: str | None,
    *,
    track: bool,
    agents_md: bool,
    base_url: str | None,
    model: str | None,
    confirm: Callable[[str], bool],
) -> Hinted:
    """`hints init --describe`. It costs money, so it is in no table of tools."""
    from freshgraph.hints import endpoint  # httpx is slow to import

    describe.refuse_tracked(track or hints.mode(ws) == "tracked")
    chosen = endpoint.choose(config.load(ws.root), base_url, model, confirm)
    first = hints_init(ws, path, track, agents_md)
    outcome = describe.run(ws, _folder(ws, path), chosen)
    written = sorted({*first.written, *update.rewrite(ws).written})
    note = f"{one_line(chosen.model)} described {count(outcome.stored, 'file')}."
    if outcome.left:
        note += f" Left plain: {count(outcome.left, 'file')}, because {outcome.error}."
    return replace(first, written=written, notes=(note, *first.notes))


@operation(writes=True)
def hints_reinit(ws: Workspace, path: _Folder = None) -> Hinted:
    """Make the hints anew: all, or those of one folder and its ancestors."""
    folder = _folder(ws, path)
    chosen = update.chosen_folders(ws) if hints.mode(ws) != "off" else []
    if not chosen or (folder and not any(within(folder, top) for top in chosen)):
        return hints_init(ws, path)

    def near(hint: str) -> bool:
        return within(hint, folder) or within(folder, folder_of(hint))

    return _hinted(ws, update.rewrite(ws, may_write=near if folder else None))


@operation(writes=True)
def hints_patch(
    ws: Workspace, file: Annotated[str, "A file that was edited, added or deleted"]
) -> Hinted:
    """Update the hints after an edit: its folder's, its ancestors' and any whose facts changed."""
    path = ws.relative(file)
    _require_hints(ws)
    # Facts reach across folders, so all hints are compared and only the differing ones written.
    changes = update.rewrite(ws)
    if changes.written or changes.removed or (ws.root / path).exists():
        return _hinted(ws, changes)
    return _hinted(ws, changes, f"There is no file {one_line(path)}.")


@dataclass(frozen=True)
class Validated(Result):
    problems: list[Problem]
    fixed: list[Problem]

    @property
    def exit_code(self) -> int:
        return int(bool(self.problems))

    def text(self) -> str:
        lines = [f"Fixed {count(len(self.fixed), 'hint file')}."] if self.fixed else []
        shown = self.problems[:_MOST_SHOWN]
        lines += [one_line(f"{found.kind:<12}  {found.path}: {found.reason}") for found in shown]
        if len(self.problems) > len(shown):
            lines.append(f"and {len(self.problems) - len(shown):,} more")
        if not self.problems:
            lines.append("The hints are current.")
        elif any(found.mendable for found in self.problems):
            lines.append("Run `freshgraph hints validate --fix`.")
        return "\n".join(lines)


@operation(writes=True)
def hints_validate(ws: Workspace, fix: Annotated[bool, "Fix what is found"] = False) -> Validated:
    """Find hints that are stale, missing, orphaned, broken or inconsistent."""
    if hints.mode(ws) == "off":
        found = [Problem("missing", markers.INDEX, "this repository has no hints")]
    else:
        found = hints.check(ws)
    if not (fix and found):
        return Validated(found, [])
    left = [Problem.foreign(path) for path in sorted(hints_reinit(ws).foreign)]
    return Validated(left, [problem for problem in found if problem not in left])


@dataclass(frozen=True)
class Context(Bundle, Result):
    query: str


@operation()
def hints_context(
    ws: Workspace,
    query: Annotated[str, "What you are about to work on"],
    budget: Annotated[int, "About how many tokens to use"] = 1000,
) -> Context:
    """The files, symbols, dependents, tests and hint files that bear on a task, best first."""
    found = bundle(ws, query, budget)
    if not found.files:
        raise NoMatch(f"Nothing matches {query!r}.", "Try words that the code itself would use.")
    return Context(**vars(found), query=query)


@dataclass(frozen=True)
class Unhinted(Result):
    removed: list[str]

    def text(self) -> str:
        return f"Removed {_files(self.removed)}." if self.removed else "No local hints to remove."


@operation(writes=True, mcp=False)
def hints_remove(ws: Workspace) -> Unhinted:
    """Delete the local hints and stop writing them."""
    return Unhinted(hints.remove(ws))


@dataclass(frozen=True)
class Undescribed(Result):
    system: str
    files: list[dict[str, str]]  # path, blob and prompt
    remaining: int  # beyond these

    def text(self) -> str:
        return f"Files with no model-written purpose: {len(self.files) + self.remaining:,}."


@operation(mcp=False)
def hints_undescribed(
    ws: Workspace,
    path: _Folder = None,
    limit: Annotated[int, "How many files"] = 20,
    skip: Annotated[Sequence[str], "Blob ids to pass over"] = (),
) -> Undescribed:
    """List files that lack a model-written purpose, each with its prompt."""
    describe.refuse_tracked(hints.mode(ws) == "tracked")
    tree = ws.worktree()
    paths = describe.undescribed(ws, tree, _folder(ws, path), skip)
    batch = describe.questions(tree, paths[: max(limit, 0)])
    return Undescribed(describe.SYSTEM, [q._asdict() for q in batch], len(paths) - len(batch))


@dataclass(frozen=True)
class Described(Result):
    stored: int
    rejected: list[str]  # blob ids
    written: list[str]

    def text(self) -> str:
        return f"Stored {count(self.stored, 'purpose')}; rejected {len(self.rejected):,}."


@operation(writes=True, mcp=False)
def hints_describe(
    ws: Workspace,
    answers: Annotated[dict[str, str], "A model's reply for each blob id"],
    write: Annotated[bool, "Rewrite the hints; leave it to the last of several calls"] = True,
) -> Described:
    """Keep a model's answers to `hints_undescribed`, and put them into the hints."""
    tree = ws.worktree()
    rejected = describe.store(ws, tree, answers)
    written = hints.follow(ws, tree, write_tracked=False) if write else []
    return Described(len(answers) - len(rejected), rejected, written)
