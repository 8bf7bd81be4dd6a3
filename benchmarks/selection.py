"""Whether `freshgraph tests`, without a record, selects every test that a breakage makes fail.

    python benchmarks/selection.py CHECKOUT RUNNER --truth FILE [OPTIONS] -- COMMAND...

CHECKOUT is a spare, clean checkout in which COMMAND runs the tests, such as `python -m pytest`,
`python manage.py test`, `vitest` or `go`. Its files are broken in place, and put back.

Each sampled function, template and data file is broken alone, and tests are selected for that.
Only a test file that is left out can make a selection unsafe, so those are run for every mutant.
For the first few, the three likeliest files run too, which shows that tests notice the mutants.

In a run of the whole suite, one failure can cause another, as by leaving a file open. A knock-on
failure is one on which the mutant has no effect when the selected tests do not run before it.
"""

import argparse
import random
import statistics
import tempfile
from pathlib import Path

from common import clone, print_table
from mutants.breaking import Mutant, broken, mutants
from mutants.suites import SUITES
from mutants.truth import Truth

from freshgraph.cli import collect_rarely
from freshgraph.operations.impact import tests
from freshgraph.workspace import Workspace

Selections = dict[Mutant, list[str]]


def sample(root: Path, suite: list[str], functions: int, files: int) -> list[list[Mutant]]:
    """The mutants of each kind. A larger sample starts with the smaller one."""
    every = list(mutants(root, suite))
    random.Random(0).shuffle(every)
    sizes = {"function": functions, "template": files, "data": files}
    return [[each for each in every if each.kind == kind][:size] for kind, size in sizes.items()]


def select(checkout: Path, chosen: list[Mutant], suite: set[str]) -> Selections:
    """It works in a clone, so that what a test run leaves behind is no part of the change."""
    selections = {}
    with tempfile.TemporaryDirectory() as scratch:
        root = clone(checkout, Path(scratch) / "clone")
        for mutant in chosen:
            with broken(root, [mutant]), Workspace.open(root) as ws:
                paths = (test.path for test in tests(ws, base="HEAD").tests)
                selections[mutant] = [path for path in paths if path in suite]
    return selections


def safety(misses: dict[Mutant, set[str]], truth: Truth) -> list[int]:
    """How many selections hold every failure, and how many more lack only knock-on failures."""
    knock_on = 0
    for mutant, missed in misses.items():
        if missed:
            is_real = truth.fails_alone(mutant, sorted(missed))
            knock_on += not is_real
            word = "missed" if is_real else "knock-on"
            print(f"{word} for {mutant.path}:{mutant.line}: {len(missed)}, as", *sorted(missed)[:3])
    return [sum(not missed for missed in misses.values()), knock_on]


def score(chosen: list[Mutant], tried: int, selections: Selections, truth: Truth) -> list[object]:
    misses = {m: truth.failed(m).keys() - set(selections[m]) for m in chosen}
    early = [m for m in chosen[:tried] if truth.failed(m).keys() & set(selections[m][:3])]
    share = statistics.mean(len(selections[mutant]) for mutant in chosen) / len(truth.tests)
    caught = f"{len(early)} of {len(chosen[:tried])}"
    return [chosen[0].kind, len(chosen), *safety(misses, truth), f"{100 * share:.1f}", caught]


def compare(selections: Selections, related: dict[str, list[str]]) -> None:
    sizes = [(len(files), len(related[mutant.path])) for mutant, files in selections.items()]
    means = (float(statistics.mean(column)) for column in zip(*sizes, strict=True))
    header = ("Mean files, ours", "The runner's own selection", "Mutants for which ours is larger")
    print_table(header, [[*means, sum(ours > theirs for ours, theirs in sizes)]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkout", type=Path)
    parser.add_argument("runner", choices=SUITES)
    parser.add_argument("command", nargs="+")
    parser.add_argument("--truth", type=Path, required=True, help="keep the results of runs here")
    parser.add_argument("--functions", type=int, default=200)
    parser.add_argument("--files", type=int, default=40, help="templates, and as many data files")
    parser.add_argument("--tried", type=int, default=5, help="runs of three files, for each kind")
    parser.add_argument("--whole", type=int, default=0, help="whole-suite runs for each kind")
    parser.add_argument("--seconds", type=int, default=900, help="after which a run hangs")
    options = parser.parse_args()
    collect_rarely()  # as the command does
    suite = SUITES[options.runner](options.checkout.resolve(), options.command, options.seconds)
    truth = Truth(options.truth, suite)
    kinds = list(filter(None, sample(suite.root, truth.tests, options.functions, options.files)))
    for mutant in (mutant for chosen in kinds for mutant in chosen[: options.whole]):
        truth.run_whole_suite(mutant)
    selections = select(suite.root, [m for chosen in kinds for m in chosen], set(truth.tests))
    if related := suite.related(sorted({mutant.path for mutant in selections})):
        compare(selections, related)
    truth.run_together({m: set(truth.tests) - set(files) for m, files in selections.items()})
    for mutant in (mutant for chosen in kinds for mutant in chosen[: options.tried]):
        truth.run_alone(mutant, selections[mutant][:3])
    header = ("Kind", "Mutants", "Safe", "Knock-on", "Selects %", "A failure in the first three")
    print_table(header, [score(chosen, options.tried, selections, truth) for chosen in kinds])
    print(f"{len(truth.tests)} test files.", end=" ")
    print(f"Fail with nothing broken: {[n for names in truth.unbroken.values() for n in names]}")


if __name__ == "__main__":
    main()
