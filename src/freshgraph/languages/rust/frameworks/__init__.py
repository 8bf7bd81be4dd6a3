"""Rust's frameworks."""
