"""The real command, in a process with little memory and CPU time. Its children inherit the caps."""

import json
import os
import sys

import pytest

from freshgraph.limits import MIB

only_on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")

MEMORY, CPU_SECONDS = 768 * MIB, 60
HUGE = 8 * 1024 * MIB


def cap():
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def capped(repo, *args, stdin=None, **env):
    options = {"stdin": stdin, "preexec_fn": cap, "env": {**os.environ, **env}}
    return repo.freshgraph(*args, check=False, **options)


def answer(repo, *args):
    done = capped(repo, *args, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def after(statement):
    """The command line of a freshgraph that first runs a statement on `limits` or `process`."""
    code = f"from freshgraph import limits, process; {statement}; import freshgraph.__main__"
    return [sys.executable, "-P", "-c", code]


def hollow(path, size=HUGE):
    """A huge file that takes no room."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.truncate(size)
    return path


def assert_refused(done, cause):
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr[-2000:]
