"""Quicker ways to the plain path's graph. They lean on private names of one Graphify version."""
