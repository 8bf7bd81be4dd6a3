"""What a change does to the shape of imports: new dependencies between folders, and new cycles."""

from collections.abc import Iterable

from freshgraph.impact.model import Dependency
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import language_of, level_of
from freshgraph.outline import Import
from freshgraph.paths import folder_of

_MOST_SEARCHES = 200


def with_new_imports(base: CodeIndex, head: CodeIndex, paths: Iterable[str]) -> list[str]:
    """Those of the files, tests aside, that have an import which they did not have."""

    def imports(index: CodeIndex, path: str) -> set[Import]:
        return {each._replace(line=0) for each in index.outline(path).imports}

    return [p for p in paths if _is_product(head, p) and imports(head, p) - imports(base, p)]


def new_dependencies(base: CodeIndex, head: CodeIndex, paths: Iterable[str]) -> list[Dependency]:
    dependencies: dict[tuple[str, str], Dependency] = {}
    used: dict[str, set[str]] = {}
    for path in paths:
        source = folder_of(path)
        known = {source, *(folder_of(other) for other, _ in base.imports.of(path))}
        for other, imported in head.imports.of(path):
            target = folder_of(other)
            if target in known:
                continue
            if source not in used:
                used[source] = _folders_used_by(base, source)
            if target not in used[source]:
                row = Dependency(source, target, path, imported.line)
                dependencies.setdefault((source, target), row)
    return [dependencies[pair] for pair in sorted(dependencies)]


def _folders_used_by(index: CodeIndex, folder: str) -> set[str]:
    files = [path for path in index.folders.get(folder, ()) if _is_product(index, path)]
    index.load(files)
    return {folder_of(other) for path in files for other, _ in index.imports.of(path)}


def new_cycles(base: CodeIndex, head: CodeIndex, paths: Iterable[str]) -> list[list[str]]:
    """Each as its files, from a changed one and back to it."""
    old, new = base.imports, head.imports
    added = [
        (path, other)
        for path in paths
        if language_of(path).cycles_hurt
        for other in sorted(set(new.at_load(path)) - set(old.at_load(path)))
    ]
    cycles: list[list[str]] = []
    shown: set[tuple[str, str]] = set()  # an import in one cycle need not start another
    for path, other in added[:_MOST_SEARCHES]:
        if (path, other) in shown:
            continue
        back = new.trail(other, path)
        if back and not (old.trail(other, path) and old.trail(path, other)):
            cycles.append([path, *back])
            shown.update(zip(cycles[-1], back, strict=False))
    return cycles


def _is_product(index: CodeIndex, path: str) -> bool:
    return level_of(path) == "full" and index.kind(path) != "test"
