"""Does a commit's subject, asked at its parent, find a source file that the commit changed?

    python benchmarks/search.py --keep FOLDER REPOSITORY...

The questions are the newest commits, merges aside, that edit a source file: code that is no test,
example, benchmark or document. Both tools answer from the same graph with their default options,
and an answer counts by the first five distinct files that it names. "Source only" drops all other
files from both answers first, so that ranking tests low earns nothing.

Each question takes a build. `--keep` holds the snapshots and Graphify's answers for the next run.
"""

import argparse
import json
import re
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from common import FRESHGRAPH, GRAPHIFY, clone, git, measure, print_table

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
    options = ("--json", "--rev", f"{question.commit}^", "--", question.subject)
    answer = json.loads(measure([*FRESHGRAPH, "query", *options], root, ok=(0, 4)).output)
    return [match["path"] for match in answer.get("matches", [])]


def hit(question: Question, paths: list[str]) -> bool:
    return bool(question.changed.intersection(list(dict.fromkeys(paths))[:FIRST]))


def score(root: Path, asked: list[Question]) -> list[int]:
    """Hits of ours and of theirs, then the same with source files only."""
    answers = [[tool(root, question) for question in asked] for tool in (theirs, ours)][::-1]
    answers += [[list(filter(is_source, paths)) for paths in each] for each in answers]
    return [sum(map(hit, asked, each)) for each in answers]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--keep", type=Path, help="a folder to work in and leave behind")
    options = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for source in options.repositories:
            root = folder / source.resolve().name
            if not root.exists():
                clone(source, root)
            asked = list(islice(questions(root), options.commits))
            rows.append([root.name, len(asked), *score(root, asked)])
    tools = ("freshgraph", "Graphify")
    print_table(["", "questions", *tools, *(f"{tool}, source only" for tool in tools)], rows)


if __name__ == "__main__":
    main()
