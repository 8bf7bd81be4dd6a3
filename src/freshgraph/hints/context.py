"""A compact bundle of hints for a question, best first. It asks no model."""

from dataclasses import dataclass
from typing import NamedTuple

from freshgraph.hints import answers, config, markers, update
from freshgraph.hints.disk import Disk
from freshgraph.hints.files import Files
from freshgraph.hints.folder_facts import covered
from freshgraph.hints.links import Links
from freshgraph.hints.markers import INDEX, MAP
from freshgraph.hints.model import File
from freshgraph.paths import folder_of
from freshgraph.query.graph_view import GraphView
from freshgraph.query.search import ranked_files
from freshgraph.report.markup import code
from freshgraph.workspace import Workspace

CHARACTERS_PER_TOKEN = 4

_MOST_FILES = 8
_MOST_FOLDERS = 3
_MOST_PATHS = 4


class Match(NamedTuple):
    path: str
    purpose: str
    model_written: bool
    symbols: list[str]  # those that match the query
    dependents: list[str]
    tests: list[str]
    more_dependents: int  # beyond those listed
    more_tests: int


@dataclass(frozen=True)
class Bundle:
    indexes: list[str]
    maps: list[str]
    files: list[Match]
    left_out: int  # files that matched, and did not fit the budget

    def text(self) -> str:
        lines = [line for match in self.files for line in _entry(match)]
        if self.left_out:
            lines.append(f"Left out to fit the budget: {self.left_out} more.")
        for title, paths in (("Indexes", self.indexes), ("Maps", self.maps)):
            lines += [f"{title}: {', '.join(map(code, paths))}"] if paths else []
        return markers.defuse("\n".join(lines)) + f"\n{markers.RULE}"


def bundle(ws: Workspace, query: str, budget: int) -> Bundle:
    """It reads the code, not the hint files, so it is current even when they are not."""
    view = GraphView(ws)
    paths = covered(ws, view.index.tree, config.load(ws.root))
    known = set(paths)
    hits = [hit for hit in ranked_files(view, query, 4 * _MOST_FILES) if hit.path in known]
    if not hits:
        return Bundle([], [], [], 0)
    purposes = {} if update.mode(ws) == "tracked" else answers.load(ws)
    files = Files(view.index, Links(view.index, paths, purposes))
    matches = [_match(files.file(hit.path), hit.names) for hit in hits[:_MOST_FILES]]
    for count in range(len(matches), 0, -1):
        found = Bundle(*_pairs(ws, matches[:count]), matches[:count], len(matches) - count)
        if len(found.text()) <= budget * CHARACTERS_PER_TOKEN:
            break
    return found


def _match(file: File, symbols: list[str]) -> Match:
    purpose = f"{code(file.main)}: {file.purpose}" if file.main else file.purpose
    lists = file.dependents[:_MOST_PATHS], file.tests[:_MOST_PATHS]
    more = (max(0, len(each) - _MOST_PATHS) for each in (file.dependents, file.tests))
    return Match(file.path, purpose, file.model_written, symbols, *lists, *more)


def _pairs(ws: Workspace, matches: list[Match]) -> tuple[list[str], list[str]]:
    disk = Disk(ws.root)
    folders = list(dict.fromkeys(folder_of(match.path) for match in matches))[:_MOST_FOLDERS]
    indexes, maps = (
        [path for folder in folders if disk.ours(path := markers.inside(folder, name))]
        for name in (INDEX, MAP)
    )
    return indexes, maps


def _entry(match: Match) -> list[str]:
    mark = " (model-written)" if match.model_written else ""
    lines = [f"- {code(match.path)}{mark}{': ' if match.purpose else ''}{match.purpose}"]
    for title, items, more in (
        ("Symbols", match.symbols, 0),
        ("Used by", match.dependents, match.more_dependents),
        ("Tests", match.tests, match.more_tests),
    ):
        if items:
            rest = f" +{more} more" if more else ""
            lines.append(f"  {title}: {', '.join(map(code, items))}{rest}")
    return lines
