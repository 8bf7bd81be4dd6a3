"""The entry points that a Python package's manifest names."""

import re
from collections.abc import Iterator

from freshgraph.languages.framework import Framework, Link
from freshgraph.languages.python import modules
from freshgraph.paths import folder_of, join

_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py")
_SECTION = re.compile(r"\[(.+)\]\s*")
_HOLDS_ENTRY_POINTS = re.compile(r"scripts|entry.points|poetry\.plugins")
_ENTRY_POINT = re.compile(r"""^[^#]*?= *["']?([^\W\d][\w.]*:[\w.]+)(?: *\[\w+\])?(?:["',]|\s*$)""")


class Packaging(Framework):
    def data_files(self) -> list[str]:
        return [path for name in _MANIFESTS for path in self.program.called(name)]

    def data_links(self, path: str) -> Iterator[Link]:
        importer, section = (
            join(folder_of(path), "setup.py"),
            "scripts" if path.endswith(".py") else "",
        )
        for number, line in enumerate(self.program.text(path).split("\n"), 1):
            if header := _SECTION.fullmatch(line):
                section = header[1]
            elif (entry := _ENTRY_POINT.match(line)) and _HOLDS_ENTRY_POINTS.search(section):
                text = entry[1]
                target = modules.dotted_target(self.program, importer, text)
                conclusive = modules.is_ours(target) and self.program.kind(path) == "source"
                yield Link(text, number, target, modules.absence(target, text), conclusive)
