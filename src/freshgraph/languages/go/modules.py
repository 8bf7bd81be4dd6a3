"""Go: what the go.mod files say about import paths."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from freshgraph.languages.sources import Sources
from freshgraph.paths import ancestors, folder_of, join


class GoModule(NamedTuple):
    name: str
    folder: str
    required: set[str]
    replaced: dict[str, str]  # the folder that stands in for a module


class Modules:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    @cached_property
    def _by_folder(self) -> dict[str, GoModule]:
        paths = self._sources.called("go.mod")
        modules = map(_read, paths, self._sources.texts(paths))
        return {module.folder: module for module in modules if module.name}

    @cached_property
    def _folders(self) -> dict[str, str]:
        """Each module's folder, by its name. Of two with one name, the first counts."""
        folders = {each.name: each.folder for each in reversed(self._by_folder.values())}
        for path in self._sources.called("go.work"):
            folders |= _read(path, self._sources.text(path)).replaced
        return folders

    def around(self, path: str) -> GoModule | None:
        """The module that a file belongs to."""
        folders = (folder for folder in ancestors(path) if folder in self._by_folder)
        return self._by_folder.get(next(folders, "/"))

    def folder(self, importer: str, imported: str) -> str | None:
        """The folder that an import path names, which need not exist; None if it is not ours."""
        own = self.around(importer)
        for name in ancestors(f"{imported}/"):
            if own and name == own.name:
                start = own.folder
            elif own and name in own.replaced:
                start = own.replaced[name]
            elif name in self._folders:
                start = self._folders[name]
            else:
                continue
            return join(start, imported[len(name) + 1 :])
        return None

    def is_built_from_tree(self, importer: str, imported: str) -> bool:
        """Whether the compiler surely reads the package here, and not in a published version."""
        own = self.around(importer)
        if own is None:
            return False
        for name in ancestors(f"{imported}/"):
            if name == own.name or name in own.replaced:
                return True
            if name in own.required:
                return name in self._folders and bool(self._sources.called("go.work"))
        return False


def _read(path: str, text: str) -> GoModule:
    name, required, replaced = "", set(), {}
    for verb, words in _directives(text):
        if verb == "module":
            name = words[0]
        elif verb == "require":
            required.add(words[0])
        elif verb == "replace" and words[-1].startswith("."):
            replaced[words[0]] = join(folder_of(path), words[-1])
    return GoModule(name, folder_of(path), required, replaced)


def _directives(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each directive with its words, whether it stands alone or in a block."""
    block = ""
    for line in text.splitlines():
        words = re.findall(r'[()]|[^\s"`()]+', line.partition("//")[0])
        if words[-1:] == ["("]:
            block = words[0]
        elif words == [")"]:
            block = ""
        elif block and words:
            yield block, words
        elif arguments := [word for word in words[1:] if word not in "()"]:
            yield words[0], arguments
