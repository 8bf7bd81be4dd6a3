"""Keep a Graphify code graph current, and see what a change affects."""

__all__ = ["__version__"]
__version__ = "0.2.0"
