"""From a tree to its snapshot, and from a snapshot to `graph.json`."""
