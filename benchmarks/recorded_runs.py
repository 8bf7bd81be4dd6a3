"""What `freshgraph tests --run` costs and saves, in CPU seconds, its own time included.

    python benchmarks/recorded_runs.py CHECKOUT --commits 30 --keep FOLDER [-- ARGUMENTS...]

CHECKOUT is a spare clone whose tests run in the current environment. The whole suite is recorded
some commits back, and each later commit is tested with `--run`. At the last commit, the whole
suite runs with and without recording. FOLDER gets two records for `recorded_selection.py`:
`carried.json`, which went through those commits, and `fresh.json`.
"""

import argparse
import json
import shutil
import statistics
from pathlib import Path

from common import FRESHGRAPH, Cost, git, measure, median, print_table, total

RECORD = ".git/freshgraph/keep/observed.json"


def run(options: argparse.Namespace, *flags: str) -> Cost:
    command = [*FRESHGRAPH, "tests", "--json", "--run", *flags, "--", *options.arguments]
    return measure(command, options.checkout, ok=(0, 1, 2))


def replay(options: argparse.Namespace) -> list[float]:
    root, first = options.checkout, options.keep / "first.json"
    listed = git(root, "rev-list", "--first-parent", "--reverse", f"-{options.commits}", "HEAD")
    commits = listed.split()
    git(root, "checkout", "--quiet", f"{commits[0]}~")
    if not first.exists():
        (root / RECORD).unlink(missing_ok=True)
        run(options, "--all")
        shutil.copy(root / RECORD, first)
    shutil.copy(first, root / RECORD)
    seconds = []
    for commit in commits:
        git(root, "checkout", "--quiet", commit)
        cost = run(options, "--base", "HEAD~")
        answer = json.loads(cost.output)
        whole = sum("ids" not in test for test in answer["tests"])
        single = sum(len(test.get("ids", ())) for test in answer["tests"])
        outcome = "" if all(each["passed"] for each in answer["runs"]) else ", failed"
        print(f"{commit[:8]}: {whole} files, {single} tests, {cost.cpu:.1f} s{outcome}", flush=True)
        seconds.append(cost.cpu)
    shutil.copy(root / RECORD, options.keep / "carried.json")
    return seconds


def whole_suite(options: argparse.Namespace) -> tuple[float, float]:
    """The runners' own commands, and `--all --run` in their place."""
    root, plain, recorded = options.checkout, [], []
    listing = measure([*FRESHGRAPH, "tests", "--all", "--json"], root).output
    commands = [[*argv, *options.arguments] for argv in json.loads(listing)["test_commands"]]
    for _ in range(options.repeats):  # after a replay, or with three, no cold cache counts
        plain.append(total([measure(argv, root, ok=(0, 1)) for argv in commands]))
        (root / RECORD).unlink(missing_ok=True)
        recorded.append(run(options, "--all"))
    shutil.copy(root / RECORD, options.keep / "fresh.json")
    return median(plain).cpu, median(recorded).cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--keep", type=Path, required=True)
    parser.add_argument("--commits", type=int, default=30)
    parser.add_argument("--repeats", type=int, default=1, help="of the whole suite")
    parser.add_argument("arguments", nargs="*", help="for the runner")
    options = parser.parse_intermixed_args()
    options.keep.mkdir(parents=True, exist_ok=True)
    seconds = replay(options) if options.commits else []
    plain, recorded = whole_suite(options)
    mean = statistics.mean(seconds) if seconds else None
    saved = f"{1 - mean / plain:.0%}" if mean else None
    header = ("Whole suite", "Recorded", "Ratio", "Commits", "Mean for a commit", "Saved")
    print_table(header, [[plain, recorded, recorded / plain, len(seconds), mean, saved]])


if __name__ == "__main__":
    main()
