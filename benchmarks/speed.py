"""Times freshgraph, Graphify and two peers side by side.

    python benchmarks/speed.py REPOSITORY... [--rows first,edit] [--repeats 3] [--other PROGRAM]

code-review-graph and codegraph take part if they are on PATH. Each tool works in a clone of its
own and sees the same edits, to a file larger than three quarters of the others. Tools take turns
within each repeat. "Ours is" divides a tool's median wall time by freshgraph's, and then its CPU
time. `--other` adds another version of freshgraph; `--no-graphify` leaves out the slowest tool.
"""

import argparse
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from common import (
    FRESHGRAPH,
    GRAPHIFY,
    UNDEFINED,
    Cost,
    clone,
    commit,
    define,
    edit,
    editable_files,
    git,
    measure,
    median,
    print_table,
    total,
)

OURS, FORCED, HOOK = "freshgraph", "graphify update --force", "graphify's hook"
REVIEW, CODEGRAPH = "code-review-graph", "codegraph"
OTHER = "the other freshgraph"
REPEATED_ROWS = ("first", "edit", "call", "known", "affected", "answers")
ROWS = (*REPEATED_ROWS, "history", "store")
NO_LINK, NEW_LINK = "an edit that changes no link", "an edit that adds a link"

BUILD = {
    OURS: [*FRESHGRAPH, "sync"],
    FORCED: [*GRAPHIFY, "update", ".", "--force"],
    REVIEW: [REVIEW, "build"],
    CODEGRAPH: [CODEGRAPH, "init", "-y"],
}
UPDATE = {
    **BUILD,
    # What its post-commit hook runs in the background.
    HOOK: [sys.executable, "-Pc", "import graphify.hooks as h; exec(h._REBUILD_BODY_COMMIT)"],
    REVIEW: [REVIEW, "update", "--base", "HEAD"],
    CODEGRAPH: [CODEGRAPH, "sync"],
}
# What the background worker does after a refresh, and `sync` leaves to the first report.
PREPARE = [sys.executable, Path(__file__).resolve().with_name("steps.py"), "prepare"]
ANSWERS = {
    "affected": ["affected", "--base", "HEAD"],
    "tests": ["tests", "--base", "HEAD"],
    "pre-commit check": ["hook", "broken"],
}


