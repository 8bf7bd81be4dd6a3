"""From a name in a file to its definition, with no graph: one resolver for each language."""
