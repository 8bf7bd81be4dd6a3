"""The tests nearest to each file. Unlike a safe selection, this rests on dependencies alone."""

from collections import Counter
from collections.abc import Callable

from freshgraph.hints.frame import ancestors
from freshgraph.hints.links import Links
from freshgraph.hints.names import likeness
from freshgraph.impact.conventions import sample_of
from freshgraph.impact.program import Program

_STEPS = 3


def nearest_tests(
    program: Program, links: Links, is_test: Callable[[str], bool], path: str
) -> list[str]:
    """The tests that use a file or, failing those, use what uses it. Best first."""
    seen, level = {path}, [path]
    strength: Counter[str] = Counter()
    for step in range(_STEPS):
        found: Counter[str] = Counter()
        for used in level:
            for user, names in links.users.get(used, {}).items():
                if user not in seen:
                    found[user] += len(names)
        # Once some are found, a test further off counts only if it is named after the file.
        near = {user: n for user, n in found.items() if is_test(user)}
        strength.update(
            {t: n for t, n in near.items() if not (step and strength) or likeness(t, path) == 1}
        )
        level = [user for user in found if user not in near]
        seen.update(found)
    if len(strength) > 1:
        strength.update(user for user in _member_users(program, path) if user in strength)

    def rank(test: str) -> tuple[bool, float, int, int, str]:
        alike, far = likeness(test, path), distance(test, path)
        ties = (far, -strength[test]) if alike == 1 else (-strength[test], far)
        return sample_of(test) != sample_of(path), -alike, *ties, test

    return sorted(strength, key=rank)


def _member_users(program: Program, path: str) -> list[str]:
    """A file once for each method that it names and that only `path` defines."""
    mentions, definitions = program.mentions, program.outline(path).definitions
    methods = {found.short for found in definitions if found.kind == "method"}
    own = (name for name in methods if "_" in name or not name.islower())  # `get` is anyone's
    return [u for name in own if mentions.defining(name) == [path] for u in mentions.using(name)]


def distance(one: str, other: str) -> int:
    """How many folders lie between two files."""
    return len(set(ancestors(one)) ^ set(ancestors(other)))
