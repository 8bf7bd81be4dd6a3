"""Check the hint files of real repositories, and time them.

    python benchmarks/hints.py REPOSITORY... [--edits 10]

Names are checked against the files themselves, with none of the code that wrote the hints.
"""

import argparse
import re
import shlex
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import FRESHGRAPH, Cost, clone, editable_files, git, measure, median, print_table

MAP, INDEX = ".pi-map.md", ".pi-map.index.md"
HEADER = [
    *("repository", "folders", "names", "wrong", "root pair, B", "median pair, B", "largest, B"),
    *("edits", "rewrites", "cold init, CPU s", "patch, CPU s"),
]

_SPAN = re.compile(r"`([^`]+)`")
_RETURN = re.compile(rb"^([ \t]+)return\b", re.MULTILINE)
_STAR = re.compile(r"import \*|export (type )?\*|::\*")


def hint_files(root: Path) -> dict[Path, str]:
    return {path: path.read_text("utf-8") for name in (MAP, INDEX) for path in root.rglob(name)}


def claims(root: Path, hint: Path, text: str) -> Iterator[tuple[str, bool]]:
    """Each path and symbol that a hint names, with whether it exists."""

    def locate(name: str) -> Path | None:
        return next((path for path in (hint.parent / name, root / name) if path.exists()), None)

    entry, section = None, ""
    for line in text[text.index("\n# ") :].split("\n"):
        names = _SPAN.findall(line.partition("outside `")[0].partition(", run `")[0])
        section = line if line.startswith("## ") else section
        if line.startswith("Left out") or not names:
            continue
        if ", run `" in line or section == "## To run a test file":
            yield from command_claims(root, _SPAN.findall(line)[-1])
        if section == "## To run a test file":
            continue
        if line.startswith("Signature"):
            yield names[0], holds(entry, names[0])
        elif line.startswith("Handles"):
            yield from ((name, defines(root, entry, name.split(".")[-1])) for name in names[1:])
        elif line.startswith("Implements"):
            yield from ((n, defines(root, locate(names[1]), n)) for n in (names[0], *names[2:]))
        elif section == "## Entry points":
            yield names[0], locate(names[0]) is not None
        elif line.startswith("- To add") or re.match(r"- `[^`]*[ -][^`]*`.*, start in", line):
            yield from ((name, locate(name) is not None) for name in names[1:])
        elif re.match(r"- `[^`]+`(, start)? in ", line):
            yield names[0], defines(root, locate(names[1]), names[0])
        elif line.startswith(("- ", "### ")):
            entry = locate(names[0])
            yield names[0], entry is not None
            yield from (
                (name, bool(locate(name)) or defines(root, entry, name)) for name in names[1:]
            )
        elif line.startswith(("Exports", "`")):
            yield from ((name, defines(root, entry, name)) for name in names)
        else:
            yield from ((name, locate(name) is not None) for name in names)


def command_claims(root: Path, command: str) -> Iterator[tuple[str, bool]]:
    """The paths in a test command, which may start in another folder."""
    words = shlex.split(command.strip("()"))
    if words[0] == "cd":
        root, words = root / words[1], words[3:]
    yield from ((word, (root / word).exists()) for word in words if "/" in word)


def holds(file: Path | None, signature: str) -> bool:
    """Whether the words of a signature come in the file in that order."""
    words = iter(re.findall(r"\w+", file.read_text("utf-8", "replace")) if file else ())
    return all(word in words for word in re.findall(r"\w+", signature))


def defines(root: Path, file: Path | None, name: str) -> bool:
    """Whether the name is in the file or, if the file has a star import, in another like it."""
    if file is None or not file.is_file():
        return False
    text = file.read_text("utf-8", "replace")
    if re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", text):
        return True
    search = ["git", "grep", "-lwF", "-e", name, "--", f"*{file.suffix}"]
    return bool(_STAR.search(text) and measure(search, root, ok=(0, 1)).output)


def edit_bodies(root: Path, count: int) -> tuple[list[Cost], int]:
    """Put a statement inside a function of several files, patching after each."""
    files = editable_files(root)
    costs, rewrites = [], 0
    for path in files[:: max(1, len(files) // count)][:count]:
        before = hint_files(root)
        source = (root / path).read_bytes()
        (root / path).write_bytes(_RETURN.sub(rb"\1[0];\n\g<0>", source, count=1))
        costs.append(measure([*FRESHGRAPH, "hints", "patch", path], root))
        rewrites += len({hint for hint, _ in before.items() ^ hint_files(root).items()})
    return costs, rewrites


def examine(source: Path, scratch: Path, edits: int) -> list[object]:
    root = clone(source, scratch / source.name)
    first = measure([*FRESHGRAPH, "hints", "init"], root)
    assert not git(root, "status", "--porcelain")
    hints = hint_files(root)
    found = [(hint, *claim) for hint, text in hints.items() for claim in claims(root, hint, text)]
    wrong = [f"{hint.relative_to(root)}: {name}" for hint, name, exists in found if not exists]
    print(*wrong[:20], sep="\n", end="\n" if wrong else "")
    sizes = {hint: len(text.encode()) for hint, text in hints.items()}
    pairs = {hint.parent: sizes[hint.parent / MAP] + sizes[hint.parent / INDEX] for hint in hints}
    costs, rewrites = edit_bodies(root, edits)
    return [
        *(source.name, len(pairs), len(found), len(wrong), pairs[root]),
        *(sorted(pairs.values())[len(pairs) // 2], max(sizes.values())),
        *(len(costs), rewrites, first.cpu, median(costs).cpu),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--edits", type=int, default=10)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rows = [examine(source, Path(scratch), options.edits) for source in options.repositories]
    print_table(HEADER, rows)


if __name__ == "__main__":
    main()
