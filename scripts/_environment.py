"""Setting up `.venv` and `.tools` for the scripts beside this file. Standard library only."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV, TOOLS = ROOT / ".venv", ROOT / ".tools"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
# With the suffix, because before Python 3.12 `shutil.which` adds none to a full path.
PYTHON = BIN / ("python.exe" if os.name == "nt" else "python")
CONDA_PACKAGES = (
    "act=0.2.87",
    "actionlint=1.7.12",
    "nodejs=26.10.0",
    "ripgrep=15.2",
    "fd-find=10.4",
)
# A git without config-based hooks and one with them. Neither goes on PATH.
GITS = {"git-old": "git=2.39.2", "git-new": "git=2.56.0"}
# What `tests --run` is tried with, each in a folder of its own. Gradle uses the machine's Java.
RUNNERS = {
    "go": ("go-nocgo=1.26.3",),
    "gradle": ("--no-deps", "gradle=9.3.1"),
    "python3.10": ("python=3.10",),
    "python3.14": ("python=3.14",),
}
NPM_FOLDERS = ("npm", "npm-old")


def run(*argv: object) -> int:
    """Run a program from the root, with what we installed first on PATH."""
    folders = [BIN, TOOLS / "conda/bin", TOOLS / "npm/node_modules/.bin", os.environ["PATH"]]
    path = os.pathsep.join(map(str, folders))
    if not (program := shutil.which(str(argv[0]), path=path)):
        print(f"{argv[0]} was not found.", file=sys.stderr)
        return 127
    # Without cached bytecode, each of the tests' many processes would compile all that it imports.
    env = {**os.environ, "PATH": path, "PYTHONDONTWRITEBYTECODE": ""}
    if os.name == "nt":  # the tests read and write their own text files as UTF-8
        env["PYTHONUTF8"] = "1"
    return subprocess.call([program, *map(str, argv[1:])], cwd=ROOT, env=env)


def install_python(extra: str = "") -> None:
    if not (3, 11, 5) <= sys.version_info < (3, 15):
        sys.exit(f"Graphify needs Python 3.11.5 to 3.14; this is {sys.version.split()[0]}.")
    if not (VENV / "pyvenv.cfg").exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    wanted = "".join(
        (ROOT / name).read_text("utf-8") for name in ("pyproject.toml", "constraints.txt")
    )
    pip = (PYTHON, "-m", "pip", "install", "--quiet", "--constraint", "constraints.txt")
    if not _once(VENV / f"installed{extra}", wanted, *pip, "--editable", f".{extra}"):
        sys.exit("pip could not install freshgraph.")


def install_tools() -> None:
    """Node, act, Pi and the like. Without them some tests skip, which CI does not allow."""
    manager = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
    if manager and os.name != "nt":
        create = (manager, "create", "--yes", "--quiet", "--override-channels")
        prefixes = {"conda": CONDA_PACKAGES, **{name: (git,) for name, git in GITS.items()}}
        for name, packages in {**prefixes, **RUNNERS}.items():
            where = ("--channel", "conda-forge", "--prefix", TOOLS / name)
            _once(TOOLS / f"{name}.installed", str(packages), *create, *where, *packages)
    else:
        print("With no micromamba, mamba or conda, some tests may skip.", file=sys.stderr)
    for name in NPM_FOLDERS:
        folder = TOOLS / name
        folder.mkdir(parents=True, exist_ok=True)
        manifest = Path(shutil.copy(ROOT / "tests" / name / "package.json", folder))
        quiet = ("--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock", "--silent")
        wanted = manifest.read_text("utf-8")
        _once(folder / "installed", wanted, "npm", "install", "--prefix", folder, *quiet)


def _once(stamp: Path, wanted: str, *argv: object) -> bool:
    if stamp.exists() and stamp.read_text("utf-8") == wanted:
        return True
    print(f"Installing into {stamp.parent.relative_to(ROOT)} ...", file=sys.stderr, flush=True)
    if run(*argv):
        return False
    stamp.write_text(wanted, "utf-8")
    return True
