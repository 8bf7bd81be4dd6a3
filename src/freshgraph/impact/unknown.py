"""Changed files that cannot be analysed, and settings that cannot be read, with the reasons."""

from collections.abc import Collection

from freshgraph.impact.model import Unknown
from freshgraph.impact.upgrades import Upgrades
from freshgraph.index import file_kinds
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.packages import owner_of
from freshgraph.languages.registry import level_of
from freshgraph.paths import base_name


def rows(
    base: CodeIndex, head: CodeIndex, paths: Collection[str], upgrades: Upgrades
) -> list[Unknown]:
    reasons = {path: _reason(base, head, path) for path in paths}
    for path in filter(head.ws.settings.in_scope, upgrades.read):
        if reasons.get(path) and level_of(path) == "none":
            reasons[path] = "" if _only_lists_packages(path) else "only its dependencies were read"
    reasons |= upgrades.problems
    reasons |= head.unreadable_settings(paths)
    return [Unknown(path, reason) for path, reason in reasons.items() if reason]


def _only_lists_packages(path: str) -> bool:
    language = owner_of(path)
    if language is None:
        return True
    return not language.is_manifest(path) and base_name(path) not in language.workspace_files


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
