"""What the hooks add to a commit.

    python benchmarks/hooks.py [--reference-transaction] REPOSITORY [REPOSITORY ...]

Each repository is cloned, and one source file is edited and committed over and over, with no
hook, with post-commit alone and with all hooks, in turns. Then a function is renamed likewise.
The background refresh is awaited between commits and outside the timing. Exits 1 if post-commit
adds more than 30 ms (median).

With --reference-transaction it measures what that hook would add to a rebase and to a fetch, beside
the hooks that we install. The hook does nothing, so a real one would cost more.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from common import FRESHGRAPH, Cost, clone, commit, git, measure, median, print_table

MOST_MS = 30
REBASED_COMMITS = 50
FETCHED_REFS = 1000
SOURCES = ("*.py", "*.ts", "*.js", "*.go", "*.rs", "*.java")
WAYS = {
    "none": ["-c", f"core.hooksPath={os.devnull}", "commit", "--no-verify"],
    "post-commit": ["commit", "--no-verify"],
    "all": ["commit"],
}


def commit_costs(root: Path, file: Path, texts: list[bytes], rounds: int) -> list[Cost]:
    """The median cost of each way to commit a file that goes back and forth between two texts."""
    # Two versions only, so that the worker has two builds to do and not one for each commit.
    versions = itertools.cycle(texts)
    costs: dict[str, list[Cost]] = {way: [] for way in WAYS}
    for _ in range(2 + rounds):
        for way, command in WAYS.items():
            file.write_bytes(next(versions))
            git(root, "add", file)
            cost = measure(["git", "-c", "commit.gpgsign=false", *command, "-qm", "Edit"], root)
            costs[way].append(cost)
            measure([*FRESHGRAPH, "wait"], root)
        measure([*FRESHGRAPH, "check"], root)  # the hooks did their work
    return [median(each[2:]) for each in costs.values()]


def edits_and_renames(root: Path, rounds: int) -> tuple[list[Cost], list[Cost]]:
    sources = git(root, "ls-files", "-z", "--", *SOURCES).split("\0")[:-1]
    if not sources:
        sys.exit(f"{root.name} has no source file to edit.")
    file = root / sources[len(sources) // 2]
    edits = commit_costs(root, file, [file.read_bytes() + b"\n", file.read_bytes()], rounds)
    names = [b"def probe_one(): ...\n", b"def probe_two(): ...\n"]
    return edits, commit_costs(root, root / "probe.py", names, rounds)


def slowdown(root: Path, operation: Callable[[], Cost], rounds: int) -> list[float]:
    """CPU milliseconds without a reference-transaction hook and with one, and their ratio."""
    hook = root / ".git/hooks/reference-transaction"
    without, with_hook = [], []
    for _ in range(rounds):
        without.append(operation())
        hook.write_text("#!/bin/sh\n")
        hook.chmod(0o755)
        with_hook.append(operation())
        hook.unlink()
    before, after = median(without).cpu, median(with_hook).cpu
    return [before * 1000, after * 1000, after / before]


def reference_transaction_rows(source: Path, folder: Path, rounds: int) -> list[list[object]]:
    remote = clone(source, folder / "remote")
    root = clone(remote, folder / "local")
    git(root, "config", "gc.auto", "0")
    git(root, "config", "maintenance.auto", "false")
    for number in range(REBASED_COMMITS):
        (root / "probe.txt").write_text(f"{number}\n")
        commit(root, f"Edit {number}")
    measure([*FRESHGRAPH, "init"], root)
    branches = "".join(f"create refs/heads/probe/{n} HEAD\n" for n in range(FETCHED_REFS))
    subprocess.run(
        ["git", "update-ref", "--stdin"], cwd=remote, input=branches.encode(), check=True
    )
    fetches = itertools.count()

    def rebase() -> Cost:
        cost = measure(["git", "rebase", "--force-rebase", f"HEAD~{REBASED_COMMITS}"], root)
        measure([*FRESHGRAPH, "wait"], root)
        return cost

    def fetch() -> Cost:
        # Into a new clone each time, since a fetch reads all the references that there are.
        target = folder / f"fetch-{next(fetches)}"
        git(folder, "clone", "--quiet", "--shared", "--bare", root, target)
        hooks = f"core.hooksPath={root / '.git/hooks'}"
        refspec = "refs/heads/probe/*:refs/remotes/origin/probe/*"
        options = ("--quiet", "--no-auto-maintenance")
        return measure(["git", "-c", hooks, "fetch", *options, remote, refspec], target)

    return [
        [source.name, f"rebase of {REBASED_COMMITS} commits", *slowdown(root, rebase, rounds)],
        [source.name, f"fetch of {FETCHED_REFS:,} refs", *slowdown(root, fetch, rounds)],
    ]


def report_reference_transaction(repositories: list[Path], rounds: int) -> None:
    rows = []
    for source in repositories:
        with tempfile.TemporaryDirectory() as folder:
            rows += reference_transaction_rows(source, Path(folder), rounds)
    print(git(Path(), "version"))
    print_table(("repository", "operation", "CPU ms", "with the hook", "ratio"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--hooks-path", action="store_true", help="install under core.hooksPath")
    parser.add_argument("--reference-transaction", action="store_true")
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if options.reference_transaction:
        report_reference_transaction(options.repositories, options.rounds)
        return
    rows = []
    for source in options.repositories:
        with tempfile.TemporaryDirectory() as folder:
            root = clone(source, Path(folder, source.resolve().name))
            git(root, "config", "gc.auto", "0")
            if options.hooks_path:
                git(root, "config", "core.hooksPath", ".git/other-hooks")
            measure([*FRESHGRAPH, "init"], root)
            edits, renames = edits_and_renames(root, options.rounds)
            files = git(root, "ls-files", "-z").count("\0")
            for clock in ("wall", "cpu"):
                none, post, both = (getattr(cost, clock) * 1000 for cost in edits)
                _, before, after = (getattr(cost, clock) * 1000 for cost in renames)
                added = post - none, both - post, after - before
                rows.append((root.name, files, clock, none, *added))
    adds = ("post-commit adds", "the check adds to an edit", "and to a rename")
    print_table(("repository", "files", "ms", "commit", *adds), rows)
    sys.exit(any(row[2] == "wall" and row[4] > MOST_MS for row in rows))


if __name__ == "__main__":
    main()
