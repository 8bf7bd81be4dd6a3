"""What the benchmarks share: running and measuring a command, cloning, printing a table.

POSIX only, since CPU time and peak memory come from `wait4`.
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

Argument = str | Path

FRESHGRAPH = [str(Path(sys.executable).with_name("freshgraph"))]
GRAPHIFY = [sys.executable, "-P", "-m", "graphify"]
ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONDONTWRITEBYTECODE": "",  # or some tools would be timed compiling themselves
    "GIT_AUTHOR_NAME": "Benchmark",
    "GIT_AUTHOR_EMAIL": "benchmark@example.invalid",
    "GIT_COMMITTER_NAME": "Benchmark",
    "GIT_COMMITTER_EMAIL": "benchmark@example.invalid",
    # The peers report usage and look for updates unless told not to.
    "DO_NOT_TRACK": "1",
    "SCARF_ANALYTICS": "false",
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DOWNLOAD": "1",
    "CODEGRAPH_NO_DAEMON": "1",
}
UNDEFINED = "defined_nowhere"  # a call of it can link to nothing
_EDITABLE = (".go", ".java", ".js", ".py", ".rs", ".ts")
_FUNCTIONS = {
    ".go": "func NAME() {}",
    ".java": "class NAME { static void NAME() {} }",
    ".js": "function NAME() {}",
    ".py": "def NAME(): pass",
    ".rs": "fn NAME() {}",
    ".ts": "function NAME() {}",
}
_RETURN = re.compile(rb"^([ \t]+)return\b", re.MULTILINE)


class Cost(NamedTuple):
    wall: float  # seconds
    cpu: float  # seconds, with every child process that was waited for
    peak: float  # MiB resident, of the largest single process unless `measure` was told otherwise
    output: str = ""


def measure(
    command: Sequence[Argument],
    cwd: Path,
    *,
    env: Mapping[str, str] | None = None,
    ok: Iterable[int] = (0,),
    all_processes: bool = False,
) -> Cost:
    """Run a command to its end. Stops the benchmark on an exit code that is not in `ok`.

    With `all_processes`, on Linux, the peak is that of the command and its descendants together.
    """
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            command,
            cwd=cwd,
            env={**os.environ, **ENVIRONMENT, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
        )
        done, samples = threading.Event(), [0.0]
        if all_processes:
            threading.Thread(target=_sample, args=(child.pid, done, samples)).start()
        try:
            _, status, usage = os.wait4(child.pid, 0)
        finally:
            done.set()
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read().decode(errors="replace")
        if child.returncode not in ok:
            errors.seek(0)
            said = text + errors.read().decode(errors="replace")
            sys.exit(f"{' '.join(map(str, command))} exited {child.returncode}:\n{said[-2000:]}")
    peak = usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)
    return Cost(wall, usage.ru_utime + usage.ru_stime, max(peak, *samples), text)


def _sample(pid: int, done: threading.Event, samples: list[float]) -> None:
    pause = 0.2
    while not done.wait(pause):
        start = time.thread_time()
        samples.append(_memory(pid))
        pause = max(0.2, 50 * (time.thread_time() - start))  # at most 2% of a core


def _memory(pid: int, parents: Sequence[str] = ()) -> float:
    """MiB of a process and its descendants, counting shared pages once."""
    try:
        own = Path(f"/proc/{pid}/smaps_rollup").read_text().partition("Pss:")[2].split()[:1]
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:
        return 0
    if own == parents:  # until it starts its program, a child reports its parent's memory
        return 0
    children = map(int, " ".join(lists).split())
    return sum(map(int, own)) / 1024 + sum(_memory(child, own) for child in children)


def total(costs: Sequence[Cost]) -> Cost:
    """The cost of commands run one after the other."""
    return Cost(sum(c.wall for c in costs), sum(c.cpu for c in costs), max(c.peak for c in costs))


def median(costs: Sequence[Cost]) -> Cost:
    wall, cpu, peak = (statistics.median(cost[field] for cost in costs) for field in range(3))
    return Cost(wall, cpu, peak)


def git(cwd: Path, *args: Argument) -> str:
    return measure(["git", *args], cwd).output.strip()


def clone(source: Path, target: Path) -> Path:
    """A private clone of a repository. A plain folder becomes a repository of one commit."""
    if (source / ".git").exists():
        git(target.parent, "clone", "--quiet", source.resolve(), target)
    else:
        shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"))
        git(target, "init", "--quiet")
        commit(target, "Import")
    return target


def commit(root: Path, message: str) -> None:
    git(root, "add", "--all")
    git(root, "-c", "commit.gpgsign=false", "commit", "--quiet", "--message", message)


def editable_files(root: Path) -> list[str]:
    """The files of the main language that are not tests and that `edit` can change, by size."""
    paths = [p for p in git(root, "ls-files", "-z").split("\0") if p.endswith(_EDITABLE)]
    main = statistics.mode(Path(path).suffix for path in paths)
    own = (path for path in paths if path.endswith(main) and "test" not in path.lower())
    # One at a time: a child's peak memory is never reported as less than ours.
    editable = (path for path in own if _RETURN.search((root / path).read_bytes()))
    return sorted(editable, key=lambda path: ((root / path).stat().st_size, path))


def edit(file: Path, callee: str = UNDEFINED) -> None:
    """Add a call before the first `return`. That changes a body and moves all lines after it."""
    call = rb"\1" + callee.encode() + rb"();\n\g<0>"
    file.write_bytes(_RETURN.sub(call, file.read_bytes(), count=1))


def define(file: Path, name: str) -> None:
    """Append a function, so that an `edit` that calls it adds a link."""
    with file.open("a") as end:
        end.write(f"\n{_FUNCTIONS[file.suffix].replace('NAME', name)}\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """An aligned Markdown table. Floats get three significant digits."""
    cells = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        print("| " + " | ".join(map(str.ljust, row, widths)) + " |")
    print(flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return "" if value is None else str(value)
