"""A persistent MCP child, started on first need and again if it dies.

The SDK's client belongs to one event loop and task, while operations are plain calls from any
thread, and its child would not be under our runner's limits.
"""

import json
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, Queue
from typing import IO

from freshgraph import __version__, limits, process
from freshgraph.errors import FreshgraphError
from freshgraph.graph import Json

_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "freshgraph", "version": __version__},
}


class _Died(Exception):
    pass


class Session:
    def __init__(self, argv: Sequence[str | Path], cwd: Path, env: Mapping[str, str]) -> None:
        self._argv, self._cwd, self._env = argv, cwd, env
        self._name = Path(argv[0]).name
        self._child: subprocess.Popen[bytes] | None = None
        self._lines: Queue[bytes] = Queue()
        self._turn = threading.Lock()
        self._sent = 0

    def call(self, tool: str, arguments: Json, timeout: float) -> Json:
        """The reply to one tool call. The tools only read, so asking again is safe."""
        with self._turn:
            for _ in range(2):
                answered = False
                try:
                    if self._child is None:
                        self._start(timeout)
                    reply = self._ask("tools/call", {"name": tool, "arguments": arguments}, timeout)
                    answered = True
                    return reply
                except _Died:
                    continue
                finally:
                    if not answered:
                        self.close()
        raise FreshgraphError(
            f"`{self._name} mcp` stopped without an answer.", "Run it yourself to see why."
        )

    def close(self) -> None:
        child, self._child = self._child, None
        if child and child.stdin:
            process.end_group(child)
            with suppress(OSError):
                child.stdin.close()

    def _start(self, timeout: float) -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._child = process.start(self._argv, cwd=self._cwd, env=self._env, **pipes)
        self._lines = Queue()
        threading.Thread(target=_pump, args=(self._child.stdout, self._lines), daemon=True).start()
        self._ask("initialize", _HELLO, timeout)
        self._send({"method": "notifications/initialized"})

    def _send(self, message: Json) -> None:
        assert self._child and self._child.stdin
        try:
            self._child.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self._child.stdin.flush()
        except OSError as error:
            raise _Died from error

    def _ask(self, method: str, params: Json, timeout: float) -> Json:
        self._sent += 1
        self._send({"id": self._sent, "method": method, "params": params})
        deadline, received = time.monotonic() + timeout, 0
        while True:
            process.check_patience(self._name, deadline, timeout)
            try:
                line = self._lines.get(timeout=0.05)
            except Empty:
                continue
            if not line:
                raise _Died
            received += len(line)
            process.check_output(self._name, received, limits.CHILD_OUTPUT_BYTES)
            with suppress(ValueError):  # a stray line of logging
                reply = json.loads(line)
                if isinstance(reply, dict) and reply.get("id") == self._sent:
                    return reply


def _pump(stream: IO[bytes], lines: Queue[bytes]) -> None:
    with stream:
        while line := stream.readline(limits.CHILD_OUTPUT_BYTES + 1):
            lines.put(line)
    lines.put(b"")
