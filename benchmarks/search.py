"""Does a commit's subject, asked at its parent, find a source file that the commit changed?

    python benchmarks/search.py --keep FOLDER REPOSITORY...

The questions are the newest commits, merges aside, that edit a source file: code that is no test,
example, benchmark or document. Both tools answer from the same graph with their default options,
and an answer counts by the first five distinct files that it names. "Source only" drops all other
files from both answers first, so that ranking tests low earns nothing.

Graphify takes a build for each question. `--keep` holds those and its answers for the next run.
"""

import argparse
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from common import FRESHGRAPH, GRAPHIFY, clone, git, measure, print_table

from freshgraph.errors import NoMatch
from freshgraph.operations.query import query
from freshgraph.workspace import Workspace

FIRST = 5
_CODE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|java)$")
_ASIDE = re.compile(r"(^|[/._-])(tests?|spec|examples?|bench(marks?|es)?|docs?)([/._-]|$)")
_GRAPHIFY_ROW = re.compile(r"^NODE .*\[src=(.+?) loc=", re.MULTILINE)


class Question(NamedTuple):
    commit: str
    subject: str
    changed: set[str]


def is_source(path: str) -> bool:
    return bool(_CODE.search(path)) and not _ASIDE.search(path)


def questions(root: Path) -> Iterator[Question]:
    options = ("--no-merges", "--min-parents=1", "--no-renames", "--diff-filter=MD", "--name-only")
    log = git(root, "-c", "core.quotePath=false", "log", *options, "--format=%x00%H %s")
    for entry in log.split("\0")[1:]:
        header, *paths = entry.splitlines()
        commit, _, subject = header.partition(" ")
        if changed := set(filter(is_source, paths)):
            yield Question(commit, subject, changed)


def theirs(root: Path, question: Question) -> list[str]:
    kept = root.with_name(f"{root.name}-graphify") / f"{question.commit}.txt"
    if not kept.exists():
        measure([*FRESHGRAPH, "sync", "--rev", f"{question.commit}^"], root)
        answer = measure([*GRAPHIFY, "query", question.subject], root, ok=(0, 3, 4)).output
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(answer, encoding="utf-8")
    return _GRAPHIFY_ROW.findall(kept.read_text(encoding="utf-8"))


def ours(root: Path, question: Question) -> list[str]:
    with Workspace.open(root) as ws, suppress(NoMatch):
        found = query(ws, question.subject, rev=f"{question.commit}^", source=False)
        return [match.path for match in found.matches]
    return []


def hit(question: Question, paths: list[str]) -> bool:
    return bool(question.changed.intersection(list(dict.fromkeys(paths))[:FIRST]))


def score(root: Path, asked: list[Question], tools: list[Callable[..., list[str]]]) -> list[int]:
    """Hits of ours and of theirs, then the same with source files only."""
    answers = [[tool(root, question) for question in asked] for tool in tools[::-1]][::-1]
    answers += [[list(filter(is_source, paths)) for paths in each] for each in answers]
    return [sum(map(hit, asked, each)) for each in answers]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--keep", type=Path, help="a folder to work in and leave behind")
    parser.add_argument("--alone", action="store_true", help="without Graphify and its builds")
    options = parser.parse_args()
    tools = {"freshgraph": ours} if options.alone else {"freshgraph": ours, "Graphify": theirs}
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for source in options.repositories:
            root = folder / source.resolve().name
            if not root.exists():
                clone(source, root)
            asked = list(islice(questions(root), options.commits))
            rows.append([root.name, len(asked), *score(root, asked, list(tools.values()))])
    print_table(["", "questions", *tools, *(f"{tool}, source only" for tool in tools)], rows)


if __name__ == "__main__":
    main()
