"""How safe and how small the selection is with a record, test by test.

    python benchmarks/recorded_selection.py CHECKOUT RUNNER --keep FOLDER [OPTIONS] -- COMMAND...

CHECKOUT, RUNNER and COMMAND are as for `selection.py`. FOLDER has the records that
`recorded_runs.py` made, and keeps the results of runs. Each record is judged twice:

- by tripwires: one run with a line added to every function shows which tests come by it. A sampled
  function is safe if all of those are selected for it. This cannot see through a cache.
- by breaking: the sampled functions, templates and data files are really broken, and the tests
  that are not selected are run, or with `--whole` all. It is safe if every test that fails was
  selected.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
from pathlib import Path

from common import git, print_table
from mutants.breaking import Mutant, broken, mutants
from mutants.suites import SUITES, Suite, file_of
from mutants.truth import Truth
from mutants.who_runs import who_runs
from selection import safety, sample

from freshgraph.cli import collect_rarely
from freshgraph.operations.impact import tests
from freshgraph.selection import observed
from freshgraph.workspace import Workspace

Selections = dict[Mutant, set[str]]  # ids, and the files that are selected whole


def select(root: Path, record: Path, chosen: list[Mutant]) -> Selections:
    selections = {}
    with Workspace.open(root) as ws:
        shutil.copy(record, observed.place(ws))
    for mutant in chosen:
        with broken(root, [mutant]), Workspace.open(root) as ws:
            rows = tests(ws, base="HEAD").tests
            selections[mutant] = {name for row in rows for name in row.ids or [row.path]}
    return selections


def holds(selection: set[str], test: str) -> bool:
    return not selection.isdisjoint([file_of(test), test.partition("[")[0]])


def by_tripwires(selections: Selections, ran: dict[str, set[Mutant]]) -> list[object]:
    """A function that runs outside any test, as on import, counts as run by all of them."""
    every, safe, ours, truth = [test for test in ran if test], 0, [], []
    for mutant, selection in selections.items():
        running = [test for test in every if mutant in ran[test]]
        missed = [test for test in running if not holds(selection, test)]
        safe += not missed
        if missed:
            print(f"not selected for {mutant.path}:{mutant.line}: {len(missed)}, as {missed[0]}")
        ours.append(100 * sum(holds(selection, test) for test in every) / len(every))
        truth.append(100 if mutant in ran[""] else 100 * len(running) / len(every))
    in_vain = [max(0, one - other) for one, other in zip(ours, truth, strict=True)]
    return [len(ours), safe, *(float(statistics.mean(each)) for each in (ours, truth, in_vain))]


def run_left_out(records: list[Selections], truth: Truth, every: set[str]) -> None:
    """Break each mutant, and run the tests that any of the records leaves out for it."""
    selected = {
        mutant: {test for test in every if all(holds(each[mutant], test) for each in records)}
        for mutant in records[0]
    }
    if every == set(truth.tests):
        truth.run_together({mutant: every - tests for mutant, tests in selected.items()})
    else:
        truth.run_around(selected, every)


def by_breaking(selections: Selections, truth: Truth) -> list[object]:
    misses = {}
    for mutant, selection in selections.items():
        failed = truth.failed(mutant).items()
        ids = {name if name.startswith(file) else file for file, names in failed for name in names}
        misses[mutant] = {test for test in ids if not holds(selection, test)}
    return [len(selections), *safety(misses, truth)]


def testmon(suite: Suite, chosen: list[Mutant], every: int, installed: Path) -> float:
    """The mean share of the tests that pytest-testmon selects."""

    def run(*options: str) -> str:
        command = [*suite.command, "-q", *options]
        env = {**os.environ, "PYTHONPATH": f"{installed}{os.pathsep}{os.getenv('PYTHONPATH', '')}"}
        done = subprocess.run(command, cwd=suite.root, env=env, capture_output=True, text=True)
        return done.stdout

    data, counts = suite.root / ".testmondata", []
    run("--testmon")
    first = data.read_bytes()
    for mutant in chosen:
        data.write_bytes(first)
        with broken(suite.root, [mutant]):
            listing = run("--testmon-nocollect", "--testmon-forceselect", "--collect-only")
        has_loaded = not re.search(r"^ERROR|^ImportError", listing, re.MULTILINE) and listing
        counts.append(
            len(re.findall(r"^\S+\.py::", listing, re.MULTILINE)) if has_loaded else every
        )
    git(suite.root, "clean", "-fxq", ".testmondata*")
    return 100 * statistics.mean(counts) / every


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkout", type=Path)
    parser.add_argument("runner", choices=SUITES)
    parser.add_argument("command", nargs="+")
    parser.add_argument("--keep", type=Path, required=True)
    parser.add_argument("--functions", type=int, default=200)
    parser.add_argument("--files", type=int, default=40, help="templates, and as many data files")
    parser.add_argument("--whole", action="store_true", help="a whole run for each breakage")
    parser.add_argument("--seconds", type=int, default=900, help="after which a run hangs")
    parser.add_argument("--testmon", type=int, default=0, help="functions to compare it on")
    parser.add_argument("--testmon-in", type=Path, help="the --target that pip installed it to")
    options = parser.parse_args()
    collect_rarely()  # as the command does
    suite = SUITES[options.runner](options.checkout.resolve(), options.command, options.seconds)
    truth = Truth(options.keep / "truth.json", suite)
    functions, *files = sample(suite.root, truth.tests, options.functions, options.files)
    chosen = [*functions, *(each for kind in files for each in kind)]
    places = {name: options.keep / f"{name}.json" for name in ("fresh", "carried")}
    records = {name: select(suite.root, it, chosen) for name, it in places.items() if it.exists()}
    fresh, ran = records["fresh"], {}
    if options.runner != "go":
        every = [each for each in mutants(suite.root, truth.tests) if each.kind == "function"]
        commit = git(suite.root, "rev-parse", "HEAD").strip()  # its functions are numbered in order
        ran = who_runs(suite, every, options.keep / f"tripwires-{commit}.jsonl")
        rows = [
            [name, *by_tripwires({each: found[each] for each in functions}, ran)]
            for name, found in records.items()
        ]
        print_table(("Record", "Functions", "Safe", "Selects %", "Really run %", "Excess"), rows)
    if options.whole:
        for mutant in chosen:
            truth.run_whole_suite(mutant)
    single = {test.partition("[")[0] for test in ran if "::" in test}
    run_left_out(list(records.values()), truth, single or set(truth.tests))
    rows = [[name, *by_breaking(found, truth)] for name, found in records.items()]
    print_table(("Record", "Broken", "Safe", "Knock-on"), rows)
    if compared := functions[: options.testmon]:
        _, _, ours, real, _ = by_tripwires({each: fresh[each] for each in compared}, ran)
        theirs = testmon(suite, compared, len(ran) - 1, options.testmon_in)
        header = ("Functions", "Selects %", "pytest-testmon %", "Really run %")
        print_table(header, [[len(compared), ours, theirs, real]])
    if related := suite.related(sorted({each.path for each in functions})):
        sizes = [(len(fresh[it] & set(truth.tests)), len(related[it.path])) for it in functions]
        means = [float(statistics.mean(column)) for column in zip(*sizes, strict=True)]
        print_table(("Mean files, ours", "The runner's own selection"), [means])


if __name__ == "__main__":
    main()
