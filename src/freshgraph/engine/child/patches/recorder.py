"""Watches a whole build for what an early stop has to know about the rest of the tree.

That is the names that a call could reach, and the files whose line numbers Graphify does more with
than copy. docs/engine.md gives the argument that each rule here belongs to.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from freshgraph.engine.child.patches.patching import module
from freshgraph.engine.child.patches.virtual_fs import ROOT, relative
from freshgraph.engine.trace import ALL_LINES
from freshgraph.graph import Json, line_of, source_of

# Graphify makes a node of a docstring or a marked comment, and ends its id with its line.
NOTE_STEM = re.compile(r"([^_]*)_(?=rationale_\d)")
# It tells apart symbols whose ids would be equal by adding six digits of a hash.
SALTED_ID = re.compile(r"_[0-9a-f]{6}$")
_NOT_ALPHANUMERIC = re.compile(r"[^a-zA-Z0-9]+")
_FILE_ALIASES = ("file", "path", "filepath", "src")  # where assembly looks for a missing file
_PICK_OVERLOADS_BY_LINE = (".java", ".kt", ".kts")


@cache
def name_key(name: object) -> str:
    """The loosest form in which any of Graphify's passes compares two names."""
    return _NOT_ALPHANUMERIC.sub("", str(name)).lower()


