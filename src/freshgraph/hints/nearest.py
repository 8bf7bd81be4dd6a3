"""The tests nearest to each file. Unlike a safe selection, this rests on dependencies alone."""

from collections import Counter, defaultdict
from collections.abc import Set
from functools import lru_cache
from typing import NamedTuple

from freshgraph.hints.links import Links
from freshgraph.hints.names import likeness, subject
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.file_kinds import sample_of
from freshgraph.paths import ancestors, folder_of

_STEPS = 3
# Past the first step, only this many of a file's users are followed. Otherwise every file behind a
# hub would be given all of the hub's tests, at a cost of files times tests.
_MOST_FOLLOWED = 100

_Subject = frozenset[str]


class _Users(NamedTuple):
    """Of one file; those that use most of its names come first."""

    tests: list[tuple[str, int]]  # each with how many names it uses
    by_subject: dict[_Subject, list[tuple[str, int]]]  # the same tests
    others: list[str]


class Nearest:
    def __init__(self, program: CodeIndex, links: Links, tests: Set[str]) -> None:
        self._program = program
        self._subjects = {subject(test) for test in tests} - {frozenset()}
        self._users: dict[str, _Users] = defaultdict(lambda: _Users([], {}, []))
        for path, users in links.users.items():
            found = self._users[path]
            for user in sorted(users, key=lambda user: (-len(users[user]), user)):
                if user in tests:
                    found.tests.append(row := (user, len(users[user])))
                    found.by_subject.setdefault(subject(user), []).append(row)
                else:
                    found.others.append(user)

    def tests(self, path: str) -> list[str]:
        """The tests that use a file or, failing those, use what uses it. Best first."""
        strength = self._reached(path)
        if len(strength) > 1:
            strength.update(user for user in _member_users(self._program, path) if user in strength)
        sample = sample_of(path)

        def rank(test: str) -> tuple[bool, float, int, int, str]:
            alike, far = likeness(test, path), distance(test, path)
            ties = (far, -strength[test]) if alike == 1 else (-strength[test], far)
            return sample_of(test) != sample, -alike, *ties, test

        return sorted(strength, key=rank)

    def _reached(self, path: str) -> Counter[str]:
        """Each test, with how many names it uses on the way to the file."""
        own, about = self._users[path], subject(path)
        strength = Counter(dict(own.tests))
        level, seen = set(own.others), {path, *own.others}
        for step in range(1, _STEPS):
            if strength and about not in self._subjects:
                break
            found: Counter[str] = Counter()
            for used in level:
                users = self._users[used]
                # Once some are found, a test further off counts only if it is named after the file.
                rows = dict([] if strength else users.tests[:_MOST_FOLLOWED])
                rows.update(users.by_subject.get(about, ()) if about else ())
                found.update({test: n for test, n in rows.items() if test not in strength})
            strength.update(found)
            if step + 1 < _STEPS:
                level = {u for used in level for u in self._users[used].others[:_MOST_FOLLOWED]}
                level -= seen
        return strength


def _member_users(program: CodeIndex, path: str) -> list[str]:
    """A file once for each method that it names and that only `path` defines."""
    mentions, definitions = program.mentions, program.outline(path).definitions
    methods = {found.short for found in definitions if found.kind == "method"}
    own = (name for name in methods if "_" in name or not name.islower())  # `get` is anyone's
    return [u for name in own if mentions.defining(name) == [path] for u in mentions.using(name)]


def distance(one: str, other: str) -> int:
    """How many folders lie between two files."""
    return len(_way_to(folder_of(one)) ^ _way_to(folder_of(other)))


@lru_cache(maxsize=16_384)
def _way_to(folder: str) -> frozenset[str]:
    return frozenset(ancestors(f"{folder}/"))
