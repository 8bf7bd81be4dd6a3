"""Changed files that cannot be analysed, and settings that cannot be read, with the reasons."""

from collections.abc import Collection

from freshgraph.impact.model import Unknown
from freshgraph.index import file_kinds
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import level_of


def rows(base: CodeIndex, head: CodeIndex, paths: Collection[str]) -> list[Unknown]:
    reasons = {path: _reason(base, head, path) for path in paths} | head.unreadable_settings(paths)
    return [Unknown(path, reason) for path, reason in reasons.items() if reason]


def _reason(base: CodeIndex, head: CodeIndex, path: str) -> str:
    if reason := head.tree.left_out.get(path) or base.tree.left_out.get(path):
        return reason
    if not head.ws.settings.in_scope(path):
        return "outside the scope"
    if level_of(path) == "none":
        return file_kinds.describe(path)
    if path in head.files and (problem := head.outline(path).problem):
        return problem
    if path in base.files and (problem := base.outline(path).problem):
        return f"in the base: {problem}"
    return ""
