"""Snapshots that travel through a ref on a git remote."""
