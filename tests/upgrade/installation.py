"""A virtual environment that holds the released freshgraph, and then today's in the same place."""

import compileall
import io
import json
import os
import shutil
import site
import subprocess
import sysconfig
import tomllib
import venv
import zipfile
from pathlib import Path

from tests.support.programs import lacking

RELEASE = "3cd9ba4"
ROOT = Path(__file__).parents[2]


def unpack_release(folder):
    """Write the released source, from this repository's history, into the folder."""
    done = subprocess.run(
        ["git", "archive", "--format=zip", RELEASE], cwd=ROOT, capture_output=True
    )
    if done.returncode:
        lacking(f"commit {RELEASE} in this repository's history: run `git fetch --unshallow`")
    with zipfile.ZipFile(io.BytesIO(done.stdout)) as archive:
        archive.extractall(folder)
    compileall.compile_dir(folder / "src", quiet=1)
    return folder


def pyproject(source):
    return tomllib.loads((source / "pyproject.toml").read_text("utf-8"))


class Installation:
    """Its dependencies are those of the running tests, so that nothing is downloaded."""

    def __init__(self, folder, source):
        venv.create(folder, symlinks=os.name != "nt")
        paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
        self.python = shutil.which("python", path=paths["scripts"])
        self._packages = Path(paths["purelib"])
        (self._packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
        self._install(source)

    def upgrade(self):
        """Replace the package, as `pip install --upgrade` does."""
        shutil.rmtree(self._packages / "freshgraph")
        self._install(ROOT)

    def _install(self, source):
        """Lay the files out as the source's wheel has them."""
        self.source = source
        wheel = pyproject(source)["tool"]["hatch"]["build"]["targets"]["wheel"]
        for package in wheel["packages"]:
            shutil.copytree(source / package, self._packages / Path(package).name)
        for folder, place in wheel.get("force-include", {}).items():
            shutil.copytree(source / folder, self._packages / place)

    @property
    def command(self):
        return [self.python, "-P", "-m", "freshgraph"]

    def run(self, repo, *args, code=0):
        done = repo.run(*self.command, *args, check=False)
        assert code in (None, done.returncode), f"{args}: {done.stdout}{done.stderr}"
        return done

    def json(self, repo, *args, code=0):
        return json.loads(self.run(repo, *args, "--json", code=code).stdout)

    def evaluate(self, program, *args):
        """Return the JSON that a Python program prints."""
        return json.loads(subprocess.check_output([self.python, "-P", "-c", program, *args]))
