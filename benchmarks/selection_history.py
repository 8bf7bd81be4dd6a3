"""How much `freshgraph tests` selects for the last commits of some repositories.

    python benchmarks/selection_history.py REPOSITORY... [--commits N] [--each] [--unusual]

"Declared all" has a reason in `all_tests`. "In effect all" selects 95% of the test files or more.
`--unusual` leaves out the commits that change only source code and documents. They are the slow
ones to score, and are followed and not given up on.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from common import clone, git, print_table

from freshgraph.cli import collect_rarely
from freshgraph.git.tree import Tree, differences
from freshgraph.impact.analysis import of_change
from freshgraph.index import file_kinds
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import level_of
from freshgraph.workspace import Workspace

HEADER = ("Repository", "Commits", "Declared all %", "In effect all %", "None %", "Mean selected %")


def is_unusual(base: Tree, head: Tree) -> bool:
    paths = differences(base.files, head.files)
    return base.links != head.links or not all(map(_is_source_or_document, paths))


def _is_source_or_document(path: str) -> bool:
    if file_kinds.configured_language(path) or file_kinds.is_resource(path):
        return False
    return level_of(path) == "full" or file_kinds.is_inert(path)


def score(root: Path, count: int, each: bool, unusual: bool) -> list[object]:
    rows = []
    with Workspace.open(root) as ws:
        for commit in git(root, "rev-list", "--no-merges", f"--max-count={count}", "HEAD").split():
            base, head = ws.tree(f"{commit}^"), ws.tree(commit)
            if unusual and not is_unusual(base, head):
                continue
            report = of_change(ws, base, head).tests(short=False)
            share = len(report.tests) / max(1, len(CodeIndex(ws, head).tests))
            rows.append((report.all_tests is not None, share >= 0.95, not report.tests, share))
            if each:
                why = report.all_tests or (report.tests[-1].why if report.tests else "")
                print(f"{commit[:8]} {share:4.0%} {why}", flush=True)
    means = (100 * statistics.mean(column) for column in zip(*rows, strict=True))
    return [len(rows), *(f"{mean:.0f}" for mean in means)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--each", action="store_true", help="print a line for each commit")
    parser.add_argument("--unusual", action="store_true")
    options = parser.parse_args()
    collect_rarely()  # as the command does
    rows = []
    for repository in options.repositories:
        with tempfile.TemporaryDirectory() as scratch:
            root = clone(repository, Path(scratch) / "clone")
            rows.append(
                [repository.name, *score(root, options.commits, options.each, options.unusual)]
            )
    print_table(HEADER, rows)


if __name__ == "__main__":
    main()
