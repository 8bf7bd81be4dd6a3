"""Getting git to call us, beside whatever hooks the user has."""

from freshgraph.hooks.health import describe

__all__ = ["describe"]
