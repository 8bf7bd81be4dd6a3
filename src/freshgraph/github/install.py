"""Installs the freshgraph that this file belongs to, for `action.yml`.

It runs before anything is installed, so it uses the standard library alone. It changes neither
PATH nor the Python that runs it, and reads no configuration from the repository under test.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

UV = "uv==0.13.15"  # takes seconds where pip takes most of a minute
PINS = "constraints.txt"  # so that pinning the action pins every dependency
PROJECT = Path(__file__).resolve().parents[3]
NAME = re.compile(r"[A-Za-z0-9_.-]{0,64}")  # fits a file name, a cache key and an HTML comment
NAME_RULE = "up to 64 letters, digits, dots, hyphens and underscores"

# A job's settings for pip and uv are meant for its own packages. These words mark the ones that
# apply to us too: where packages come from, how to reach them, and where to cache them.
_SHARED_SETTING = re.compile(
    "INDEX|FIND_LINKS|OFFLINE|PROXY|CERT|TLS|HOST|KEYRING|TIMEOUT|RETRIES|CACHE|PIP_CONFIG_FILE"
)
# A runner's pip.conf may turn these on, and variables override it.
_PIP_SWITCHES = ("PIP_REQUIRE_VIRTUALENV", "PIP_REQUIRE_HASHES", "PIP_USER")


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
    name, artifact = os.environ.get("NAME", ""), os.environ.get("ARTIFACT", "")
    if not NAME.fullmatch(name):
        sys.exit(f"The input `name` takes {NAME_RULE}.")
    suffix = f"-{name}" if name else ""
    pins = hashlib.sha256((PROJECT / PINS).read_bytes()).hexdigest()[:12]
    origin = hashlib.sha256(os.fsencode(PROJECT)).hexdigest()[:12]
    folder = Path(os.environ["RUNNER_TEMP"], "freshgraph")
    # The store's path is part of a cache's identity, so it is the same in every run.
    store = folder / f"store{suffix}"
    outputs = {
        "program": install(folder / origin),
        "store": store,
        "new-store": "false" if store.exists() else "true",
        "reports": folder / f"report-{os.urandom(4).hex()}",
        "artifact": f"{artifact.strip()}{suffix}",
        "cache-key": f"freshgraph{suffix}-{sys.platform}-{pins}-",
    }
    with open(os.environ["GITHUB_OUTPUT"], "a", encoding="utf-8") as file:
        file.writelines(f"{key}={value}\n" for key, value in outputs.items())


def _find_uv(target: Path) -> Path:
    return next(path for path in target.glob("*/uv*") if path.name in ("uv", "uv.exe"))


def _environment() -> dict[str, str]:
    """Return the job's environment without its settings for Python and for its own packages."""
    env = dict.fromkeys(_PIP_SWITCHES, "0")
    for key, value in os.environ.items():
        if not key.startswith(("PIP_", "UV_", "PYTHON")) or _SHARED_SETTING.search(key):
            env[key] = value
    return env


def _run(folder: Path, *argv: str | Path) -> None:
    if subprocess.run(argv, cwd=folder, env=_environment(), stdin=subprocess.DEVNULL).returncode:
        sys.exit(
            "freshgraph could not be installed; the installer's reason is above. "
            "A runner that cannot reach PyPI needs PIP_INDEX_URL and UV_DEFAULT_INDEX."
        )


if __name__ == "__main__":
    main()
