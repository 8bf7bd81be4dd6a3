"""The tree-sitter grammar of each dialect."""

GRAMMARS = {
    "typescript": "typescript:language_typescript",
    "tsx": "typescript:language_tsx",
    "javascript": "javascript",
}
