"""The process that runs Graphify. Nothing here is imported by its parent."""
