"""Markdown hint files: an index that routes and a map that orients, in every folder."""

from freshgraph.hints.markers import is_ours
from freshgraph.hints.update import Pair, follow, mode, pairs, remove, update_tracked
from freshgraph.hints.validate import Problem, check

__all__ = [
    "Pair",
    "Problem",
    "check",
    "follow",
    "is_ours",
    "mode",
    "pairs",
    "remove",
    "update_tracked",
]
