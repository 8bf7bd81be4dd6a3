"""The definitions of one file and the names that they use."""

from freshgraph.outline.model import MODULE, Definition, Export, Import, Outline, Parameter, Use

# Part of every cache key: raise it whenever any outline would come out differently.
VERSION = "41"

__all__ = ["MODULE", "VERSION", "Definition", "Export", "Import", "Outline", "Parameter", "Use"]
