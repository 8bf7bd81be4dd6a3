"""Whether `upgrades` reads real lock files, judged by what each commit's message says it bumps.

    python benchmarks/upgrades.py REPOSITORY... [--each 8]

For each kind of file it takes the newest commits that change it and whose subject is like
"Bump idna from 3.6 to 3.10". A commit is right if a row has that package and that new version.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

from common import git, print_table

from freshgraph.impact.upgrades import find_upgrades
from freshgraph.index.code_index import CodeIndex
from freshgraph.workspace import Workspace

KINDS = (
    *("uv.lock", "poetry.lock", "requirements*.txt", "package-lock.json", "pnpm-lock.yaml"),
    *("yarn.lock", "bun.lock", "Cargo.lock", "go.mod"),
)
_BUMP = re.compile(
    r"\b(?:bump|upgrade) `?(?!to |version)([\w@./-]+)`? (?:from \S+ )?to [v^]?(\d[\w.-]*\w)", re.I
)


def bumps(root: Path, kind: str) -> Iterator[tuple[str, str, str]]:
    log = git(root, "log", "--no-merges", "--format=%H %s", "--", f":(glob)**/{kind}")
    for line in log.split("\n"):
        if match := _BUMP.search(line):
            yield line.partition(" ")[0], match[1], match[2]


def is_named(ws: Workspace, commit: str, kind: str, package: str, version: str) -> bool:
    """Only the file of this kind is read, so that no manifest can answer for it."""
    base, head = CodeIndex.pair(ws, ws.tree(f"{commit}~1"), ws.tree(commit))
    paths = [path for path in head.files if Path(path).match(kind)]
    rows = (each.row for each in find_upgrades(base, head, paths).packages)
    return any(
        plain(row.name) == plain(package) and version in (row.new or "") and row.old for row in rows
    )


def plain(name: str) -> str:
    return re.sub("[_.]", "-", name.lower())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repositories", nargs="+", type=Path, help="clones that may be written to")
    parser.add_argument("--each", type=int, default=8, help="commits for each file and repository")
    options = parser.parse_args()
    rows = []
    for root in options.repositories:
        with Workspace.open(root) as ws:
            for kind in KINDS:
                sample = list(bumps(root, kind))[: options.each]
                missed = [c[:8] for c, *bump in sample if not is_named(ws, c, kind, *bump)]
                if sample:
                    right = len(sample) - len(missed)
                    rows.append([kind, root.name, len(sample), right, " ".join(missed)])
    print_table(["", "repository", "commits", "right", "missed"], sorted(rows))


if __name__ == "__main__":
    main()
