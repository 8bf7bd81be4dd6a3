"""Outside programs that some tests need."""

import os
import shutil
from pathlib import Path

import pytest

# `scripts/test` installs them here when it can.
TOOLS = Path(os.environ.get("FRESHGRAPH_TEST_TOOLS") or Path(__file__).parents[2] / ".tools")


def lacking(what):
    """Skip on a user's machine; fail in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def need(*names):
    """The path of the first of these programs that is installed."""
    folders = [TOOLS / "conda/bin", TOOLS / "npm/node_modules/.bin", os.environ["PATH"]]
    for name in names:
        if found := shutil.which(name, path=os.pathsep.join(map(str, folders))):
            return Path(found)
    return lacking(" or ".join(names))
