"""Endpoints, packages and upgrades, in the groups and words that every format shares."""

from collections import Counter

from freshgraph.impact.model import EntryPoint, Package, Report, Upgrade
from freshgraph.text import count

_NOUNS = {"http": "endpoint", "page": "page", "command": "command", "task": "task"}
_MOST_NAMED = 2
_INDIRECT_LISTED = 5  # where no direct dependency changed

ALSO_CHANGED = "Also changed, and only needed by other packages"


def facts(report: Report) -> list[str]:
    """For the first line."""
    removed = Counter(row.kind for row in report.entry_points if row.change == "removed")
    reached: Counter[str] = Counter(
        row.kind for row in report.entry_points if row.change != "removed"
    )
    parts = [count(reached[kind], noun) for kind, noun in _NOUNS.items() if reached[kind]]
    if any(row.change != "changed" for row in report.packages):
        parts.append(count(len(report.packages), "package"))
    said = [f"removes {count(number, _NOUNS[kind])}" for kind, number in removed.items()]
    if parts:
        said.append(f"reaches {' and '.join(filter(None, [', '.join(parts[:-1]), parts[-1]]))}")
    if direct := sum(row.direct for row in report.upgrades):
        said.append(f"{count(direct, 'dependency', 'dependencies')} changed")
    elif indirect := len(report.upgrades):
        said.append(f"{count(indirect, 'indirect dependency', 'indirect dependencies')} changed")
    return said


def entry_points(report: Report) -> dict[str, list[EntryPoint]]:
    """By the title of their section."""
    return {
        f"{noun.capitalize()}s": rows
        for kind, noun in _NOUNS.items()
        if (rows := [row for row in report.entry_points if row.kind == kind])
    }


def by_cause(rows: list[EntryPoint]) -> dict[tuple[str, str], list[EntryPoint]]:
    """By their change, and the affected ones by the changed symbol at the end of their chain."""
    groups: dict[tuple[str, str], list[EntryPoint]] = {}
    for row in rows:
        groups.setdefault((row.change, "".join(row.via[-1:])), []).append(row)
    return groups


def packages(report: Report) -> dict[str, list[Package]]:
    """By how the change concerns them."""
    groups: dict[str, list[Package]] = {}
    for row in report.packages:
        is_declared = row.evidence == "declared"
        groups.setdefault("affected as declared" if is_declared else row.change, []).append(row)
    return groups


def package_cause(row: Package) -> str:
    chain = " → ".join(f"`{step}`" for step in row.via)
    return chain and f"{'uses' if row.evidence == 'used' else 'depends on'} {chain}"


def upgrades(report: Report) -> tuple[list[Upgrade], list[Upgrade]]:
    """The ones to list, with those that our code runs first, and the ones only to name.

    The second kind is needed by other packages alone.
    """
    rows = sorted(
        report.upgrades, key=lambda row: (not row.direct, not row.importers, not row.through)
    )
    listed = sum(row.direct for row in rows) or _INDIRECT_LISTED
    return rows[:listed], rows[listed:]


def versions(row: Upgrade) -> str:
    if row.old is None:
        return f"added at `{row.new}`"
    return f"dropped, was `{row.old}`" if row.new is None else f"`{row.old}` → `{row.new}`"


def users(row: Upgrade) -> str:
    """How our code runs the package, as a clause; "" if nothing shows that."""
    if not row.importers:
        verb = "was needed" if row.new is None else "needed"
        return f"{verb} by {_some(row.through, 'imported package')}" if row.through else ""
    files = _some(row.importers, "file")
    return f"{'still ' if row.new is None else ''}imported by {files}"


def _some(names: list[str], noun: str) -> str:
    if len(names) > _MOST_NAMED:
        return count(len(names), noun)
    return ", ".join(f"`{name}`" for name in names)
