"""Writing to the runner: its log, annotations, the job summary and the step's outputs."""

import os
import re
import secrets
from collections.abc import Callable, Mapping
from typing import Literal, TextIO

from freshgraph.limits import MIB
from freshgraph.text import one_line, printable

SUMMARY_BYTES = MIB
ANNOTATIONS = 10  # GitHub shows no more of one level for a step

Level = Literal["notice", "warning", "error"]

# The runner obeys `::name::` at the start of a line, and the older `##[name]` anywhere in it.
_COMMAND = re.compile(r"^([^\S\n]*:)(?=:)|(##)(?=\[)", re.MULTILINE)
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def inert(text: str) -> str:
    """Text in which the runner finds no command."""
    return _COMMAND.sub(lambda found: found[0] + "\\", printable(text))


class Runner:
    def __init__(self, log: TextIO, redact: Callable[[str], str]) -> None:
        self._log, self._redact = log, redact

    def say(self, text: str) -> None:
        self._print(inert(self._redact(text.rstrip("\n"))))

    def annotate(self, level: Level, message: str, **where: str | int) -> None:
        """`where` takes file, line and title."""
        properties = ",".join(
            f"{name}={printable(str(value).translate(_IN_PROPERTY))}"
            for name, value in {"title": "freshgraph", **where}.items()
        )
        text = one_line(self._redact(message).translate(_IN_MESSAGE))
        self._print(f"::{level} {properties}::{text}")

    def summarise(self, markdown: str) -> None:
        _append("GITHUB_STEP_SUMMARY", self._redact(markdown))

    def set_outputs(self, values: Mapping[str, str]) -> None:
        end = secrets.token_hex(16)
        rows = (
            f"{name}<<{end}\n{value}\n{end}\n"
            if re.search("[\r\n]", value)
            else f"{name}={value}\n"
            for name, value in values.items()
        )
        _append("GITHUB_OUTPUT", "".join(rows))

    def _print(self, text: str) -> None:
        print(text, file=self._log, flush=True)


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with open(path, "ab") as file:
            file.write(text.encode(errors="backslashreplace"))
