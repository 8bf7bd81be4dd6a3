"""Questions to the graph: search, explain and path."""
