"""What Windows does differently, set up on whatever system runs the tests."""

import errno
import gc
import io
import os
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import pytest

from freshgraph import files
from freshgraph.cli import base
from freshgraph.git import checkout, worktree
from freshgraph.git.blobs import read_blobs
from freshgraph.git.repo import Repo
from freshgraph.git.tree import of_head
from tests.support.hooked import script
from tests.support.platforms import shell_stand_ins
from tests.support.repos import FRESHGRAPH


@shell_stand_ins
@pytest.mark.usefixtures("own_store")
def test_a_git_in_the_current_folder_is_not_run(repo, tmp_path):
    """Windows searches the current folder first, as POSIX does with `.` at the start of PATH."""
    ran = tmp_path / "ran"
    script(repo.root / "git", f"#!/bin/sh\necho \"$@\" >> '{ran}'\nexit 1\n")
    repo.commit()
    env = {**os.environ, "PATH": f".{os.pathsep}{os.environ['PATH']}", "FRESHGRAPH_PLAIN": "1"}
    repo.freshgraph("sync", env=env)
    assert "f()" in repo.labels()
    assert not ran.exists()
    # Graphify's process stands in a copy of the tree, and starts programs by name.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", env["PATH"])
        child = checkout.environment(of_head(Repo.discover(repo.root)))
    assert repo.run("git", "--version", env=child).stdout.startswith("git version")
    assert child["NoDefaultCurrentDirectoryInExePath"]


def test_piped_output_is_utf8_whatever_the_code_page(repo):
    repo.write({"test_价格.py": "def test_price():\n    pass\n"})
    env = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*FRESHGRAPH, "tests"], cwd=repo.root, env=env, capture_output=True)
    assert done.stdout == "test_价格.py\n".encode()


def test_piped_lines_end_in_a_line_feed(monkeypatch):
    pipe = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(pipe, "cp1252", newline="\r\n"))
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    monkeypatch.setattr(sys, "argv", ["say"])
    monkeypatch.setattr(base.signal, "signal", lambda *_: None)
    monkeypatch.setattr(base, "collect_rarely", lambda: None)
    with pytest.raises(SystemExit):
        base.launch(click.Command("say", callback=lambda: click.echo("a·\nb")))
    assert pipe.getvalue() == "a·\nb\n".encode()


@pytest.fixture
def hold_open(monkeypatch):
    """`hold_open(name, n)` makes the next n attempts to replace or delete such a file fail."""
    refusals = {}

    def guarded(change):
        def attempt(*paths, **options):
            for name in (Path(path).name for path in paths):
                if refusals.get(name):
                    refusals[name] -= 1
                    raise PermissionError(errno.EACCES, "Access is denied", name)
            return change(*paths, **options)

        return attempt

    monkeypatch.setattr(os, "replace", guarded(os.replace))
    monkeypatch.setattr(os, "unlink", guarded(os.unlink))
    monkeypatch.setattr(files, "_RETRY_SECONDS", [0] * 8)
    return refusals.__setitem__


def test_a_refresh_waits_for_readers(repo, cli, hold_open):
    cli(repo, "sync")
    repo.commit({"new.py": "def added():\n    pass\n"})
    for name in ("graph.json", ".graphify_labels.json", "published", "number", "request"):
        hold_open(name, 3)
    cli(repo, "sync")
    assert "added()" in repo.labels()


def test_a_graph_that_stays_open_keeps_its_labels(repo, cli, hold_open):
    def published():
        return {path.name: path.read_bytes() for path in repo.root.glob("graphify-out/*.json*")}

    cli(repo, "sync")
    repo.write({"graphify-out/.graphify_labels.json": '{"0": "Sums"}'})
    before = published()
    repo.commit({"new.py": "def added():\n    pass\n"})
    hold_open("graph.json", 1000)
    assert "close the program that has it open" in cli(repo, "sync", code=2).err
    assert published() == before


@shell_stand_ins
def test_stopping_a_read_early_does_not_hang_behind_a_launcher(repo, tmp_path, monkeypatch):
    """Git for Windows' `cmd\\git.exe` starts the real git as a child, which outlives it."""
    git = Repo.discover(repo.root)
    more_than_a_pipe_holds = [repo.git("rev-parse", "HEAD:a.py")] * 20_000
    script(tmp_path / "cmd/git", f"#!/bin/sh\n'{shutil.which('git')}' \"$@\"\nexit $?\n")
    monkeypatch.setenv("PATH", str(tmp_path / "cmd"), prepend=os.pathsep)
    blobs = read_blobs(git, more_than_a_pipe_holds)
    assert next(blobs).startswith(b"def f")
    pipe = blobs.gi_frame.f_locals["git"].stdout
    with ThreadPoolExecutor() as pool, pipe:  # closing the pipe frees a thread that hangs
        pool.submit(blobs.close).result(timeout=20)


def test_read_only_copies_of_uncommitted_files_are_removed(repo, monkeypatch):
    def unlink(path, *, dir_fd=None, unlink=os.unlink):
        if not os.stat(path, dir_fd=dir_fd).st_mode & stat.S_IWUSR:
            raise PermissionError(errno.EACCES, "Access is denied", path)
        unlink(path, dir_fd=dir_fd)

    repo.write({"a.py": "uncommitted = True\n"})
    tree = worktree.of_worktree(Repo.discover(repo.root))
    folder = tree.objects
    assert any(path.is_file() for path in folder.rglob("*"))
    monkeypatch.setattr(os, "unlink", unlink)
    del tree
    gc.collect()
    assert not folder.exists()


def test_a_path_past_260_characters_is_left_out_of_the_checkout(repo, tmp_path, monkeypatch):
    def open_short(path, *args, open=Path.open):
        if len(str(path)) >= 260:
            raise FileNotFoundError(errno.ENOENT, "No such file or directory", path)
        return open(path, *args)

    tree = of_head(Repo.discover(repo.root))
    long = "d" * 100 + "/" + "f" * 150 + ".py"
    blobs = checkout.Blobs()
    blobs.env = checkout.environment(tree)
    monkeypatch.setattr(Path, "open", open_short)
    private = checkout.Checkout({**tree.files, long: tree.files["a.py"]}, blobs)
    assert private.write_to(tmp_path / "copy") == [long]
    assert (tmp_path / "copy/test_c.py").exists()
