"""The dialects: the tree-sitter grammar of each, and which have types."""

GRAMMARS = {
    "typescript": "typescript:language_typescript",
    "tsx": "typescript:language_tsx",
    "javascript": "javascript",
}


def is_typed(path: str) -> bool:
    """Whether a compiler holds the file to its declared types."""
    return path.endswith((".ts", ".tsx", ".mts", ".cts"))
