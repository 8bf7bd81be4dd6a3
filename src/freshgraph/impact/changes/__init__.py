"""What changed between two trees, symbol by symbol."""
