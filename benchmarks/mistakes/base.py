"""What a language's module gives the benchmark of mistakes.

KINDS    for each kind of mistake, a function from a `Project` to every `Mistake` of that kind
Judge    made once for a project, while it is clean; `judge(mistake)` gives a `Verdict`, and
         `SLACK` is how many lines below a row its error may stand, as in a call of several lines
CHECKER  the name of the judge's type checker or compiler
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

Place = tuple[str, int]  # a path from the root, and a line


class Mistake(NamedTuple):
    label: str
    files: Mapping[str, str | None]  # the new text of each file; None removes it
    tests: Sequence[str] = ()  # test files that should show it, if a checker cannot


class Verdict(NamedTuple):
    errors: set[Place]  # those that the clean project does not have
    by_checker: bool = True  # False if it took a test run to find them


class Project:
    def __init__(self, root: Path, paths: list[str], options: dict[str, str]) -> None:
        self.root, self.paths, self.options = root, paths, options
        self.text = cache(self._read)

    def _read(self, path: str) -> str:
        return (self.root / path).read_text("utf-8", "replace")

    @contextmanager
    def changed(self, mistake: Mistake) -> Iterator[None]:
        files = {self.root / path: text for path, text in mistake.files.items()}
        originals = {file: file.read_bytes() if file.exists() else None for file in files}
        for file, text in files.items():
            _write(file, None if text is None else text.encode())
        try:
            yield
        finally:
            for file, data in originals.items():
                _write(file, data)


def renamed(text: str, old: str, new: str, first: int = 1, last: int | None = None) -> str:
    """Replace a whole word, in these lines."""
    lines = text.split("\n")
    word = re.compile(rf"(?<![\w$]){re.escape(old)}(?![\w$])")
    lines[first - 1 : last] = [word.sub(new, line) for line in lines[first - 1 : last]]
    return "\n".join(lines)


def _write(file: Path, data: bytes | None) -> None:
    if data is None:
        file.unlink(missing_ok=True)
    else:
        file.write_bytes(data)
