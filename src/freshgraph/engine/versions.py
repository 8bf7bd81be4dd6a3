"""Which Graphify and which grammars are installed."""

import os
import sys
from functools import cache

VERSION = "0.9.113"
FORMAT = 1  # raise it when the same tree and Graphify give another `Build`

_SUFFIX = ".dist-info"
_PREFIXES = ("graphifyy-", "tree_sitter", "robotframework-")


@cache
def installed() -> dict[str, str]:
    """Versions by package, from folder names: importlib.metadata takes 30 ms to import."""
    found: dict[str, str] = {}
    for folder in filter(None, sys.path):
        try:
            names = os.listdir(folder)
        except OSError:
            continue
        for name in sorted(names):
            if name.endswith(_SUFFIX) and name.lower().startswith(_PREFIXES):
                package, _, version = name.removesuffix(_SUFFIX).rpartition("-")
                found.setdefault(package.lower(), version)
    return found


def identity() -> str:
    """Everything besides the tree that decides the graph."""
    packages = (f"{name}={version}" for name, version in sorted(installed().items()))
    return " ".join([f"engine={FORMAT}", *packages])
