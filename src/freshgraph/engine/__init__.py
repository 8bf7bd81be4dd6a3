"""Graphify, behind these names and `builder.build`. Importing them imports none of Graphify."""

from freshgraph.engine.inputs import is_resolution_input
from freshgraph.engine.lock import rebuild_lock
from freshgraph.engine.versions import VERSION, identity

__all__ = ["VERSION", "identity", "is_resolution_input", "rebuild_lock"]
