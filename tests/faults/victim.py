"""Runs commands in forked children, each killed at a chosen line of freshgraph's code.

Reads `[module, argv, files, line]` as JSON lines. `files` says whose lines count; with line 0 the
child is spared. Answers with how many lines it ran, or null when it was killed.
"""

import json
import os
import signal
import sys

from freshgraph.cli import main, worker
from freshgraph.operations import core, refresh  # noqa: F401 (loaded once, not in each child)


def run(module, argv, files, fatal, answer):
    lines = 0

    def trace(frame, event, arg):
        nonlocal lines
        if not any(part in frame.f_code.co_filename for part in files):
            return None
        lines += event == "line"
        if lines == fatal and fatal:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace

    sys.argv[1:] = argv
    os.dup2(2, 1)
    sys.settrace(trace)
    try:
        {"main": main, "worker": worker}[module].main()
    finally:
        sys.settrace(None)
        os.write(answer, str(lines).encode())
        os._exit(0)


for request in sys.stdin:
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        run(*json.loads(request), writer)
    os.close(writer)
    os.waitpid(child, 0)
    print(os.read(reader, 99).decode() or "null", flush=True)
    os.close(reader)
