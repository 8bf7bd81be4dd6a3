"""Checks of the graph, the hooks and the tools. Each fault comes with its mend."""
