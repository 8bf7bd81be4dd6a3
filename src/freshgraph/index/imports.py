"""The imports between the files of one tree."""

from collections import deque

from freshgraph.languages.program import Program
from freshgraph.outline import Import


class Imports:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._edges: dict[str, list[tuple[str, Import]]] = {}
        self._files: dict[str, set[str]] = {}
        self._at_load: dict[str, list[str]] = {}
        self._trails: dict[str, dict[str, str]] = {}

    def of(self, path: str) -> list[tuple[str, Import]]:
        """Each file that this one depends on by an import, with that import."""
        if path not in self._edges:
            program, edges = self._program, []
            for imported in program.outline(path).imports:
                files = program.import_files(path, imported)
                needed = program.resolver(path).needed_files(imported, files)
                edges += [(other, imported) for other in needed]
            self._edges[path] = edges
        return self._edges[path]

    def files(self, path: str) -> set[str]:
        """The files that this one depends on by an import."""
        if path not in self._files:
            self._files[path] = {other for other, _ in self.of(path)}
        return self._files[path]

    def at_load(self, path: str) -> list[str]:
        """The files whose import runs as soon as this one is loaded."""
        if path not in self._at_load:
            eager = (
                other
                for other, imported in self.of(path)
                if not (imported.scope or imported.type_only or imported.has("dynamic"))
            )
            self._at_load[path] = list(dict.fromkeys(eager))
        return self._at_load[path]

    def trail(self, start: str, end: str) -> list[str]:
        """The shortest chain of imports that run on loading, with both ends; empty if none."""
        if start not in self._trails:
            self._trails[start] = self._search(start)
        came_from = self._trails[start]
        if end not in came_from:
            return []
        trail = [end]
        while trail[-1] != start:
            trail.append(came_from[trail[-1]])
        return trail[::-1]

    def _search(self, start: str) -> dict[str, str]:
        came_from = {start: ""}
        pending = deque([start])
        while pending:
            path = pending.popleft()
            if new := [other for other in self.at_load(path) if other not in came_from]:
                self._program.load(new)
                came_from.update(dict.fromkeys(new, path))
                pending += new
        return came_from
