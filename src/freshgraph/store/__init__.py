"""Snapshots and other data that can be rebuilt. docs/architecture.md gives the format."""
