"""Graphify, behind five names. Importing this package imports none of Graphify."""

from freshgraph.engine.builder import build
from freshgraph.engine.inputs import is_resolution_input
from freshgraph.engine.lock import rebuild_lock
from freshgraph.engine.versions import VERSION, identity

__all__ = ["VERSION", "build", "identity", "is_resolution_input", "rebuild_lock"]
