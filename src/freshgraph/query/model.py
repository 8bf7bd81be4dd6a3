"""The rows of an answer. Their field names are JSON keys."""

from typing import NamedTuple

from freshgraph.text import one_line

_DOUBTS = {"inferred": "inferred", "name": "by name only", "semantic": "from a model"}


def location(path: str, line: int) -> str:
    return one_line(f"{path}:{line}" if path and line else path or "(no file)")


class Place(NamedTuple):
    name: str  # qualified inside its file; a file's is its path
    path: str
    line: int


class Excerpt(NamedTuple):
    line: int
    text: str


class SymbolRow(NamedTuple):
    name: str
    path: str
    line: int
    kind: str  # function, class, file, heading, concept, ...
    signature: str = ""
    purpose: str = ""
    semantic: bool = False  # a model made it
    source_changed: bool = False  # since the model read it
    end_line: int = 0
    source: str | None = None  # its code, where that was asked for and fits
    excerpt: Excerpt | None = None  # the line that holds the question's literal text
    namesakes: tuple[Place, ...] = ()  # other matches of the same name, folded into this one
    entry_points: tuple[str, ...] = ()  # the labels of the routes and commands that it handles

    @property
    def place(self) -> Place:
        return Place(self.name, self.path, self.line)

    @property
    def about(self) -> str:
        made = ", from a model" if self.semantic else ""
        return one_line(
            self.kind + made + (", source changed since" if self.source_changed else "")
        )


class Link(NamedTuple):
    source: Place
    relation: str
    target: Place
    path: str  # with `line`, where the source makes the link
    line: int
    evidence: str  # resolved, inferred, name or semantic

    @property
    def verb(self) -> str:
        relation = "contains" if self.relation == "method" else self.relation
        return one_line(relation.replace("_", " "))

    @property
    def doubt(self) -> str:
        return _DOUBTS.get(self.evidence, "")
