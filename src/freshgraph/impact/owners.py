"""Who owns which files, by a CODEOWNERS file as GitHub reads it."""

import re
from collections.abc import Iterable

from freshgraph.git.tree import Tree
from freshgraph.impact.model import Owner
from freshgraph.text import decode

_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
_FIELD = re.compile(r"(?:\\.|[^\s\\])+")
_ESCAPE = re.compile(r"\\([ #])")

Rule = tuple[str, list[str]]


def owners(tree: Tree, paths: Iterable[str]) -> list[Owner]:
    """Those with the most files first."""
    place = next((place for place in _PLACES if place in tree.files), None)
    rules = parse(decode(tree.blob(place) or b"")) if place else []
    owned: dict[str, list[str]] = {}
    for path in sorted(set(paths)) if rules else ():
        last = next((names for pattern, names in reversed(rules) if matches(pattern, path)), [])
        for name in last:
            owned.setdefault(name, []).append(path)
    ordered = sorted(owned.items(), key=lambda item: (-len(item[1]), item[0]))
    return [Owner(name, files) for name, files in ordered]


def parse(text: str) -> list[Rule]:
    rules = []
    for line in text.split("\n"):
        fields = _FIELD.findall(line)
        end = next((at for at, field in enumerate(fields) if field[0] == "#"), len(fields))
        if end and fields[0][0] != "!":
            names = [name for name in fields[1:end] if "@" in name]
            rules.append((_ESCAPE.sub(r"\1", fields[0]), list(dict.fromkeys(names))))
    return rules


def matches(pattern: str, path: str) -> bool:
    """As in .gitignore, but brackets are plain text and `docs/*` stays out of subfolders."""
    from fnmatch import fnmatchcase

    wanted = [part.replace("[", "[[]") for part in pattern.split("/") if part]
    if "/" not in pattern.rstrip("/"):
        wanted.insert(0, "**")
    parts = path.split("/")
    taken = {0}  # how many parts of the path the pattern may have used up
    for glob in wanted:
        if glob == "**":
            taken = set(range(min(taken), len(parts))) if taken else taken
        else:
            taken = {at + 1 for at in taken if at < len(parts) and fnmatchcase(parts[at], glob)}
    if pattern.endswith(("/", "**")):
        return any(at < len(parts) for at in taken)
    return len(parts) in taken if pattern.endswith("/*") else bool(taken)
