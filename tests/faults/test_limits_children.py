"""Children that never end or never fall silent, under the caps on memory and CPU time."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.faults.capped import after, assert_refused, cap, capped, only_on_linux
from tests.support.fakes import Fake
from tests.support.waiting import eventually, is_gone

pytestmark = only_on_linux

# An hour passes at a signal, so the test need not guess how long the engine takes to start.
CLOCK = (
    "import signal, time, types; late = [];"
    " signal.signal(signal.SIGUSR1, lambda *_: late.append(limits.BUILD_SECONDS));"
    " process.time = types.SimpleNamespace(monotonic=lambda: time.monotonic() + sum(late))"
)


def engines_under(pid):
    listing = subprocess.run(
        ["ps", "-o", "pid=,args=", "-ww", f"--ppid={pid}"], capture_output=True
    )
    return [int(row.split()[0]) for row in listing.stdout.splitlines() if b"engine.child" in row]


@pytest.mark.skipif(sys.platform == "linux" and len(os.sched_getaffinity(0)) < 2, reason="one core")
def test_a_build_ends_after_an_hour_with_all_its_workers(repo, cli, tmp_path):
    cli(repo, "sync")
    before = repo.graph()
    source = "".join(f"def f{n}():\n    return f{n + 1}()\n" for n in range(500))
    repo.write({f"slow{n}.py": source for n in range(40)})
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    options = {"cwd": repo.root, "env": {**os.environ, "TMPDIR": str(scratch)}, "preexec_fn": cap}
    with subprocess.Popen([*after(CLOCK), "sync"], stderr=subprocess.PIPE, **options) as command:
        (engine,) = eventually(lambda: engines_under(command.pid))
        workers = eventually(lambda: engines_under(engine))
        os.killpg(engine, signal.SIGSTOP)
        command.send_signal(signal.SIGUSR1)
        said = command.communicate()[1].decode()
    # A second build, on the plain path, would have had its own hour and succeeded.
    assert (command.returncode, "did not finish in 60 minutes" in said) == (2, True), said
    assert eventually(lambda: all(map(is_gone, [engine, *workers])), 10)
    assert (repo.graph(), list(scratch.iterdir())) == (before, [])


def flooder(folder, line):
    """A program that notes its process id, and then writes without end."""
    program = folder / "flooder"
    program.write_text(f'#!/bin/sh\necho $$ >> "$0.pids"\nexec {line}\n')
    program.chmod(0o755)
    return program


def assert_ended(program):
    assert all(map(is_gone, Path(f"{program}.pids").read_text().split()))


@pytest.mark.parametrize("line", ["cat /dev/zero", "cat /dev/zero >&2", "yes"])
def test_a_flooding_child_is_ended(repo, tmp_path, line):
    program = flooder(tmp_path, line)
    done = capped(repo, "gitnexus", "index", GITNEXUS_PATH=str(program))
    assert_refused(done, "flooder wrote more than 16 MiB")
    assert_ended(program)


def test_a_flooding_server_is_ended(repo, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("GITNEXUS_PATH", str(Fake("gitnexus", tmp_path / "bin").path))
    cli(repo, "gitnexus", "index")
    program = flooder(tmp_path, "cat /dev/zero")
    done = capped(repo, "gitnexus", "list-repos", GITNEXUS_PATH=str(program))
    assert_refused(done, "flooder wrote more than 16 MiB")
    assert_ended(program)
