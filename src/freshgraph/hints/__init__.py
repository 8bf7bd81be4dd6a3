"""Markdown hint files: an index that routes and a map that orients, in every folder."""

from freshgraph.hints.frame import is_ours
from freshgraph.hints.keeper import Pair, follow, mode, pairs, remove, update_tracked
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
