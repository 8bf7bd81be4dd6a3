"""What the commit check costs, beside another installation's.

    python benchmarks/commit_check.py OTHER_FRESHGRAPH REPOSITORY... [--rounds 5] [--files 5]

For Python files of several sizes, each of these edits is staged and checked by both, in turns,
with warm caches. The figure is the median of CPU time.

value   changes a number in a function
call    makes a function call another of its own file
import  makes a function import and call one of another file
"""

import argparse
import ast
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import FRESHGRAPH, Cost, clone, editable_files, git, measure, median, print_table


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("other", type=Path)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--files", type=int, default=5)
    options = parser.parse_args()
    rows = []
    for source in options.repositories:
        with tempfile.TemporaryDirectory() as folder:
            root = clone(source, Path(folder) / "clone")
            costs: dict[str, tuple[list[Cost], list[Cost]]] = {}
            for kind, file, text in _edits(root, options.files):
                original = file.read_bytes()
                file.write_text(text, "utf-8")
                git(root, "add", file)
                for attempt in range(options.rounds + 1):
                    for side, program in enumerate(([options.other], FRESHGRAPH)):
                        cost = measure([*program, "hook", "broken"], root)
                        if attempt:
                            costs.setdefault(kind, ([], []))[side].append(cost)
                file.write_bytes(original)
                git(root, "add", file)
        for kind, (theirs, ours) in costs.items():
            before, after = median(theirs).cpu * 1000, median(ours).cpu * 1000
            rows.append([source.resolve().name, kind, before, after, after / before])
    print_table(["Repository", "Edit", "Other, ms", "This, ms", "Ratio"], rows)


def _edits(root: Path, count: int) -> Iterator[tuple[str, Path, str]]:
    usable = [path for path in editable_files(root) if len(_plain_functions(root / path)) > 1]
    chosen = [usable[len(usable) * (2 * n + 1) // (2 * count)] for n in range(count)]
    for path in chosen:
        first, *_, last = _plain_functions(root / path)
        # The import is relative, so that it works wherever the package lies.
        beside = [
            other for other in usable if other != path and Path(other).parent == Path(path).parent
        ]
        statements = {"value": "1 + 1", "call": f"{first.name}(*[], **{{}})"}
        if beside and Path(beside[0]).stem != "__init__":
            name = _plain_functions(root / beside[0])[0].name
            statements["import"] = (
                f"from .{Path(beside[0]).stem} import {name}; {name}(*[], **{{}})"
            )
        for kind, statement in statements.items():
            lines = (root / path).read_text("utf-8").split("\n")
            lines.insert(last.end_lineno or 0, f"    {statement}")
            yield kind, root / path, "\n".join(lines)


def _plain_functions(file: Path) -> list[ast.FunctionDef]:
    try:
        body = ast.parse(file.read_bytes()).body
    except SyntaxError:
        return []
    return [
        node for node in body if isinstance(node, ast.FunctionDef) and node.body[0].col_offset == 4
    ]


if __name__ == "__main__":
    main()
