"""The Pi extension: its installer, and the logic that its TypeScript calls."""
