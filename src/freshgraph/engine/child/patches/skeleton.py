"""Remembers the few syntax nodes of a Python file that Graphify's import resolution looks at.

Those are `from … import` statements, and definitions with the imported names that they mention.
Graphify then walks this skeleton as it would the whole tree.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from freshgraph.engine.child.patches.patching import module
from freshgraph.engine.child.patches.steps import Steps
from freshgraph.engine.child.patches.virtual_fs import ROOT, relative
from freshgraph.graph import Json

Bone = list[Any]  # type, text, row, children, and the children's places by field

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
        modules = _Modules(results, kw["ambiguous_python_modules"])

        def recall(path: Path) -> Any:
            found = bones[path]
            return parse(path) if found is None else _revive(found, modules)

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


class _Modules:
    """Finds the module of an absolute import by look-up. Graphify scans all modules for each."""

    def __init__(self, results: list[Any], ambiguous: Collection[str]) -> None:
        self._ambiguous = ambiguous
        self._make_id = module("extractors.base")._make_id
        file_stem = module("ids")._file_stem
        nodes = (node for result in results for node in result.get("nodes", ()))
        self._first_by_name: dict[str, str] = {}
        self._by_ending: dict[str, set[str]] = defaultdict(set)
        for path in map(Path, dict.fromkeys(n["source_file"] for n in nodes if _is_entity(n))):
            stem = file_stem(path)
            self._first_by_name.setdefault(path.stem, stem)
            for separator in re.finditer(r"[/\\]", stem):
                self._by_ending[stem[separator.end() :]].add(stem)

    def pointed(self, statement: Bone) -> Bone | None:
        """An import that leads to its module at once, or None for one that would find nothing."""
        kind, text, row, children, fields = statement
        if any(child[0] == "relative_import" for child in children):
            return statement
        # If the module is unknown, Graphify tries each imported name as one.
        dotted = [child[1] for child in children if child[0] == "dotted_name"]
        for number, name in enumerate(dotted):
            if stem := self._stem_of(name):
                members = [f"{name}.{member}" for member in _names(statement)]
                if "." in stem or self._any_ambiguous([*dotted[: number + 1], *members]):
                    return statement
                return [kind, text, row, [["dotted_name", stem, 0, [], {}], *children], fields]
        return None

    def _stem_of(self, dotted: str) -> str | None:
        matches = self._by_ending.get(dotted.replace(".", "/"), ())
        if len(matches) == 1:
            return next(iter(matches))
        return self._first_by_name.get(dotted.rpartition(".")[2])

    def _any_ambiguous(self, names: list[str]) -> bool:
        return any(self._make_id(name) in self._ambiguous for name in names)


def _is_entity(node: Json) -> bool:
    """Whether an import can name it. A module with no such node is unknown to Graphify."""
    label = node.get("label")
    if not label or not node.get("source_file") or node.get("file_type") == "rationale":
        return False
    return not label.endswith((")", ".py")) and not label.startswith("_")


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


def _revive(bones: list[Bone], modules: _Modules) -> tuple[bytearray, _Node]:
    source = bytearray()

    def grow(parent: _Node, bones: list[Bone]) -> _Node:
        for bone in bones:
            kept = modules.pointed(bone) if bone[0] == _IMPORT else bone
            if kept is None:
                continue
            kind, text, row, children, fields = kept
            node = _Node(source, kind, text, row)
            if fields:
                node.fields = {field: _Node(source, "", name) for field, name in fields.items()}
            parent.children.append(grow(node, children) if children else node)
        return parent

    return source, grow(_Node(source, "module"), bones)
