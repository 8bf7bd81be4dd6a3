"""The rules of JavaScript's frameworks and tools."""
