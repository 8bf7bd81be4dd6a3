"""Does a question in plain words find the right function?

    python benchmarks/questions.py FOLDER [--half test] [--peers] [--misses]

FOLDER holds a clone of each project of questions.toml, under its name there. A row of an answer is
right if it lies in one of the labelled definitions. It must be among the first five rows, or for a
literal among the first three. `--peers` adds Graphify and, if it is on PATH, codegraph.
"""

import argparse
import json
import re
import shutil
import tempfile
import tomllib
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from common import FRESHGRAPH, GRAPHIFY, clone, git, measure, print_table

from freshgraph.languages.registry import read_outline

KINDS = {"concept": 5, "flow": 5, "literal": 3, "task": 5}  # with the rows that count
_GRAPHIFY_ROW = re.compile(r"^NODE .*\[src=(.+?) loc=L(\d+)", re.MULTILINE)

Rows = list[tuple[str, int]]  # paths and lines, best first


def freshgraph(root: Path, text: str) -> Rows:
    answer = json.loads(
        measure([*FRESHGRAPH, "query", "--json", "--", text], root, ok=(0, 4)).output
    )
    return [(match["path"], match["line"]) for match in answer.get("matches", [])]


def graphify(root: Path, text: str) -> Rows:
    answer = measure([*GRAPHIFY, "query", text.lstrip("-")], root, ok=(0, 3, 4)).output
    return [(path, int(line)) for path, line in _GRAPHIFY_ROW.findall(answer)]


def codegraph_query(root: Path, text: str) -> Rows:
    answer = json.loads(measure(["codegraph", "query", "--json", "--", text], root).output)
    return [(row["node"]["filePath"], row["node"]["startLine"]) for row in answer]


def codegraph_context(root: Path, text: str) -> Rows:
    command = ["codegraph", "context", "--format", "json", "--no-code", "--", text]
    answer = json.loads(measure(command, root).output)
    nodes = [*answer["entryPoints"], *answer["nodes"]]
    return list(dict.fromkeys((node["filePath"], node["startLine"]) for node in nodes))


def rank(root: Path, answers: list[str], rows: Rows) -> int | None:
    """The place of the first right row, from 1."""
    spans = []
    for answer in answers:
        path, _, name = answer.partition("::")
        definitions = read_outline(path, (root / path).read_bytes()).named(name)
        assert definitions, f"{answer} does not exist"
        spans += [(path, range(each.start, each.end + 1)) for each in definitions]
    for number, (path, line) in enumerate(rows, 1):
        if any(path == home and line in span for home, span in spans):
            return number
    return None


def prepare(source: Path, root: Path, commit: str, tools: list[Callable[..., Rows]]) -> None:
    if not root.exists():
        clone(source, root)
    git(root, "checkout", "--quiet", "--detach", commit)
    if graphify in tools:
        measure([*FRESHGRAPH, "sync"], root)
    if codegraph_query in tools and not (root / ".codegraph").exists():
        measure(["codegraph", "init", "-y"], root)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=["tune", "test"], default="test")
    parser.add_argument("--peers", action="store_true")
    parser.add_argument("--misses", action="store_true", help="print the questions that we miss")
    parser.add_argument("--keep", type=Path, help="a folder to work in and leave behind")
    options = parser.parse_args()
    tools = [freshgraph]
    if options.peers:
        tools += [
            graphify,
            *([codegraph_query, codegraph_context] if shutil.which("codegraph") else []),
        ]
    projects = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    asked, right = Counter[str](), {tool: Counter[str]() for tool in tools}
    with tempfile.TemporaryDirectory() as scratch:
        for name, project in projects.items():
            questions = [each for each in project["questions"] if each["half"] == options.half]
            if not questions:
                continue
            root = (options.keep or Path(scratch)).resolve() / name
            prepare(options.folder / name, root, project["commit"], tools)
            for question in questions:
                kind, text = question["kind"], question["text"]
                asked[kind] += 1
                for tool in tools:
                    place = rank(root, question["answers"], tool(root, text))
                    if place and place <= KINDS[kind]:
                        right[tool][kind] += 1
                    elif options.misses and tool is freshgraph:
                        print(f"{name}: {text} (place {place})", flush=True)
    rows = [
        [tool.__name__, *(hits[k] for k in KINDS), hits.total()] for tool, hits in right.items()
    ]
    print_table(["", *KINDS, "all"], [["asked", *(asked[k] for k in KINDS), asked.total()], *rows])


if __name__ == "__main__":
    main()
