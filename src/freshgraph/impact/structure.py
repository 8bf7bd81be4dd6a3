"""What a change does to the shape of imports: new dependencies between folders, and new cycles."""

from collections import deque
from collections.abc import Iterable, Iterator

from freshgraph.impact.model import Dependency
from freshgraph.index.file_kinds import suggests_test
from freshgraph.languages.program import Program
from freshgraph.languages.sources import folder_of
from freshgraph.outline import Import, family_of, level_of

# In Rust and Java, files that use each other are ordinary.
_CYCLES_HURT = ("python", "script", "go")
_MOST_SEARCHES = 200


class Imports:
    """The imports between the files of one tree."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._edges: dict[str, list[tuple[str, Import]]] = {}
        self._trails: dict[str, dict[str, str]] = {}

    def of(self, path: str) -> list[tuple[str, Import]]:
        if path not in self._edges:
            readable = path in self.program.files and level_of(path) == "full"
            imports = self.program.outline(path).imports if readable else ()
            found = ((other, each) for each in imports for other in self._files(path, each))
            self._edges[path] = list(found)
        return self._edges[path]

    def _files(self, path: str, imported: Import) -> list[str]:
        files = [] if imported.has("mod") else self.program.import_files(path, imported)
        # `from package import module` needs nothing that the package itself defines.
        return files[-1:] if family_of(path) == "python" else files

    def at_load(self, path: str) -> Iterator[str]:
        for other, imported in self.of(path):
            if not (imported.scope or imported.type_only or imported.has("dynamic")):
                yield other

    def trail(self, start: str, end: str) -> list[str]:
        """The shortest chain of imports that run on loading, with both ends; empty if none."""
        if start not in self._trails:
            came_from = self._trails[start] = {start: ""}
            pending = deque([start])
            while pending:
                path = pending.popleft()
                new = [
                    other for other in dict.fromkeys(self.at_load(path)) if other not in came_from
                ]
                self.program.load(new)
                came_from.update(dict.fromkeys(new, path))
                pending += new
        found = [end] if end in self._trails[start] else []
        while found and found[0] != start:
            found.insert(0, self._trails[start][found[0]])
        return found

    def folders_used_by(self, folder: str) -> set[str]:
        files = [path for path in self.program.folders.get(folder, ()) if _is_product(path)]
        self.program.load(files)
        return {folder_of(other) for path in files for other, _ in self.of(path)}


def reimporting(base: Program, head: Program, paths: Iterable[str]) -> list[str]:
    """The files of the product that have an import which they had not."""

    def imports(program: Program, path: str) -> set[Import]:
        return {found._replace(line=0) for found in program.outline(path).imports}

    return [p for p in paths if _is_product(p) and imports(head, p) - imports(base, p)]


def new_dependencies(base: Imports, head: Imports, paths: Iterable[str]) -> list[Dependency]:
    found: dict[tuple[str, str], Dependency] = {}
    used: dict[str, set[str]] = {}
    for path in paths:
        source = folder_of(path)
        known = {source, *(folder_of(other) for other, _ in base.of(path))}
        for other, imported in head.of(path):
            target = folder_of(other)
            if target not in known:
                if source not in used:
                    used[source] = base.folders_used_by(source)
                if target not in used[source]:
                    found.setdefault(
                        (source, target), Dependency(source, target, path, imported.line)
                    )
    return [found[pair] for pair in sorted(found)]


def new_cycles(base: Imports, head: Imports, paths: Iterable[str]) -> list[list[str]]:
    """Each as its files, from a changed one and back to it."""
    added = [
        (path, other)
        for path in paths
        if family_of(path) in _CYCLES_HURT
        for other in sorted(set(head.at_load(path)) - set(base.at_load(path)))
    ]
    cycles: dict[frozenset[str], list[str]] = {}
    for path, other in added[:_MOST_SEARCHES]:
        back = head.trail(other, path)
        if back and not (base.trail(other, path) and base.trail(path, other)):
            cycles.setdefault(frozenset(back), [path, *back])
    return list(cycles.values())


def _is_product(path: str) -> bool:
    return level_of(path) == "full" and not suggests_test(path)
