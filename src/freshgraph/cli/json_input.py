"""JSON that a program passes to a command."""

import json
import sys

from freshgraph import limits
from freshgraph.errors import FreshgraphError
from freshgraph.text import decode


def read() -> str:
    """Return what is piped to stdin."""
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(limits.EVENT_BYTES + 1)
    if len(data) > limits.EVENT_BYTES:
        most = limits.EVENT_BYTES // limits.MIB
        raise FreshgraphError(f"The input is larger than {most} MiB.", "Send less.")
    return decode(data)


def parse(text: str) -> object:
    try:
        return json.loads(text.strip() or "{}")
    except (ValueError, RecursionError) as error:
        cause = f"The input is not JSON ({error})."
        raise FreshgraphError(cause, "Give one JSON object.") from error
