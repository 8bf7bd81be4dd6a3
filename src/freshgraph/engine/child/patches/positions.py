"""Takes the line numbers out of a file's recorded inputs, and puts new ones into its shard."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from freshgraph.engine.child.patches.facts import LINE_COLUMNS, Rows
from freshgraph.engine.child.patches.inert import CallFilter
from freshgraph.engine.child.patches.patching import module
from freshgraph.engine.child.patches.recorder import NOTE_STEM, is_note, parked_calls
from freshgraph.engine.child.patches.skeleton import Bone
from freshgraph.engine.child.patches.virtual_fs import ROOT
from freshgraph.engine.trace import Trace
from freshgraph.graph import Json, Shard, canonical, line_of, source_of


class Move(NamedTuple):
    """How the lines of one file have moved."""

    lines: dict[int, int]  # each old line's new number
    note_lines: set[int]  # those that a note has left or come to
    note_stems: set[str]  # as in `Trace.reserved_stems`
    has_file_node: bool


class Inputs:
    """All that resolution reads from one file: its `shape`, and the `lines` taken out of it."""

    def __init__(
        self, path: str, results: Mapping[str, Any], names: Collection[str], trace: Trace
    ) -> None:
        """`results` holds the file's result of each step, by the step's name."""
        self._source_file = str(ROOT / path)
        self._name = (ROOT / path).name
        self.lines: list[int] = []
        self.note_lines: set[int] = set()
        self.note_stems: set[str] = set()
        self.has_file_node = False
        self.nodes: list[Json] = results.get("extraction", {}).get("nodes") or []
        self.shape = dict(results)
        facts = results.get("python_facts") or results.get("js_facts") or {}
        live = CallFilter(path, results.get("extraction", {}), facts, names, trace)
        if "extraction" in results:
            self.shape["extraction"] = self._extraction(results["extraction"], live.calls())
        for step in ("python_facts", "js_facts"):
            if results.get(step):
                self.shape[step] = self._facts(
                    {**facts, "uses": live.uses(), "aliases": live.aliases()}
                )
        if results.get("skeleton"):
            self.shape["skeleton"] = self._bones(results["skeleton"])
        if header := results.get("java_header"):
            self.lines += [line for line, *_ in header]
            self.shape["java_header"] = [rest for _, *rest in header]

    def _extraction(self, result: Json, calls: list[Json]) -> Json:
        # A file's own node is on line 1 by convention, so that is no position.
        named_as_file = [node for node in self.nodes if node.get("label") == self._name]
        self.has_file_node = bool(self.nodes) and named_as_file == self.nodes[:1]
        fixed = int(self.has_file_node)
        nodes = [self._item(node, "id", is_note(node)) for node in self.nodes[fixed:]]
        edges = [
            self._item(edge, "source", edge.get("relation") == "rationale_for")
            for edge in result.get("edges") or ()
        ]
        return {
            **result,
            "nodes": [*self.nodes[:fixed], *nodes],
            "edges": edges,
            "raw_calls": [self._item(call, "", False) for call in calls],
            "parse_errors": None,  # only for a warning
        }

    def _item(self, item: Json, id_key: str, of_note: bool) -> Json:
        line = _line(item.get("source_location"))
        if line is None or item.get("source_file") != self._source_file:
            return item
        self.lines.append(line)
        without = {**item, "source_location": "L"}
        if of_note and item[id_key].endswith(_note_ending(line)):
            self.note_lines.add(line)
            self.note_stems.update(NOTE_STEM.findall(item[id_key]))
            without[id_key] = item[id_key].removesuffix(str(line))
        return without

    def _facts(self, facts: Rows) -> Rows:
        without: Rows = {}
        for field, rows in facts.items():
            column = LINE_COLUMNS[field]
            self.lines += [row[column] for row in rows]
            without[field] = [[*row[:column], *row[column + 1 :]] for row in rows]
        return without

    def _bones(self, bones: list[Bone]) -> list[Bone]:
        """Only the row of a name that is mentioned is ever read."""
        without = []
        for kind, text, row, children, fields in bones:
            if kind == "identifier":
                self.lines.append(row + 1)
            below = children if kind == "import_from_statement" else self._bones(children)
            without.append([kind, text, below, fields])
        return without


def find_move(old: Inputs, new: Inputs) -> Move | None:
    """The move between inputs of one shape; None if lines were split, joined or reordered."""
    pairs = sorted(set(zip(old.lines, new.lines, strict=True)))
    if not all(a < c and b < d for (a, b), (c, d) in pairwise(pairs)):
        return None
    of_notes = {line for a, b in pairs if a != b and a in old.note_lines for line in (a, b)}
    return Move(dict(pairs), of_notes, old.note_stems, old.has_file_node)


def keeps_text_order(old: Inputs, new: Inputs) -> bool:
    """Whether nodes of one id still sort alike where Graphify compares "L9" with "L10" as text."""

    def order(inputs: Inputs) -> list[list[int]]:
        places: dict[str, list[str]] = defaultdict(list)
        for node in inputs.nodes:
            places[node["id"]].append(str(node.get("source_location")))
        return [sorted(range(len(texts)), key=texts.__getitem__) for texts in places.values()]

    return order(old) == order(new)


def shifted(shard: Shard, moves: Mapping[str, Move]) -> tuple[Shard, bool]:
    """The shard after these files' moves, and whether its node ids now sort otherwise.

    Raises LookupError for a position that the files' inputs do not account for.
    """
    nodes, links = list(map(json.loads, shard.nodes)), list(map(json.loads, shard.links))
    renamed = {}
    if shard.path in moves:
        renamed = _move_nodes(nodes, shard.path, moves[shard.path])
    for node in nodes:
        for call in parked_calls(node):
            if move := moves.get(call.get("file", "")):
                _move(call, "line", move)
    for link in links:
        link["source"] = renamed.get(link["source"], link["source"])
        for evidence in (link, *link.get("also_seen", ())):
            if move := moves.get(source_of(evidence)):
                _move(evidence, "source_location", move)
        link.get("also_seen", []).sort(key=module("build")._evidence_sort_key)
    by_id = sorted(nodes, key=lambda node: node["id"])
    moved = Shard(shard.path, list(map(canonical, by_id)), sorted(map(canonical, links)))
    return moved, by_id != nodes


def _move_nodes(nodes: list[Json], path: str, move: Move) -> dict[str, str]:
    """Move a file's nodes, and return the new id of each note."""
    if move.has_file_node:
        names_file = module("build")._is_file_node_label
        # There is none if a symbol of the same id has replaced it.
        own = [n for n in nodes if line_of(n) == 1 and names_file(n.get("label"), path)]
        if len(own) > 1:
            raise LookupError("the file's own node")
        nodes = [node for node in nodes if node not in own]
    renamed = {}
    for node in nodes:
        old = _move(node, "source_location", move)
        if old and is_note(node):
            old_id = node["id"]
            if not old_id.endswith(_note_ending(old)):
                raise LookupError("a note's id")
            new_id = old_id.removesuffix(_note_ending(old)) + _note_ending(move.lines[old])
            node["id"] = renamed[old_id] = new_id
    return renamed


def _move(item: Json, key: str, move: Move) -> int | None:
    """Move one position, and return the line that it was on."""
    line = _line(item.get(key))
    if line is not None:
        item[key] = f"L{move.lines[line]}"
    return line


def _line(location: object) -> int | None:
    """The line of a location such as `L58`. Any other form is not moved, so has to stay equal."""
    if isinstance(location, str) and location[:1] == "L" and location[1:].isdecimal():
        return int(location[1:])
    return None


def _note_ending(line: int) -> str:
    return f"_rationale_{line}"
