"""What a language's module gives the benchmark of mistakes.

KINDS    for each kind of mistake, a function from a `Project` to every `Mistake` of that kind
Judge    made once for a project, while it is clean; `judge(mistake)` gives a `Verdict`, and
         `SLACK` is how many lines below a row its error may stand, as in a call of several lines
CHECKER  the name of the judge's type checker or compiler
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

Place = tuple[str, int]  # a path from the root, and a line

# In the words of cargo, javac, tsc and ty.
_OWNER = re.compile(
    r"(?:no method named `\w+` found for [\w ]+ `"
    r"|location: (?:variable \w+ of type|(?!package)\w+) "
    r"|Property '\w+' does not exist on type '(?!\{|typeof)|Object of type `(?!Self@|<)"
    r"|known parameter of bound method `(?=\w+\.))"
    r"(?P<type>[^`'\n]+)"
)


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

    @cached_property
    def _types(self) -> set[str]:
        code = (path for path in self.paths if re.search(r"\.(?:java|py|rs|tsx?)$", path))
        declaration = re.compile(r"\b(?:class|enum|interface|record|struct|trait|type) ([\w$]+)")
        return {name for path in code for name in declaration.findall(self.text(path))}

    def is_about_a_library(self, message: str) -> bool:
        """Whether a checker says that a type which the project does not declare lacks a member.

        A seed cannot tell the project's `isEmpty` from the library's, which is not ours to check.
        """
        owner = _OWNER.search(message)
        return owner is not None and self._types.isdisjoint(_outer_names(owner["type"]))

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


def _outer_names(written: str) -> list[str]:
    """The names in a type, without those in the arguments of a collection."""
    return re.findall(r"[\w$]+", re.sub(r"\b(?!Arc|Box|Rc)(\w+)[<\[].*", r"\1", written))


def _write(file: Path, data: bytes | None) -> None:
    if data is None:
        file.unlink(missing_ok=True)
    else:
        file.write_bytes(data)
