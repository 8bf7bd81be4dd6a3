"""The facts about all files, kept in parts so that an edit redoes few of them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from freshgraph.hints.answers import Answer
from freshgraph.hints.files import Files, has_title, is_product, is_readme
from freshgraph.hints.links import Links, is_code
from freshgraph.hints.model import EntryPoint, File, Protocol, Symbol
from freshgraph.hints.protocols import implementations
from freshgraph.hints.purpose import introduction
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.reuse import Parts, Results
from freshgraph.outline import MODULE


class FileFacts(NamedTuple):
    """A file, with what it adds to the facts of the folders around it."""

    file: File
    symbols: list[Symbol]  # its exports that several files use
    implementations: list[Protocol]  # each with one file
    introduction: str  # of a README


class Facts:
    def __init__(self, index: CodeIndex, paths: list[str], answers: Mapping[str, Answer]) -> None:
        self.links = Links(index, paths, answers)
        self._parts = list(Parts(Results(index, "facts", self.links), paths, _find_facts))
        self._entry_points, self._requests = _entry_points(index), _requests(index)

    @property
    def fingerprint(self) -> object:
        """It is equal for equal facts, and far smaller."""
        return self.links.parts, self._parts, self._entry_points, self._requests

    def __iter__(self) -> Iterator[FileFacts]:
        """In the order of the paths."""
        for part in self._parts:
            for fields, symbols, implemented, text in part.value():
                path = fields["path"]
                if fields["code"]:
                    fields["entry_points"] = self._entry_points.get(path, [])
                    fields["requests"] = self._requests.get(path, [])
                yield FileFacts(
                    File(**fields),
                    [Symbol(name, path, users) for name, users in symbols],
                    [Protocol(**each) for each in implemented],
                    text,
                )


def _find_facts(paths: list[str], index: CodeIndex, links: Links) -> object:
    index.load(filter(is_code, paths))
    index.load_texts(filter(has_title, paths))
    files, rows = Files(index, links), []
    for file in map(files.file, paths):
        demand = files.demand(file.path).items() if file.code else ()
        symbols = [(name, users) for name, users in demand if users > 1 and name in file.exports]
        implemented = implementations(index, file.path) if is_product(index, file) else ()
        text = introduction(index.text(file.path)) if is_readme(file.path) else ""
        rows.append((vars(file), symbols, list(map(vars, implemented)), text))
    return rows


def _entry_points(index: CodeIndex) -> dict[str, list[EntryPoint]]:
    """By the file of their handler, in its order."""
    by_path: dict[str, list[EntryPoint]] = defaultdict(list)
    for each in sorted(index.routes.entries, key=lambda entry: entry.line):
        entry = EntryPoint(each.kind, each.label, "" if each.name == MODULE else each.name)
        if entry not in by_path[each.path]:
            by_path[each.path].append(entry)
    return dict(sorted(by_path.items()))


def _requests(index: CodeIndex) -> dict[str, list[str]]:
    """For each client, the files whose routes it calls."""
    requests: dict[str, set[str]] = defaultdict(set)
    for entry in index.routes.entries:
        for client, _ in index.routes.clients(entry):
            requests[client.path].add(entry.path)
    return {path: sorted(requests[path]) for path in sorted(requests)}
