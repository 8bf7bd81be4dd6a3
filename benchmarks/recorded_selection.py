"""How safe and how small the selection is with a record, test by test.

    python benchmarks/recorded_selection.py CHECKOUT RUNNER --keep FOLDER [OPTIONS] -- COMMAND...

CHECKOUT, RUNNER and COMMAND are as for `selection.py`. FOLDER has the records that
`recorded_runs.py` made, and keeps the results of runs. Each record is judged twice:

- by tripwires: one run with a line added to every function shows which tests come by it. A sampled
  function is safe if all of those are selected for it. This cannot see through a cache.
- by breaking: a smaller sample of functions, templates and data files is really broken, and the
  files that are not selected whole are run. It is safe if every test that fails was selected.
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
from mutants.suites import SUITES, Suite
from mutants.truth import Truth
from mutants.who_runs import who_runs
from selection import sample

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
    return not selection.isdisjoint([test.partition("::")[0], test.partition("[")[0]])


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


def by_breaking(selections: Selections, truth: Truth) -> list[object]:
    safe = 0
    for mutant, selection in selections.items():
        truth.run_alone(mutant, sorted(set(truth.tests) - selection))
        failed = [_id(file, name) for file, names in truth.failed(mutant).items() for name in names]
        missed = [test for test in failed if not holds(selection, test)]
        safe += not missed
        if missed:
            print(f"missed for {mutant.path}:{mutant.line}: {len(missed)}, as {missed[0]}")
    return [len(selections), safe]


def _id(file: str, name: str) -> str:
    module = file.removesuffix(".py").replace("/", ".")
    if name.startswith(f"{module}."):
        return file + name.removeprefix(module).replace(".", "::")
    return name if name.startswith(file) else file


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
    parser.add_argument("--functions", type=int, default=200, help="judged by tripwires")
    parser.add_argument("--broken", type=int, default=10, help="of each kind, really broken")
    parser.add_argument("--testmon", type=int, default=0, help="functions to compare it on")
    parser.add_argument("--testmon-in", type=Path, help="the --target that pip installed it to")
    options = parser.parse_args()
    collect_rarely()  # as the command does
    suite = SUITES[options.runner](options.checkout.resolve(), options.command)
    truth = Truth(options.keep / "truth.json", suite)
    every = [each for each in mutants(suite.root, truth.tests) if each.kind == "function"]
    commit = git(suite.root, "rev-parse", "HEAD").strip()  # its functions are numbered in order
    ran = who_runs(suite, every, options.keep / f"tripwires-{commit}.jsonl")
    functions, *files = sample(suite.root, truth.tests, options.functions, options.broken)
    to_break = [each for kind in (functions, *files) for each in kind[: options.broken]]
    header = (
        "Record",
        "Functions",
        "Safe",
        "Selects %",
        "Really run %",
        "Excess",
        "Broken",
        "Safe",
    )
    rows, fresh = [], {}
    for name in ("fresh", "carried"):
        if (record := options.keep / f"{name}.json").exists():
            found = select(suite.root, record, list(dict.fromkeys([*functions, *to_break])))
            fresh = fresh or found
            wired = by_tripwires({each: found[each] for each in functions}, ran)
            print(name, wired, flush=True)
            rows.append([name, *wired, *by_breaking({it: found[it] for it in to_break}, truth)])
    print_table(header, rows)
    if chosen := functions[: options.testmon]:
        _, _, ours, real, _ = by_tripwires({each: fresh[each] for each in chosen}, ran)
        theirs = testmon(suite, chosen, len(ran) - 1, options.testmon_in)
        header = ("Functions", "Selects %", "pytest-testmon %", "Really run %")
        print_table(header, [[len(chosen), ours, theirs, real]])
    if related := suite.related(sorted({each.path for each in functions})):
        sizes = [(len(fresh[it] & set(truth.tests)), len(related[it.path])) for it in functions]
        means = [float(statistics.mean(column)) for column in zip(*sizes, strict=True)]
        print_table(("Mean files, ours", "The runner's own selection"), [means])


if __name__ == "__main__":
    main()
