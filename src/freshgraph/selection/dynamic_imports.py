"""Files and definitions that code names in a string, or loads by a name that it computes."""

import re
from collections.abc import Iterator
from functools import cached_property

from freshgraph.index.code_index import CodeIndex
from freshgraph.index.file_kinds import sample_of
from freshgraph.languages.registry import family_of
from freshgraph.languages.target import Symbol
from freshgraph.outline import Import
from freshgraph.selection.nodes import EVERY, folders_above, node_of, suggests_test
from freshgraph.selection.reachability import Node

_LOADERS = frozenset(
    (
        *("__import__", "import_module", "import_string", "entry_points", "run_module"),
        *("run_path", "spec_from_file_location", "resolve_name"),
    )
)
_LISTING = ("iter_modules", "walk_packages")
_RUN_BY_TOOLS = re.compile(r"(?:^|/)(?:__main__|setup|conftest|noxfile)\.py$")
_MANIFESTS = ("/pyproject.toml", "/setup.cfg", "/setup.py")
_ASSIGNED = re.compile(r"""= *["']?([\w.:]+)""")


def is_apart(path: str) -> bool:
    """Whether it belongs to the documentation or to a sample, which only a name leads to."""
    return path.startswith(("doc/", "docs/")) or bool(sample_of(path))


def loads_by_name(symbol: Symbol) -> bool:
    return not _LOADERS.isdisjoint([*symbol.definition.names, *symbol.definition.attributes])


def assigned_under(title: str, text: str) -> Iterator[str]:
    """The values of a section of a manifest, whether that is TOML, INI or Python."""
    for section in re.split(title, text)[1:]:
        yield from _ASSIGNED.findall(section.partition("\n\n")[0])


class Named:
    def __init__(self, project: CodeIndex) -> None:
        self._project, self._program = project, project

    def by(self, path: str, text: str) -> Iterator[Node]:
        """What a string in a file names, as a path or a dotted name."""
        parts = text.replace(":", ".").split(".")
        if len(parts) == 1 and "/" not in text:
            return
        yield from ((other, EVERY) for other in self.files_at(path, text))
        if path.endswith(".java"):
            yield from ((other, EVERY) for other in self._by_base_name.get(parts[-1], ()))
        elif family_of(path) in ("python", None) and all(map(str.isidentifier, parts)):
            yield from self._dotted(path if family_of(path) else f"{path}.py", parts)

    def files_at(self, path: str, text: str) -> Iterator[str]:
        """From any folder around the file; a test may also mean one of its own fixtures."""
        ending = text.replace("<rootDir>", "").lstrip("./")
        for other in self._by_base_name.get(ending.rpartition("/")[2], ()):
            start, found, rest = f"/{other}".rpartition(f"/{ending}")
            fits = not rest or (rest[0] == "." and family_of(path) in (None, family_of(other)))
            if found and fits and not other.endswith("__init__.py"):
                folders = folders_above(path)
                own = folders[0] and suggests_test(path) and other.startswith(folders[0])
                if own or f"{start}/"[1:] in folders:
                    yield other

    def module(self, path: str, dotted: str) -> list[str]:
        return self._program.import_files(path, Import(dotted, "", "", 0, "", ""))

    def _dotted(self, path: str, parts: list[str]) -> Iterator[Node]:
        for end in range(len(parts), 0, -1):
            name = parts[end] if end < len(parts) else ""
            imported = Import(".".join(parts[:end]), name, name, 0, "", "")
            if files := self._program.import_files(path, imported):
                target = self._program.imported(path, imported)
                yield from map(node_of, target.symbols)
                yield from ((other, EVERY) for other in files if target.kind == "module")
                return

    @cached_property
    def _by_base_name(self) -> dict[str, list[str]]:
        """Code by its file's name, with and without the extension."""
        found: dict[str, list[str]] = {}
        for path in self._project.tree.files:
            if family_of(path) not in (None, "markdown"):
                name = path.rpartition("/")[2]
                for key in (name, name.rpartition(".")[0]):
                    found.setdefault(key, []).append(path)
        return found

    def may_feed_loader(self, path: str) -> bool:
        """Whether a string in this file may be the name that a computed import is given."""
        return suggests_test(path) or path in self._with_loaders

    @cached_property
    def _with_loaders(self) -> set[str]:
        return {path for word in _LOADERS for path in self._project.mentions.using(word)}

    def loadable(self) -> Iterator[tuple[str, str]]:
        """What a computed import can load, each with the word that some string must hold.

        A module that no import statement names needs no word: there is no other way into it.
        """
        program = self._program
        program.load(self.modules)
        imports = ((path, each) for path in self.modules for each in program.outline(path).imports)
        imported = {other for pair in imports for other in program.import_files(*pair)}
        imported.update([f"{above}__init__.py" for p in imported for above in folders_above(p)])
        for path in self.modules:
            if self._project.is_test(path) or is_apart(path):
                continue
            word = path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
            if path not in imported:
                yield path, word if suggests_test(path) or _RUN_BY_TOOLS.search(path) else ""
            elif not path.endswith("__init__.py"):
                yield path, word

    def discovered_by(self, symbol: Symbol) -> list[str]:
        """The modules that a loader finds by listing, or by adding to a package's name."""
        path, definition = symbol
        if "entry_points" in (*definition.names, *definition.attributes):
            texts = ((each, self._program.text(each)) for each in self._manifests)
            named = (
                (p, name) for p, text in texts for name in assigned_under("entry.points", text)
            )
            return [other for pair in named for other, _ in self.by(*pair)]
        if any(self._project.mentions.uses(path, word) for word in _LISTING):
            return [other for other in self.modules if not self._project.is_test(other)]
        starts = (text.rstrip(".") for text in definition.strings if text.endswith("."))
        folders = tuple(folders_above(f)[0] for start in starts for f in self.module(path, start))
        return [other for other in self.modules if other.startswith(folders)]

    def programs(self) -> Iterator[Node]:
        """The scripts that manifests declare, and `__main__.py` files."""
        yield from ((path, EVERY) for path in self.modules if path.endswith("__main__.py"))
        for path in self._manifests:
            for text in re.findall(r"(?<![\w.])[\w.]+:[\w.]+", self._program.text(path)):
                yield from self.by(path, text)

    @cached_property
    def modules(self) -> list[str]:
        return [path for path in self._project.visible.files if path.endswith(".py")]

    @cached_property
    def _manifests(self) -> list[str]:
        files = self._project.visible.files
        return [path for path in files if f"/{path}".endswith(_MANIFESTS) and not sample_of(path)]
