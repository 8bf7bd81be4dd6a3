"""Do `explain`, `path`, `affected --depth 1` and the hints agree on users and first tests?

    python benchmarks/agreement.py REPOSITORY... [--sample N]

Every symbol and file outside the tests is asked about. The commands run in this process and share
the indexes of the unchanged tree, but each goes through its own code. It exits 1 on a disagreement.
"""

import argparse
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from freshgraph.hints.config import MapSettings
from freshgraph.hints.facts import Facts
from freshgraph.hints.folder_facts import covered
from freshgraph.hints.model import File
from freshgraph.impact.analysis import of_targets
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE
from freshgraph.query import explanation
from freshgraph.query.graph_view import GraphView, Step
from freshgraph.query.shortest_path import shortest_path
from freshgraph.workspace import Workspace

Verdict = tuple[str, str, object, object]  # the check, its subject, and the two answers


def verdicts(ws: Workspace, sample: int | None = None) -> Iterator[Verdict]:
    view = GraphView(ws)
    facts = Facts(view.index, covered(ws, view.index.tree, MapSettings()), {})
    hints = {each.file.path: each.file for each in facts if each.file.code}
    paths = [path for path in sorted(hints) if view.index.kind(path) != "test"]
    symbols = [symbol for path in paths for symbol in view.index.symbols_in(path)]
    symbols = [symbol for symbol in symbols if not view.index.is_test_code(symbol)]
    if sample and sample < len(symbols):
        symbols = random.Random(0).sample(symbols, sample)
    index = CodeIndex(ws, view.index.tree)
    for symbol in symbols:
        if symbol.definition.name == MODULE:
            yield from _of_file(view, index, symbol, hints)
        elif symbol.definition.kind != "impl":
            yield from _of_symbol(view, index, symbol, hints)


def _of_symbol(
    view: GraphView, index: CodeIndex, symbol: Symbol, hints: dict[str, File]
) -> Iterator[Verdict]:
    rows, tests = _affected(index, symbol.key)
    # `affected` takes a class with its members, and leaves out tests and imports.
    members = view.index.symbols_in(symbol.path)
    inside = [symbol, *(each for each in members if each.key.startswith(f"{symbol.key}."))]
    steps = [step for each in inside for step in explanation.users(view, each)]
    steps += explanation.documents(view, symbol)
    users = {step.source.key for step in steps if _is_use(view, step)}
    yield "explain, affected: users", symbol.key, users - {each.key for each in inside}, rows

    own = [step for step in steps if step.target.key == symbol.key]
    near = (s for s in own if len(shortest_path(view, s.source, symbol, directed=True) or ()) == 1)
    yield "explain, path: users", symbol.key, _sources(own), _sources(list(near))

    forward = view.steps_from(symbol)
    back = [s for s in forward if symbol.key in _sources(view.steps_into(s.target))]
    yield "explain: uses are users", symbol.key, {s.ends for s in forward}, {s.ends for s in back}

    if not symbol.definition.parent:
        # A call through an interface or a table is no dependency of one file on another.
        is_analysed = view.index.outline(symbol.path).level == "full"
        direct = (step for step in own if not (is_analysed and step.evidence == "inferred"))
        files = {step.source.path for step in direct} & hints.keys()
        files = {path for path in files if not hints[path].test} - {symbol.path}
        listed = files.intersection(hints[symbol.path].dependents)
        yield "explain, hints: users", symbol.key, files, listed
    if first := explanation.tests(view, symbol)[:1]:
        yield "explain, affected: first test", symbol.key, first, tests[:1]


def _of_file(
    view: GraphView, index: CodeIndex, file: Symbol, hints: dict[str, File]
) -> Iterator[Verdict]:
    hint = hints[file.path]
    users = {step.source.path for step in explanation.users(view, file)} & hints.keys()
    users = {path for path in users if not hints[path].test}
    yield "explain, hints: users", file.path, users, set(hint.dependents)
    yield "explain, hints: first test", file.path, explanation.tests(view, file)[:1], hint.tests[:1]
    if hint.tests:
        yield (
            "hints, affected: first test",
            file.path,
            hint.tests[:1],
            _affected(index, file.path)[1],
        )


def _affected(index: CodeIndex, target: str) -> tuple[set[str], list[str]]:
    """The direct dependents and the first test."""
    report = of_targets(index, [target]).report(depth=1)
    rows = {f"{row.path}::{row.name}" for row in report.affected}
    return rows, [test.path for test in report.tests[:1]]


def _is_use(view: GraphView, step: Step) -> bool:
    is_import = step.relation in ("imports", "re_exports")
    is_analysed = view.index.outline(step.source.path).level == "full"
    return not view.index.is_test_code(step.source) and not (is_import and is_analysed)


def _sources(steps: list[Step]) -> set[str]:
    return {step.source.key for step in steps}


def _difference(one: object, other: object) -> object:
    return one ^ other if isinstance(one, set) and isinstance(other, set) else (one, other)


def main() -> None:
    from common import clone, print_table

    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--sample", type=int, help="ask about only this many symbols of each")
    options = parser.parse_args()
    rows = []
    for source in options.repositories:
        asked, differing = Counter[str](), Counter[str]()
        with tempfile.TemporaryDirectory() as scratch:
            root = clone(source, Path(scratch) / "clone")
            with Workspace.open(root) as ws:
                for check, subject, one, other in verdicts(ws, options.sample):
                    asked[check] += 1
                    if one != other:
                        differing[check] += 1
                        print(source.name, check, subject, _difference(one, other), flush=True)
        rows += [(source.name, check, asked[check], differing[check]) for check in sorted(asked)]
    print_table(["", "check", "asked", "disagree"], rows)
    sys.exit(any(row[-1] for row in rows))


if __name__ == "__main__":
    main()
