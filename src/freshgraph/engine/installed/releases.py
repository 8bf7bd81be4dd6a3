"""The newest Graphify, as pip sees it: with the user's index, proxy and certificates."""

import re
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

from packaging.version import InvalidVersion, Version

from freshgraph import process
from freshgraph.engine.installed.locate import PACKAGE
from freshgraph.errors import FreshgraphError

_OPTIONS = ("--disable-pip-version-check", "--no-input", "--retries=1", "--timeout=15")


def newest() -> Version:
    done = process.run([*_pip(), "index", "versions", PACKAGE, *_OPTIONS], timeout=120)
    found = re.search(rf"(?m)^{PACKAGE} \((\S+)\)", done.stdout)
    try:
        return Version(found[1] if found else "")
    except InvalidVersion:
        raise FreshgraphError(
            f"pip's index did not list {PACKAGE} ({done.last_words}).",
            "Check the network and `pip config list`.",
        ) from None


def _pip() -> list[str]:
    if find_spec("pip"):
        return [sys.executable, "-P", "-m", "pip"]
    # Environments made by uv and pipx have no pip, but most Pythons carry its wheel.
    bundled = Path(sysconfig.get_path("stdlib"), "ensurepip", "_bundled")
    if wheel := next(bundled.glob("pip-*.whl"), None):
        return [sys.executable, "-P", str(wheel / "pip")]
    if program := process.find_program("pip3") or process.find_program("pip"):
        return [str(program)]
    raise FreshgraphError("`version --check` asks pip, and there is none.", "Install pip.")