class Bench:
    def __init__(self, source: Path, folder: Path, tools: Sequence[str], repeats: int) -> None:
        self.source, self.folder, self.tools = source, folder, tools
        self.peers = [tool for tool in tools if tool in (REVIEW, CODEGRAPH)]
        self.costs: dict[str, dict[str, list[Cost]]] = defaultdict(lambda: defaultdict(list))
        self.clones: dict[str, Path] = {}
        self.origin = clone(source, folder / "origin")
        files = editable_files(self.origin)
        self.file = files[len(files) * 3 // 4]
        self.uncalled = [f"linked{number}" for number in range(repeats)]
        for name in self.uncalled:
            define(self.origin / self.file, name)
        commit(self.origin, "Add functions to call")

    def first(self) -> None:
        for tool in self.tools:
            if tool != HOOK:
                self.costs["first build"][tool].append(self._build(tool))

    def edit(self) -> None:
        for tool in self.tools:
            self._update_after_edit(tool)

    def call(self) -> None:
        before = measure(UPDATE[OURS], self._clone_of(OURS)).output
        callee = self.uncalled.pop()
        for tool in self.tools:
            self._update_after_edit(tool, NEW_LINK, callee)
        after = self.costs[NEW_LINK][OURS][-1].output
        if before.rpartition(":")[2] == after.rpartition(":")[2]:
            sys.exit(f"The call in {self.file} added no link: {after}")

    def known(self) -> None:
        root = self._clone_of(OURS)
        edit(root / self.file)
        measure(UPDATE[OURS], root)
        git(root, "checkout", "--", self.file)
        for work in ("back to a known tree", "nothing changed"):
            self.costs[work][OURS].append(measure(UPDATE[OURS], root))

    def affected(self) -> None:
        steps = {
            OURS: [[*FRESHGRAPH, *ANSWERS["affected"]]],
            REVIEW: [UPDATE[REVIEW], [REVIEW, "detect-changes", "--base", "HEAD"]],
            CODEGRAPH: [UPDATE[CODEGRAPH], [CODEGRAPH, "affected", self.file]],
        }
        for tool in (OURS, *self.peers):
            root = self._clone_of(tool)
            if tool == OURS:
                measure(PREPARE, root)
            edit(root / self.file)
            cost = total([measure(step, root) for step in steps[tool]])
            self.costs["from an edit to affected"][tool].append(cost)
            self._settle(tool)

    def answers(self) -> None:
        root = self._clone_of(OURS)
        measure(PREPARE, root)
        for work, arguments in ANSWERS.items():
            edit(root / self.file)
            git(root, "add", self.file)
            self.costs[work][OURS].append(measure([*FRESHGRAPH, *arguments], root))
        self._settle(OURS)

    def history(self, count: int) -> list[list[object]]:
        """Each tool's update after each of the last real commits."""
        log = git(self.origin, "rev-list", "--first-parent", f"-{count + 1}", "HEAD~1")
        first, *commits = log.split()[::-1]
        if not commits:
            return []
        tools = [tool for tool in self.tools if tool not in (FORCED, HOOK)]
        updates = {**UPDATE, REVIEW: [REVIEW, "update", "--base", "HEAD~1"]}
        roots, costs = {}, defaultdict(list)
        for tool in tools:
            roots[tool] = clone(self.origin, Path(tempfile.mkdtemp(dir=self.folder), "history"))
            git(roots[tool], "checkout", "--quiet", first)
            measure(BUILD[tool], roots[tool])
        for revision in commits:
            for tool in tools:
                git(roots[tool], "checkout", "--quiet", "--force", revision)
                costs[tool].append(measure(updates[tool], roots[tool]))
        return [
            [tool, len(each), *median(each)[:2], *total(each)[:2]] for tool, each in costs.items()
        ]

    def store(self, count: int) -> list[object]:
        """Over real history if there is enough, or else over edits to one file after another."""
        root = clone(self.origin, self.folder / "store")
        history = git(root, "rev-list", "--first-parent", f"-{count}", "HEAD~1").split()[::-1]
        files, sizes = editable_files(root)[::-1], []
        for number in range(count):
            if len(history) == count:
                git(root, "checkout", "--quiet", history[number])
            elif number:
                edit(root / files[number * len(files) // count])
                commit(root, "Edit")
            measure(UPDATE[OURS], root)
            stored = (root / ".git" / "freshgraph").rglob("*")
            sizes.append(sum(path.stat().st_size for path in stored if path.is_file()) / 2**20)
        commits = "real" if len(history) == count else "made up"
        return [self.source.name, commits, sizes[0], sizes[-1], sizes[-1] / sizes[0]]

    def rows(self) -> list[list[object]]:
        rows: list[list[object]] = []
        forced = self.costs[NO_LINK].get(FORCED)
        for work, by_tool in self.costs.items():
            if forced and len(by_tool) == 1 and work != "from an edit to affected":
                by_tool = {**by_tool, FORCED: forced}
            for tool, costs in by_tool.items():
                cost, ours = median(costs), median(by_tool.get(OURS, costs))
                ratio = f"{cost.wall / ours.wall:.2f}x as fast; {cost.cpu / ours.cpu:.2f}x"
                if cost == ours:
                    ratio = ""
                rows.append([work, tool, cost.wall, cost.cpu, cost.peak, ratio])
        return rows

    def time_forced_update(self) -> None:
        self._update_after_edit(FORCED)

    def _update_after_edit(self, tool: str, work: str = NO_LINK, callee: str = UNDEFINED) -> None:
        root = self._clone_of(tool)
        edit(root / self.file, callee)
        cost = measure(UPDATE[tool], root, env={"GRAPHIFY_CHANGED": self.file}, all_processes=True)
        self.costs[work][tool].append(cost)
        git(root, "commit", "--quiet", "--message", "Edit", self.file)

    def _settle(self, tool: str) -> None:
        """Commit the edit, and let the graph catch up."""
        git(self.clones[tool], "commit", "--quiet", "--message", "Edit", self.file)
        if tool == OURS:
            measure(UPDATE[OURS], self.clones[tool])

    def _clone_of(self, tool: str) -> Path:
        if tool not in self.clones:
            self._build(tool)
        return self.clones[tool]

    def _build(self, tool: str) -> Cost:
        parent = Path(tempfile.mkdtemp(dir=self.folder))
        root = self.clones[tool] = clone(self.origin, parent / self.source.name)
        return measure(BUILD.get(tool, BUILD[FORCED]), root, all_processes=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--rows", default=",".join(ROWS), help="default: %(default)s")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--commits", type=int, default=50, help="for history and store")
    parser.add_argument("--other", type=Path, help="the program of another version of freshgraph")
    parser.add_argument("--no-graphify", action="store_true", help="leave out Graphify's updates")
    options = parser.parse_args()
    rows = options.rows.split(",")
    if unknown := set(rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    peers = [peer for peer in (REVIEW, CODEGRAPH) if shutil.which(peer)]
    print(f"Peers on PATH: {', '.join(peers) or 'none'}\n")
    tools = [OURS, *peers]
    if not options.no_graphify:
        tools += [FORCED, HOOK]
    if options.other:
        tools.append(OTHER)
        BUILD[OTHER] = UPDATE[OTHER] = [str(options.other.absolute()), "sync"]
    for source in options.repositories:
        with tempfile.TemporaryDirectory() as folder:
            report(Bench(source.resolve(), Path(folder), tools, options.repeats), rows, options)


def report(bench: Bench, rows: list[str], options: argparse.Namespace) -> None:
    works: list[Callable[[], None]] = [getattr(bench, row) for row in REPEATED_ROWS if row in rows]
    if FORCED in bench.tools and "edit" not in rows and {"known", "answers"} & set(rows):
        works.insert(0, bench.time_forced_update)  # which those rows are compared with
    for work in works:
        for _ in range(options.repeats):
            work()
    if works:
        print(f"{bench.source.name}: edits to {bench.file}, medians of {options.repeats}\n")
        print_table(["Work", "Tool", "Wall s", "CPU s", "Peak MiB", "Ours is"], bench.rows())
    if "history" in rows:
        header = ["Tool", "Commits", "Median wall s", "Median CPU s", "Total wall s", "Total CPU s"]
        print_table(header, bench.history(options.commits))
    if "store" in rows:
        header = ["Store", "Commits", "MiB after 1", f"MiB after {options.commits}", "Ratio"]
        print_table(header, [bench.store(options.commits)])


if __name__ == "__main__":
    main()
