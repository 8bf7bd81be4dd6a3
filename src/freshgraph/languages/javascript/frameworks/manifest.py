"""The entry points that a package.json names."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from freshgraph.languages.framework import Framework, Link
from freshgraph.languages.javascript.absent_files import may_be_made
from freshgraph.languages.javascript.specifiers import ScriptFiles
from freshgraph.languages.target import Symbol, Target
from freshgraph.paths import folder_of, join

_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")


class PackageManifest(Framework):
    def data_files(self) -> Iterable[str]:
        return self.program.called("package.json")

    def data_links(self, path: str) -> Iterator[Link]:
        lines = self.program.text(path).split("\n")
        for place in self._files.entry_places(path):
            if "*" in place or not _SCRIPT.search(place):
                continue
            numbers = (number for number, line in enumerate(lines, 1) if f'"{place}"' in line)
            line = next(numbers, 1)
            if file := self._files.source(folder_of(path), place):
                module = Symbol(file, self.program.outline(file).module)
                yield Link(place, line, Target("symbol", (module,)))
            elif not may_be_made(self.program, join(folder_of(path), place)):
                # `npm init` writes a `main` that many applications never make or need.
                is_certain = join(place).startswith(("src/", "bin/"))
                absence = f"`{place}` names no file that git tracks"
                yield Link(place, line, Target("missing"), absence, is_certain)

    @cached_property
    def _files(self) -> ScriptFiles:
        return ScriptFiles(self.program)
