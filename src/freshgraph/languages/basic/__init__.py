"""The basic languages."""
