"""The table of all operations."""

import pkgutil
from importlib import import_module

from freshgraph import operations
from freshgraph.operations.base import REGISTRY, Operation


def table() -> dict[str, Operation]:
    for module in pkgutil.iter_modules(operations.__path__):
        import_module(f"{operations.__name__}.{module.name}")
    return dict(sorted(REGISTRY.items()))
