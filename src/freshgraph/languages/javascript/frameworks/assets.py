"""The JSON, style sheets and images that a bundler lets code import."""

import re
from collections.abc import Iterator
from functools import cached_property

from freshgraph.languages.framework import Framework, Link, link_to
from freshgraph.languages.javascript.specifiers import ScriptFiles
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE
from freshgraph.outline.name_index import longest_word
from freshgraph.paths import base_name, folder_of, join, stem_of

_STYLES = (".css", ".scss", ".sass", ".less")
_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_IN_STYLES = re.compile(
    r"""(?:@(?:import|use|forward)\s+(?:url\()?|\burl\(\s*|\bfrom\s+)["']?([\w@./-]+)"""
)


class Assets(Framework):
    CAN_BREAK = False

    def links(self, symbol: Symbol) -> Iterator[Link]:
        path, definition = symbol
        for imported in self.program.outline(path).imports:
            has_extension = "." in base_name(imported.module).lstrip(".")
            file = self._files.find(folder_of(path), imported.module) if has_extension else None
            if file is None or self.program.language(file).is_code:
                continue
            asset = [self._whole(file)]
            for use in definition.uses_of(imported.bound) if imported.bound else ():
                if not use.receiver:
                    yield link_to(asset, use.line, "uses", "resolved")
            if imported.bound:
                continue
            if definition.name == (imported.scope or MODULE):
                yield link_to(asset, imported.line, "uses", "resolved")
            elif definition.exported and definition.kind in ("function", "class", "variable"):
                # A style sheet that a file imports is for what the file draws.
                yield link_to(asset, definition.line, "uses")

    def link_sources(self, target: Symbol) -> Iterator[Symbol]:
        path = target.path
        if self.program.language(path).is_code or target != self._whole(path):
            return
        name = stem_of(path).removeprefix("_")
        for other in self.program.mentions.using(longest_word(name)):
            outline = self.program.outline(other)
            if any(base_name(path) in each.module for each in outline.imports):
                yield from (Symbol(other, each) for each in outline.code())
        styles = self.data_files()
        for other, text in zip(styles, self.program.texts(styles), strict=True):
            if name in text:
                yield self._whole(other)

    def data_files(self) -> list[str]:
        paths = (path for path in self.program.files if path.endswith(_STYLES))
        return [path for path in paths if self.program.kind(path) == "source"]

    def data_links(self, path: str) -> Iterator[Link]:
        text = _COMMENT.sub(lambda match: "\n" * match[0].count("\n"), self.program.text(path))
        for match in _IN_STYLES.finditer(text):
            place = join(folder_of(path), match[1])
            partial = join(folder_of(place), f"_{base_name(place)}")
            options = (each + end for each in (place, partial) for end in ("", *_STYLES))
            if file := next((each for each in options if each in self.program.files), None):
                line = text.count("\n", 0, match.start()) + 1
                yield link_to([self._whole(file)], line, "includes", "resolved")

    def _whole(self, path: str) -> Symbol:
        return Symbol(path, self.program.outline(path).module)

    @cached_property
    def _files(self) -> ScriptFiles:
        return ScriptFiles(self.program)