class Recorder:
    """The fields are those of `Trace`."""

    def __init__(self) -> None:
        self.pinned: dict[str, int] = {}
        self.elsewhere: dict[str, set[str]] = defaultdict(set)
        self.reserved_stems: set[str] = set()
        self.names: set[str] = set()
        self.modules: dict[str, str] = {}
        resolution, extract = module("extractors.resolution"), module("extract")
        apply_facts = resolution._apply_symbol_resolution_facts
        run_resolvers = extract.run_language_resolvers

        def see_and_apply(
            paths: Any, nodes: Any, edges: Any, root: Any, facts: Any, **rest: Any
        ) -> None:
            self._see_unresolved(nodes, edges, facts)
            apply_facts(paths, nodes, edges, root, facts, **rest)
            self._pin_salted_groups(nodes)

        def see_and_run(paths: Any, results: Any, nodes: Any, edges: Any, **only: Any) -> None:
            if not only:  # the last passes, which resolve member calls
                self._see_call_targets(paths, nodes, edges)
            run_resolvers(paths, results, nodes, edges, **only)

        resolution._apply_symbol_resolution_facts = see_and_apply
        extract.run_language_resolvers = see_and_run

    def see_extracted(self, path: Path, result: Json) -> None:
        """Pin a file if another file's extraction gives positions in it."""
        own = str(path)
        if "\\" in own:  # Graphify takes it for a slash, and files the nodes under that path
            self._pin(own)
            self._pin(own.replace("\\", "/"))
        for part in ("nodes", "edges", "raw_calls"):
            for item in result.get(part) or ():
                named = item.get("source_file")
                if named == own or not item.get("source_location"):
                    continue
                if named:
                    self._pin(named)
                elif part != "nodes":  # assembly gives such an edge its source's file
                    self._pin(own)

    def see_resolved(self, nodes: list[Json], edges: list[Json]) -> None:
        self._reserve_lookalikes(nodes, edges)
        # Assembly merges the nodes of one id, and the edges of one pair, key by key. If one of
        # them lacks a key, a line can end up beside the name of another file.
        partial = {n["id"] for n in nodes if ("source_file" in n) != ("source_location" in n)}
        for node in nodes:
            if node["id"] in partial:
                self._pin(node.get("source_file"))
            if not node.get("source_file") and node.get("source_location"):
                for key in _FILE_ALIASES:
                    self._pin(str(node.get(key) or ""))
        partial = {edge["source"] for edge in edges if "source_location" not in edge}
        for edge in edges:
            if edge["source"] in partial or edge["target"] in partial:
                self._pin(edge.get("source_file"))

    def see_assembled(self, nodes: list[Json], links: list[Json]) -> None:
        """Record the positions that have ended up in another file's shard."""
        for link in links:
            for evidence in link.get("also_seen", ()):
                if evidence.get("source_file") != link["source_file"]:
                    self.elsewhere[source_of(evidence)].add(source_of(link))
        for node in nodes:
            for call in parked_calls(node):
                if call.get("file") != node.get("source_file"):
                    self.elsewhere[call.get("file", "")].add(source_of(node))

    def _see_unresolved(self, nodes: list[Json], edges: list[Json], facts: Any) -> None:
        self._reserve_lookalikes(nodes, edges)
        self._reserve(use.source_id for use in facts.uses)
        for edge in edges:
            # The rest of this id is a hash of the import's line.
            if edge["target"].startswith("ambiguous_python_import_"):
                self._pin(edge.get("source_file"), line_of(edge))
        # Notes in `a/b.py` and `a_b.py` get one id if they come to share a line.
        files_by_prefix: dict[str, set[str]] = defaultdict(set)
        for path in {node["source_file"] for node in nodes if is_note(node)}:
            prefix = module("extract")._file_node_id(Path(relative(Path(path))))
            files_by_prefix[prefix].add(path)
        self._pin_groups(files_by_prefix.values())

    def _pin_salted_groups(self, nodes: list[Json]) -> None:
        """Among symbols whose ids differ by a salt, a use belongs to the last one above it."""
        groups: dict[str, list[Json]] = defaultdict(list)
        for node in nodes:
            if SALTED_ID.fullmatch(node["id"][-7:]):
                groups[node["id"][:-7]].append(node)
        for node in nodes:
            if node["id"] in groups:
                groups[node["id"]].append(node)
        for group in groups.values():
            files = {node.get("source_file") for node in group}
            # A file's own node stays on line 1 whatever moves.
            on_first_line = len(group) > 1 and any(line_of(node) == 1 for node in group)
            if len(files) > 1 or on_first_line:
                for path in files:
                    self._pin(path)

    def _see_call_targets(self, paths: list[Path], nodes: list[Json], edges: list[Json]) -> None:
        self.names = {name_key(node.get("label", "")) for node in nodes}
        by_id = {node["id"]: node for node in nodes}
        self._see_imported_modules(by_id, edges)
        suffix = module("rcfile").effective_suffix
        if any(suffix(path) in _PICK_OVERLOADS_BY_LINE for path in paths):
            files_by_method: dict[tuple[str, str], set[str]] = defaultdict(set)
            for edge in edges:
                if edge.get("relation") == "method" and (method := by_id.get(edge["target"])):
                    key = edge["source"], name_key(method.get("label", ""))
                    files_by_method[key].add(method.get("source_file", ""))
            self._pin_groups(files_by_method.values())

    def _see_imported_modules(self, by_id: dict[str, Json], edges: list[Json]) -> None:
        stem = cache(lambda path: Path(path).stem)
        keys: dict[str, set[str]] = defaultdict(set)
        for edge in edges:
            if edge.get("relation") not in ("imports", "imports_from"):
                continue
            own = keys[by_id.get(edge["source"], edge).get("source_file") or ""]
            if alias := edge.get("local_alias"):
                own.add(name_key(alias))
            if target := by_id.get(edge["target"]):
                own.add(name_key(stem(target.get("source_file") or "") or target.get("label", "")))
            else:
                own.add(name_key(edge["target"]))
        suffix = module("rcfile").effective_suffix
        for path, own in keys.items():
            if suffix(path) == ".py":
                self.modules[_inside(path)] = " ".join(sorted(own))

    def _reserve_lookalikes(self, nodes: list[Json], edges: list[Json]) -> None:
        """Reserve the stem of every id like a note's, but a note's own and its one link's."""
        self._reserve(node["id"] for node in nodes if not is_note(node))
        self._reserve(edge["target"] for edge in edges)
        self._reserve(edge["source"] for edge in edges if edge.get("relation") != "rationale_for")

    def _reserve(self, ids: Iterable[str]) -> None:
        for node_id in ids:
            if "rationale_" in node_id:
                self.reserved_stems.update(NOTE_STEM.findall(node_id))

    def _pin_groups(self, groups: Iterable[set[str]]) -> None:
        for paths in groups:
            if len(paths) > 1:
                for path in paths:
                    self._pin(path)

    def _pin(self, source_file: str | None, last_line: int = ALL_LINES) -> None:
        if source_file:
            path = _inside(source_file)
            self.pinned[path] = max(last_line, self.pinned.get(path, 0))


def is_note(node: Json) -> bool:
    return node.get("file_type") == "rationale"


def parked_calls(node: Json) -> list[Json]:
    """The calls on a type from outside the tree, which Graphify lists on their caller."""
    calls: list[Json] = (node.get("metadata") or {}).get("unresolved_calls") or []
    return calls


def _inside(source_file: str) -> str:
    """A `source_file`, which is absolute until late in resolution, as a path of the tree."""
    return relative((ROOT / source_file).resolve())
