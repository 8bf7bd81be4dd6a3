"""References that a change leaves broken."""
