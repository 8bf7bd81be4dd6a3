"""What the agent is told before a prompt, given what it has been told already."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

from freshgraph import hints
from freshgraph.git.tree import Tree, differences
from freshgraph.index.name_cache import load_name_index
from freshgraph.pi import budget, graph_status
from freshgraph.pi.budget import INDEX, MAP
from freshgraph.pi.relevance import folders_in_prompt
from freshgraph.text import some
from freshgraph.workspace import Workspace

_NO_HINTS = (
    "This repository has no hint files. "
    "`freshgraph hints init` (or the project_map_init tool) creates them."
)
_POINTER = (
    f"This repository has hint files, a pair in each folder. Start at the root's {INDEX}: "
    f"it routes, {MAP} orients, and the source decides."
)
_HEADING = "Hint files of this repository follow. Other folders have pairs too, to read as needed."
_NO_CLAIMS = (
    f"Strict mode: the root hint pair ({INDEX} and {MAP}) is not in your context. Until it is, "
    "make no claim about this repository's architecture, and edit nothing, unless you write "
    "[PI_MAP_BYPASS: reason] with your own reason."
)


@dataclass
class Checkpoint:
    """What a note to the model adds to the extension's state. extension/state.ts reads it."""

    revision: str = ""
    hints: dict[str, str] = field(default_factory=dict)  # folder: digest of its pair
    told: list[str] = field(default_factory=list)  # notes that return after compaction
    said: list[str] = field(default_factory=list)  # notes for once in a session


class Briefing:
    def __init__(self, ws: Workspace, notes: Collection[str]) -> None:
        self.ws = ws
        self.notes = notes  # the names of those that were given before
        self.parts: list[str] = []
        self.checkpoint = Checkpoint()
        self.suggestions: list[str] = []  # the parts that the user should see too

    @cached_property
    def tree(self) -> Tree:
        return self.ws.worktree()

    def add_graph(self, exists: bool, known: str) -> None:
        if not exists:
            self._suggest("no-graph", graph_status.no_graph_note(self.ws))
        elif note := graph_status.revision_note(self.ws, revision := self.ws.key(self.tree), known):
            self.parts.append(note)
            self.checkpoint.revision = revision

    def add_hints(
        self, mode: str, given: Mapping[str, str], tokens: int, folders: Collection[str]
    ) -> None:
        """Add the pairs of the root and of `folders`, as far as the budget of `tokens` goes."""
        pairs = hints.pairs(self.ws)
        if not pairs:
            self._suggest("no-hints", _NO_HINTS)
        elif mode == "advisory":
            self._tell("pointer", _POINTER)
        else:
            self._add_changed(pairs, given)
            wanted = {"", *given, *folders}
            self._add_pairs([pair for pair in pairs if pair.folder in wanted], given, tokens)
        was_read = INDEX in self.notes and MAP in self.notes
        if mode == "strict" and not ("" in given or "" in self.checkpoint.hints or was_read):
            self._tell("no-claims", _NO_CLAIMS)

    def folders_in(self, prompt: str) -> set[str]:
        """Return the folders that a prompt is about."""
        tree = self.ws.scoped(self.tree)
        name_index = cache(lambda: load_name_index(self.ws, tree))

        def defining(name: str) -> list[str]:
            if not self.ws.state.published().key:
                return []  # before the first refresh, this would parse every file
            return name_index().defining(name)

        return folders_in_prompt(prompt, tree.files, defining)

    def _add_changed(self, pairs: list[hints.Pair], given: Mapping[str, str]) -> None:
        """Naming them costs a line, where giving them again would spend the budget twice."""
        now = {pair.folder: budget.digest(pair) for pair in pairs if pair.folder in given}
        changed = {f: now.get(f, "") for f, digest in given.items() if now.get(f, "") != digest}
        if changed:
            folders = some([f"{folder or '.'}/" for folder in changed], 10)
            self.parts.append(f"The hint files in {folders} have changed since you saw them.")
            self.checkpoint.hints |= changed

    def _add_pairs(self, pairs: list[hints.Pair], given: Mapping[str, str], tokens: int) -> None:
        chosen = budget.choose(pairs, given, tokens)
        if chosen:
            self._tell("heading", _HEADING + self._staleness())
        for pair in chosen:
            self.parts.append(budget.shown(pair))
            self.checkpoint.hints[pair.folder] = budget.digest(pair)

    def _staleness(self) -> str:
        """Hints follow each refresh, so they are as old as the published graph."""
        published = self.ws.store.find(self.ws.state.published().key)
        now = self.ws.engine_input(self.tree)[0].files
        unseen = differences(published.files, now) if published else []
        return f" They may predate changes to {some(unseen)}." if unseen else ""

    def _tell(self, name: str, text: str) -> None:
        if name not in self.notes:
            self.parts.append(text)
            self.checkpoint.told.append(name)

    def _suggest(self, name: str, text: str) -> None:
        if name not in self.notes:
            self.parts.append(text)
            self.checkpoint.said.append(name)
            self.suggestions.append(text)
