"""Installs the freshgraph that this file belongs to, for `action.yml`.

It runs before anything is installed, so it uses the standard library alone. It changes neither
PATH nor the Python that runs it, and reads no configuration from the repository under test.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

UV = "uv==0.13.15"  # takes seconds where pip takes most of a minute
PINS = "constraints.txt"  # so that pinning the action pins every dependency
PROJECT = Path(__file__).resolve().parents[3]


def install(home: Path) -> Path:
    """Returns the `freshgraph` program."""
    venv = home / "venv"
    programs = venv / ("Scripts" if sys.platform == "win32" else "bin")
    done = home / "installed"
    if not done.exists():  # a job may use the action twice
        home.mkdir(parents=True, exist_ok=True)
        pip = (sys.executable, "-I", "-m", "pip", "--quiet", "--disable-pip-version-check")
        _run(home, *pip, "install", "--upgrade", "--root-user-action=ignore", "--target=uv", UV)
        uv = (_find_uv(home / "uv"), "--quiet", "--no-config")
        _run(home, *uv, "venv", "--clear", "--python", sys.executable, venv)
        shutil.copy(PROJECT / PINS, home)  # uv would split its full path at a space
        _run(home, *uv, "pip", "install", "--python", venv, "--constraint", PINS, PROJECT)
        done.touch()
    return programs / "freshgraph"


def main() -> None:
    pins = hashlib.sha256((PROJECT / PINS).read_bytes()).hexdigest()[:12]
    origin = hashlib.sha256(os.fsencode(PROJECT)).hexdigest()[:12]
    # The store's path is part of a cache's identity, so it is the same in every run.
    folder = Path(os.environ["RUNNER_TEMP"], "freshgraph")
    outputs = {
        "program": install(folder / origin),
        "store": folder / "store",
        "reports": folder / f"report-{os.urandom(4).hex()}",
        "cache-key": f"freshgraph-{sys.platform}-{pins}-",
    }
    with open(os.environ["GITHUB_OUTPUT"], "a", encoding="utf-8") as file:
        file.writelines(f"{name}={value}\n" for name, value in outputs.items())


def _find_uv(target: Path) -> Path:
    return next(path for path in target.glob("*/uv*") if path.name in ("uv", "uv.exe"))


def _run(folder: Path, *argv: str | Path) -> None:
    if subprocess.run(argv, cwd=folder, stdin=subprocess.DEVNULL).returncode:
        sys.exit("freshgraph could not be installed. Check that the runner can reach PyPI.")


if __name__ == "__main__":
    main()
