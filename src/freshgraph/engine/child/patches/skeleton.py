"""Remembers the few syntax nodes of a Python file that Graphify's import resolution looks at.

Those are `from … import` statements, and definitions with the imported names that they mention.
Graphify then walks this skeleton as it would the whole tree.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

from freshgraph.engine.child.patches.patching import module
from freshgraph.engine.child.patches.steps import Steps
from freshgraph.engine.child.patches.virtual_fs import ROOT, relative

Bone = list[Any]  # type, text, row, children, and the children's places by field
Homes = dict[str, set[str]]  # for each label, the stems of the files that define it

_IMPORT = "import_from_statement"
_DEFINITIONS = ("class_definition", "function_definition")
_COMPOUND = (_IMPORT, "relative_import", "aliased_import")
_PUNCTUATION = {"from", "(", ")", ",", "as", "comment"}
_DEEPEST = 500  # far deeper, Graphify's own walk overflows, and that outcome has to be the same


def remember_skeletons(steps: Steps) -> None:
    resolution, extract = module("extractors.resolution"), module("extract")
    parse, resolve = resolution._parse_python_tree, resolution._resolve_cross_file_imports

    def skeleton(path: str) -> list[Bone] | None:
        parsed = parse(ROOT / path)
        return parsed and _skeleton(*parsed)

    def resolve_on_skeletons(results: list[Any], paths: list[Path], *args: Any, **kw: Any) -> Any:
        bones = dict(zip(paths, steps.run("skeleton", [relative(p) for p in paths]), strict=True))
        homes = _homes(results)

        def recall(path: Path) -> Any:
            found = bones[path]
            return parse(path) if found is None else _revive(found, homes)

        resolution._parse_python_tree = recall
        try:
            return resolve(results, paths, *args, **kw)
        finally:
            resolution._parse_python_tree = parse

    steps.define(skeleton)
    extract._resolve_cross_file_imports = resolve_on_skeletons


def _skeleton(source: bytes, root: Any) -> list[Bone] | None:
    def text(node: Any) -> str:
        return source[node.start_byte : node.end_byte].decode(errors="replace")

    def whole(node: Any) -> Bone:
        if node.type not in _COMPOUND:
            return [node.type, text(node), 0, [], {}]
        kept = [child for child in node.children if child.type not in _PUNCTUATION]
        named = {field: node.child_by_field_name(field) for field in ("name", "alias")}
        fields = {field: text(child) for field, child in named.items() if child is not None}
        return [node.type, "", 0, [whole(child) for child in kept], fields]

    def collect(node: Any, bones: list[Bone], seen: set[str], depth: int) -> None:
        if depth > _DEEPEST:
            raise RecursionError
        for child in node.children:
            kind = child.type
            if kind == "identifier":
                if (name := text(child)) not in seen:
                    seen.add(name)
                    bones.append([kind, name, child.start_point[0], [], {}])
            elif kind == _IMPORT:
                bones.append(whole(child))
            elif kind in _DEFINITIONS and (named := child.child_by_field_name("name")):
                bones.append([kind, "", 0, [], {"name": text(named)}])
                collect(child, bones[-1][3], set(), depth + 1)
            elif child.child_count:
                collect(child, bones, seen, depth + 1)

    bones: list[Bone] = []
    try:
        collect(root, bones, set(), 0)
    except RecursionError:
        return None
    return _prune(bones, {name for bone in _imports(bones) for name in _names(bone)})


def _imports(bones: list[Bone]) -> Iterator[Bone]:
    for bone in bones:
        yield from [bone] if bone[0] == _IMPORT else _imports(bone[3])


def _names(statement: Bone) -> set[str]:
    """Every name that an import statement could bind or look up."""
    return {name for _, text, _, _, fields in statement[3] for name in (text, *fields.values())}


def _prune(bones: list[Bone], imported: set[str]) -> list[Bone]:
    for bone in bones:
        if bone[0] in _DEFINITIONS:
            bone[3] = _prune(bone[3], imported)
    return [bone for bone in bones if bone[3] or (bone[1] and bone[1] in imported)]


def _homes(results: list[Any]) -> Homes:
    stems = cache(lambda path: {Path(path).stem, PureWindowsPath(path).stem})
    homes: Homes = defaultdict(set)
    for node in (node for result in results for node in result.get("nodes", ())):
        if path := node.get("source_file"):
            homes[node.get("label", "")] |= stems(path)
    return homes


def _may_resolve(statement: Bone, homes: Homes) -> bool:
    """Graphify scans all modules for each dotted name, and finds one with the same last part."""
    found = [homes[name] for name in _names(statement) if name in homes]
    if any(child[0] == "relative_import" for child in statement[3]):
        return bool(found)
    last_parts = {child[1].rpartition(".")[2] for child in statement[3]}
    return any(not stems.isdisjoint(last_parts) for stems in found)


class _Node:
    """Stands for a tree-sitter node."""

    def __init__(self, source: bytearray, kind: str, text: str = "", row: int = 0) -> None:
        self.type = kind
        self.start_point = (row, 0)
        self.start_byte = len(source)
        source += text.encode()
        self.end_byte = len(source)
        self.children: list[_Node] = []
        self.fields: dict[str, _Node] = {}

    def child_by_field_name(self, name: str) -> "_Node | None":
        return self.fields.get(name)


def _revive(bones: list[Bone], homes: Homes) -> tuple[bytearray, _Node]:
    source = bytearray()

    def grow(parent: _Node, bones: list[Bone]) -> _Node:
        for bone in bones:
            kind, text, row, children, fields = bone
            if kind == _IMPORT and not _may_resolve(bone, homes):
                continue
            node = _Node(source, kind, text, row)
            if fields:
                node.fields = {field: _Node(source, "", name) for field, name in fields.items()}
            parent.children.append(grow(node, children) if children else node)
        return parent

    return source, grow(_Node(source, "module"), bones)
