import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from freshgraph.files import lock
from tests.support.programs import lacking

# pip's settings may live in the home folder, which is sealed once tests run.
OUTER = dict(os.environ)


@pytest.fixture(autouse=True)
def no_graphify(tmp_path, monkeypatch):
    """A machine with git and no Graphify, where no warning has been given yet."""
    if sys.platform == "win32":
        pytest.skip("the stand-ins are shell scripts")
    (tmp_path / "path").mkdir()
    (tmp_path / "path/git").symlink_to(shutil.which("git"))
    shutil.copy(Path.home() / ".gitconfig", tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in ("UV_TOOL_DIR", "PIPX_HOME", "PYTHONUSERBASE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def older(shared_folder, monkeypatch):
    """Make a real older release the user's own. It borrows this environment's other packages."""

    def use(version):
        folder = shared_folder / f"graphify-{version}"
        with lock(shared_folder / "older.lock"):
            if not (folder / "bin/graphify").exists():
                _install(folder, version)
        monkeypatch.setenv("GRAPHIFY_PATH", str(folder / "bin/graphify"))
        return folder

    return use


def _install(folder, version):
    from freshgraph.engine.installed.releases import _pip

    venv.create(folder, symlinks=True)
    options = ("--no-deps", "--no-compile", "--retries=1", f"graphifyy=={version}")
    command = [*_pip(), "--python", folder / "bin/python", "install", *options]
    if subprocess.run(command, env=OUTER, capture_output=True).returncode:
        lacking(f"graphifyy {version} from pip's index")
    packages = sysconfig.get_path("purelib", "venv", {"base": folder})
    Path(packages, "borrowed.pth").write_text("\n".join(site.getsitepackages()))


USAGE = """\
Usage: graphify <command>
  add <url>       fetch
    --dir <path>    where
  save-result     keep
    --outcome O     how
  reflect         sum up
    --out FILE      where
  extract <path>  read
    --backend B     which
"""


@pytest.fixture
def stand_in(tmp_path):
    """A `graphify` for states that no release is in. `then` is shell for its other commands."""

    def make(version="0.9.50", folder="path", without="no such word", then="exit 9"):
        program = tmp_path / folder / "graphify"
        program.parent.mkdir(parents=True, exist_ok=True)
        usage = USAGE.replace(without, "gone")
        program.write_text(
            f"#!/bin/sh\ncase $1 in\n--version) echo 'graphify {version}';;\n"
            f"--help) echo '{usage}';;\n*) {then};;\nesac\n"
        )
        program.chmod(0o755)
        return program

    return make
