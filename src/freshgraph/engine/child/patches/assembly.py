"""Makes Graphify's assembly of the graph grow in step with the tree, and skip unused work."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from freshgraph.engine.child.patches.patching import module
from freshgraph.graph import Json


def assemble_graph(extraction: Json) -> Any:
    """What `build_from_json` returns."""
    build = module("build")
    build.validate_extraction = lambda _: []  # its findings are only printed
    _compare_fewer_paths(build)
    _index_fewer_aliases(build, extraction["edges"])
    return build.build_from_json(extraction)


def _compare_fewer_paths(build: Any) -> None:
    """To label a file, Graphify compares its path with that of every other file of its name."""
    shortest_suffix = build._shortest_unique_suffix
    # Each set of paths is kept with its index, so that its id is not used again.
    indexes: dict[int, tuple[set[str], dict[tuple[str, ...], list[str]]]] = {}

    def against_the_closest(path: str, all_paths: set[str]) -> Any:
        if id(all_paths) not in indexes:
            by_ending: dict[tuple[str, ...], list[str]] = defaultdict(list)
            for other in all_paths:
                for ending in _endings(other):
                    by_ending[ending].append(other)
            indexes[id(all_paths)] = all_paths, by_ending
        by_ending = indexes[id(all_paths)][1]
        # An ending that the closest path does not share, no other path shares.
        for ending in _endings(path):
            for other in by_ending[ending]:
                if other != path:
                    return shortest_suffix(path, {other})
        return shortest_suffix(path, all_paths)

    build._shortest_unique_suffix = against_the_closest


def _endings(path: str) -> list[tuple[str, ...]]:
    """The last parts of a path, from all of them down to one."""
    parts = tuple(filter(None, path.replace("\\", "/").split("/")))
    return [parts[start:] for start in range(len(parts))]


def _index_fewer_aliases(build: Any, edges: list[Json]) -> None:
    """Graphify lists older forms of every node's id, but looks up only the ends that no node has.

    Each such form begins with a stem of the node's file, so most files can be left out.
    """
    alias_index, ids = build._alias_index, module("ids")

    def index_of_possible_matches(nodes: Iterable[tuple[str, Json]]) -> Any:
        by_id = dict(nodes)
        ends = {edge.get(end) for edge in edges for end in ("source", "target")}
        wanted = {ids.normalize_id(end) for end in ends - by_id.keys() if end}
        beginnings = {name[:length] for name in wanted for length in range(len(name) + 1)}

        @cache
        def may_match(source_file: str) -> bool:
            path = Path(source_file)
            stems = [ids.make_id(ids._file_stem(path)), *build._old_file_stems(path)]
            return not beginnings.isdisjoint(stems)

        return alias_index(
            (node_id, node)
            for node_id, node in by_id.items()
            # Normalising can join a letter of the stem with an accent that follows it.
            if may_match(str(node.get("source_file") or "")) or not node_id.isascii()
        )

    build._alias_index = index_of_possible_matches
