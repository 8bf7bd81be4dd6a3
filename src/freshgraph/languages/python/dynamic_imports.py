"""Modules and definitions that are named in a string, or loaded by a name that code computes."""

import re
from collections.abc import Iterator
from functools import cached_property

from freshgraph.languages.nodes import EVERY, Node, node_of
from freshgraph.languages.program import Program
from freshgraph.languages.python.pytest_settings import PYTEST_FILES
from freshgraph.languages.target import Symbol
from freshgraph.outline import Import
from freshgraph.paths import ancestors, base_name, folder_of, join, within
from freshgraph.text import word_set

_LOADERS = word_set("""
    __import__ entry_points import_module import_string resolve_name run_module run_path
    spec_from_file_location
""")
_LISTING = ("iter_modules", "walk_packages")
_RUN_BY_TOOLS = ("__main__.py", "setup.py", "conftest.py", "noxfile.py")
_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py")
_ASSIGNED = re.compile(r"""= *["']?([\w.:]+)""")
_PLUGIN_OPTION = re.compile(r"""(?<![\w-])-p["', ]+([\w.]+)""")


def loads_by_name(symbol: Symbol) -> bool:
    return not _LOADERS.isdisjoint([*symbol.definition.names, *symbol.definition.attributes])


class DynamicImports:
    def __init__(self, program: Program) -> None:
        self._program = program

    def named_by(self, path: str, text: str) -> Iterator[Node]:
        """What a dotted name such as "pkg.tasks:run" means, in a module or a manifest."""
        parts = text.replace(":", ".").split(".")
        if len(parts) == 1 or not all(map(str.isidentifier, parts)):
            return
        if not path.endswith(".py"):
            path += ".py"  # so that it is resolved as a module in the manifest's place would be
        for end in range(len(parts), 0, -1):
            name = parts[end] if end < len(parts) else ""
            imported = Import(".".join(parts[:end]), name, name, 0, "", "")
            if files := self._program.import_files(path, imported):
                target = self._program.imported(path, imported)
                yield from map(node_of, target.symbols)
                if target.kind == "module":
                    yield from ((other, EVERY) for other in files)
                return

    def may_feed_loader(self, path: str) -> bool:
        """Whether a string in this file may be the name that a computed import is given."""
        return self._program.looks_like_test(path) or path in self._with_loaders

    def loadable(self) -> Iterator[tuple[str, str]]:
        """What a computed import can load, each with the word that some string must hold.

        A module that no import statement names needs no word: there is no other way into it.
        """
        program = self._program
        program.load(self.modules)
        imports = ((path, each) for path in self.modules for each in program.outline(path).imports)
        imported = {other for pair in imports for other in program.import_files(*pair)}
        folders = {folder for path in imported for folder in ancestors(path)}
        imported.update(join(folder, "__init__.py") for folder in folders)
        for path in self.modules:
            has_only_examples = program.mentions.may_generate_tests(path)
            if self.is_apart(path) or (program.is_test(path) and not has_only_examples):
                continue
            word = program.language(path).module_name(path)
            if path in imported:
                if base_name(path) != "__init__.py":
                    yield path, word
            elif program.looks_like_test(path) or base_name(path) in _RUN_BY_TOOLS:
                yield path, word
            else:
                yield path, ""

    def discovered_by(self, symbol: Symbol) -> list[str]:
        """The modules that a loader finds by listing, or by adding to a package's name."""
        path, definition = symbol
        if "entry_points" in (*definition.names, *definition.attributes):
            return [
                other
                for manifest in self._manifests
                for name in _assigned_under("entry.points", self._program.text(manifest))
                for other, _ in self.named_by(manifest, name)
            ]
        if any(self._program.mentions.uses(path, word) for word in _LISTING):
            return [other for other in self.modules if not self._program.is_test(other)]
        packages = (text.rstrip(".") for text in definition.strings if text.endswith("."))
        folders = {folder_of(file) for name in packages for file in self._module(path, name)}
        return [other for folder in folders for other in self.modules if within(other, folder)]

    def declared_programs(self) -> Iterator[Node]:
        """The scripts that manifests declare, and `__main__.py` files."""
        yield from ((path, EVERY) for path in self.modules if path.endswith("__main__.py"))
        for path in self._manifests:
            for text in re.findall(r"(?<![\w.])[\w.]+:[\w.]+", self._program.text(path)):
                yield from self.named_by(path, text)

    def pytest_plugins(self, folder: str) -> Iterator[str]:
        """The modules that the settings in a folder make pytest load."""
        for name in (*PYTEST_FILES, "setup.py"):
            text = self._program.text(join(folder, name))
            if "pytest" in text:
                for module in (*_PLUGIN_OPTION.findall(text), *_assigned_under("pytest11", text)):
                    yield from self._module(join(folder, "conftest.py"), module)

    def is_apart(self, path: str) -> bool:
        """Whether it belongs to the documentation or to a sample, which only a name leads to."""
        return path.startswith(("doc/", "docs/")) or bool(self._program.sample_of(path))

    @cached_property
    def modules(self) -> list[str]:
        return [path for path in self._program.visible.files if path.endswith(".py")]

    def _module(self, path: str, dotted: str) -> list[str]:
        return self._program.import_files(path, Import(dotted, "", "", 0, "", ""))

    @cached_property
    def _with_loaders(self) -> set[str]:
        return {path for word in _LOADERS for path in self._program.mentions.using(word)}

    @cached_property
    def _manifests(self) -> list[str]:
        paths = (path for path in self._program.visible.files if base_name(path) in _MANIFESTS)
        return [path for path in paths if not self._program.sample_of(path)]


def _assigned_under(title: str, text: str) -> Iterator[str]:
    """The values of a section of a manifest, whether that is TOML, INI or Python."""
    for section in re.split(title, text)[1:]:
        yield from _ASSIGNED.findall(section.partition("\n\n")[0])
