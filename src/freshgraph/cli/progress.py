"""Progress on stderr: nothing for quick work, a spinner on a terminal, a few lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from freshgraph.text import one_line

if TYPE_CHECKING:
    from rich.status import Status

_SECONDS_BETWEEN_LINES = 3.0


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Yields a reporter. A message that begins with "warning: " is always shown, and stays."""
    with ExitStack() as stack:
        yield _Reporter(stack).report


class _Reporter:
    def __init__(self, stack: ExitStack) -> None:
        self.stack = stack
        self.spinner: Status | None = None
        self.last_line = time.monotonic()

    def report(self, message: str) -> None:
        message = one_line(message)
        if message.startswith("warning: "):
            print(f"freshgraph: {message}", file=sys.stderr)
        elif sys.stderr.isatty():
            self._spin(message)
        elif time.monotonic() - self.last_line > _SECONDS_BETWEEN_LINES:
            print(f"freshgraph: {message}", file=sys.stderr, flush=True)
            self.last_line = time.monotonic()

    def _spin(self, message: str) -> None:
        from rich.console import Console
        from rich.text import Text

        if self.spinner is None:
            self.spinner = self.stack.enter_context(Console(stderr=True).status(""))
        self.spinner.update(Text(message))
