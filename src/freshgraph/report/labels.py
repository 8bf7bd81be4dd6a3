"""What to call each symbol of a report, so that namesakes can be told apart."""

from freshgraph.impact.model import Report
from freshgraph.report import words

_LONG_CHAIN = 44
_ANONYMOUS = ("default",)  # what an export without a name goes by


class Labels:
    def __init__(self, report: Report) -> None:
        steps = [f"{row.path}::{row.name}" for row in report.changed]
        steps += (caller for row in report.changed for caller in row.callers)
        steps += (f"{row.path}::{row.name}" for row in report.affected)
        steps += (step for row in report.affected for step in row.via)
        steps += (step for row in report.entry_points for step in row.via)
        steps += (row.path for row in report.broken)
        self._homes: dict[str, set[str]] = {}
        for path, name in map(words.split, set(steps)):
            self._homes.setdefault(words.label(path, name), set()).add(path)
        self._endings: dict[str, dict[str, str]] = {}

    def of(self, path: str, name: str) -> str:
        """Its name, with as much of its path as sets it apart."""
        label = words.label(path, name)
        homes = self._homes.get(label, set())
        if len(homes) < 2 and name not in _ANONYMOUS:
            return label
        if label not in self._endings:
            self._endings[label] = _distinct_endings(homes)
        ending = self._endings[label].get(path, path)
        return f"{name} ({ending})" if label == name else ending

    def chain(self, via: list[str]) -> list[str]:
        """The label of each step. In a long chain, methods go without their class."""
        steps = [words.split(step) for step in via]
        if len(steps) < 2 or sum(len(name) for _, name in steps) <= _LONG_CHAIN:
            return [self.of(*step) for step in steps]
        return [words.label(path, _member(name)) for path, name in steps]


def _member(name: str) -> str:
    """A heading or a package's name has dots that part no class from a member."""
    return name if " " in name or "/" in name else name.rpartition(".")[2]


def _distinct_endings(paths: set[str]) -> dict[str, str]:
    """For each path, its fewest last parts that no other path ends in."""
    endings: dict[str, str] = {}
    for length in range(1, max((path.count("/") + 1 for path in paths), default=0) + 1):
        sharing: dict[str, list[str]] = {}
        for path in paths:
            sharing.setdefault("/".join(path.split("/")[-length:]), []).append(path)
        for ending, (path, *others) in sharing.items():
            if not others:
                endings.setdefault(path, ending)
    return endings
