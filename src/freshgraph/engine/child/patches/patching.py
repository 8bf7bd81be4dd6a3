"""Reaching Graphify's modules, and replacing one of their names wherever it was imported."""

import sys
from importlib import import_module
from typing import Any


def module(name: str) -> Any:
    # `import graphify.extract as x` is ambiguous: the package also exports a function `extract`.
    return import_module(f"graphify.{name}")


def replace(pairs: list[tuple[object, object]]) -> None:
    """Put each pair's second in the place of its first, in every module of Graphify."""
    new = {id(old): replacement for old, replacement in pairs}
    for name, loaded in list(sys.modules.items()):
        if name.startswith("graphify."):
            names = vars(loaded)
            names.update({key: new[id(value)] for key, value in names.items() if id(value) in new})
