"""The safe set: every test file that a change may reach.

A test runs as it did until it meets changed code, so what it could reach in the base decides.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

from freshgraph.git.tree import differences
from freshgraph.impact import implicit, unknown
from freshgraph.impact.conventions import folders_above, pytest_options, sample_of
from freshgraph.impact.fingerprints import EXPORT, IMPORT, fingerprints
from freshgraph.impact.links import Link, Links
from freshgraph.impact.mentions import words_of
from freshgraph.impact.observed import Observation
from freshgraph.impact.program import Symbol
from freshgraph.impact.project import Project
from freshgraph.impact.reach import Reach, reach_of
from freshgraph.outline import MODULE, family_of, level_of

_CODE = ("function", "method")


class Selector:
    """Collects reasons to run tests. Masks are over the base's test files."""

    def __init__(self, base: Links, head: Links) -> None:
        self._links = base, head
        self._base, self._head = base.project, head.project
        self.reasons: dict[str, str] = {}
        self.own: list[str] = []  # the test files that are a part of the change
        self.all_tests: str | None = None
        self.notes: list[str] = []
        self._mask = 0

    @cached_property
    def _reach(self) -> Reach:
        return reach_of(self._base)

    def add_file(self, path: str) -> None:
        """A file that differs between the base and the head."""
        if self._head.is_test(path):
            self.reasons[path] = "changed"
            self.own.append(path)
        if not self._head.tests or self._add_unreadable(path):
            return
        old, new = (
            fingerprints(side.program.outline(path)) if path in side.tree.files else {}
            for side in (self._base, self._head)
        )
        names = differences(old, new)
        mask = 0
        for name in names:
            mask |= self._take(self._of_change(path, name, name in old, name in new), path, name)
        if not mask and any(not self._is_function(path, name) for name in names):
            # Nothing reads it, but importing the file runs it.
            self._take(self._static(path, MODULE), path, MODULE)

    def add_target(self, path: str, name: str) -> None:
        if self._head.is_test(path) and (name == MODULE or family_of(path) != "rust"):
            self.reasons[path] = "holds the target"
            self.own.append(path)
        if self._head.tests and not self._add_unreadable(path):
            self._take(self._of_definition(path, name), path, name)

    def add_unread(self, path: str) -> None:
        """A submodule or a link that differs."""
        if self._head.tests and not unknown.is_inert(path):
            self.all_tests = self.all_tests or f"`{path}` changed, and cannot be read."

    def of_symbol(self, path: str, name: str) -> list[str] | None:
        """The selected tests that may reach one symbol; None if that is not known apart."""
        if self.all_tests or not self._base.symbols(path, name) or level_of(path) != "full":
            return None
        return self._reach.paths(self._of_definition(path, name))

    def ran(self, path: str, name: str) -> list[str]:
        """The tests that were seen to run a function."""
        found = self._observation
        return self._reach.paths(found.ran(path, name) or 0) if found else []

    def _take(self, mask: int, path: str, name: str) -> int:
        mask &= self._reach.everything
        label = path.rpartition("/")[2] if name.startswith("<") else name
        for test in self._reach.paths(mask & ~self._mask):
            if self._head.is_test(test):
                self.reasons.setdefault(test, f"may reach `{label}`")
        self._mask |= mask
        return mask

    # Files that cannot be read as code

    def _add_unreadable(self, path: str) -> bool:
        if unknown.is_inert(path):
            self._take(self._naming(path), path, MODULE)
        elif reason := self._obstacle(path):
            if (
                not (self._head.is_test(path) or self._base.is_test(path))
                or level_of(path) == "full"
            ):
                self.all_tests = self.all_tests or f"`{path}` {reason}."
        else:
            return False
        return True

    def _obstacle(self, path: str) -> str:
        if not self._head.ws.settings.in_scope(path) and not self._is_visible(path):
            return "lies outside the scope"
        if unknown.is_configuration(path) or "__mocks__/" in path:
            return "sets how code is built or tested"
        if level_of(path) != "full":
            return "changed, and what depends on it cannot be told"
        for side in (self._head, self._base):
            if path in side.tree.files and (problem := side.program.outline(path).problem):
                return f"cannot be read in full: {problem}"
        return ""

    def _is_visible(self, path: str) -> bool:
        return path in self._head.visible.files or path in self._base.visible.files

    def _naming(self, path: str) -> int:
        """A document matters to the code that names its file, and to doctests."""
        name, mask = path.rpartition("/")[2], 0
        for other in self._base.mentions.using(max(words_of(name), key=len, default="")):
            for each in self._base.program.outline(other).code() if unknown.is_code(other) else ():
                if any(f"/{path}".endswith("/" + text.lstrip("./")) for text in each.strings):
                    mask |= self._static(other, each.name)
        return mask

    # Code

    def _of_change(self, path: str, name: str, before: bool, after: bool) -> int:
        if name.startswith((IMPORT, EXPORT)):
            return self._of_binding(path, name)
        if name == MODULE:
            return self._static(path, MODULE) if before else self._of_new_file(path)
        if not before:
            return self._of_added(path, name)
        mask = self._of_definition(path, name)
        return mask if after else mask | self._of_users(self._links[0].of_import(path, name))

    def _of_definition(self, path: str, name: str) -> int:
        symbols = self._base.symbols(path, name)
        mask = self._static(path, symbols[0].definition.name)
        if symbols[0].definition.kind == "attribute":  # it is a part of every instance
            return mask | self._of_owner(symbols[0], self._base.program.owner(symbols[0]))
        return self._narrowed(mask, symbols[0], name)

    def _of_owner(self, symbol: Symbol, owner: Symbol | None) -> int:
        path, name = (owner.path, owner.definition.name) if owner else (symbol.path, MODULE)
        return self._static(path, name) if self._base.symbols(path, name) else 0

    def _of_added(self, path: str, name: str) -> int:
        """New code matters where it overrides, registers itself, or gives an old name a meaning."""
        symbol = self._head.symbols(path, name)[0]
        if self._head.is_test_code(symbol) and symbol.definition.test:
            return 0
        if symbol.definition.name != name:  # nested
            return self._of_old(symbol)
        program = self._head.program
        mask = self._of_users(self._links[1].users(symbol))
        if symbol.definition.parent:
            return mask | self._of_owner(symbol, program.owner(symbol))
        offered = implicit.fixture_of(symbol.definition) or implicit.collectors(program, symbol)
        if offered or implicit.runs_on_import(program, symbol):
            return mask | self._static(path, MODULE)
        return mask

    def _of_binding(self, path: str, key: str) -> int:
        name = key.removeprefix(IMPORT).removeprefix(EXPORT)
        sides = [links for links in self._links if path in links.project.tree.files and name]
        users = [link for links in sides for link in links.of_import(path, name)]
        mask = self._of_users(users)
        # An import that nothing uses is there for what loading the other file does.
        return mask if users or key.startswith(EXPORT) else self._static(path, MODULE)

    def _of_new_file(self, path: str) -> int:
        folder, name = folders_above(path)[0], path.rpartition("/")[2]
        if name == "conftest.py":
            return self._bits(test for test in self._reach.tests if test.startswith(folder))
        if self._head.is_test(path) and family_of(path) != "go":
            return 0
        mask = self._of_users(self._links[1].users(self._head.symbols(path, MODULE)[0]))
        joins = name == "__init__.py" or (family_of(path) == "go" and self._starts_up(path))
        for other in self._base.program.folders.get(folder[:-1], ()) if joins else ():
            mask |= self._reach.of(other, MODULE)
        unnamed = family_of(path) == "python" and not self._links[1].users(
            self._head.symbols(path, MODULE)[0]
        )
        return self._widened(path, mask | (self._reach.event("dynamic") if unnamed else 0))

    def _starts_up(self, path: str) -> bool:
        return any(
            each.short in ("init", "TestMain") for each in self._head.program.outline(path).code()
        )

    def _of_users(self, links: Iterable[Link]) -> int:
        mask = 0
        for link in links:
            mask |= self._of_old(link.user)
        return mask

    def _of_old(self, symbol: Symbol) -> int:
        path, name = symbol.path, symbol.definition.name
        known = path in self._base.tree.files and self._base.symbols(path, name)
        return self._of_definition(path, name) if known else 0

    def _is_function(self, path: str, name: str) -> bool:
        sides = (side for side in (self._head, self._base) if path in side.tree.files)
        found = [each for side in sides for each in side.program.outline(path).named(name)]
        if name == MODULE:
            return not any(each.body_hash for each in found)
        return all(each.kind in _CODE or each.test for each in found)

    def _static(self, path: str, name: str) -> int:
        mask = self._reach.of(path, name)
        return self._widened(path, mask | self._spawning(mask))

    def _spawning(self, mask: int) -> int:
        return self._reach.event("spawns") if mask & self._reach.spawned else 0

    def _widened(self, path: str, mask: int) -> int:
        """Add the tests that cannot be followed, and leave out sample projects that stand apart."""
        family = family_of(path)
        if family not in self._unfollowed:
            spawning = self._reach.paths(self._reach.event("spawns"))
            foreign = (test for test in spawning if not family == family_of(test) == "python")
            self._unfollowed[family] = self._reach.event("blind") | self._bits(foreign)
        apart = sum(bits for sample, bits in self._samples.items() if not path.startswith(sample))
        return (mask | self._unfollowed[family]) & ~apart

    @cached_property
    def _unfollowed(self) -> dict[str | None, int]:
        return {}

    @cached_property
    def _samples(self) -> dict[str, int]:
        """Sample projects that pytest's `testpaths` leaves out, with their tests."""
        found: dict[str, int] = {}
        for bit, test in enumerate(self._reach.tests):
            if test.endswith(".py") and (sample := sample_of(test)):
                found[sample] = found.get(sample, 0) | 1 << bit
        roots = pytest_options(self._base.tree).get("testpaths", []) if found else []
        tops = {root.lstrip("./").partition("/")[0] for root in roots}
        apart = tops and not any(not top or "*" in top for top in tops)
        return {s: bits for s, bits in found.items() if apart and s.partition("/")[0] not in tops}

    def _bits(self, tests: Iterable[str]) -> int:
        wanted = set(tests)
        return sum(1 << bit for bit, test in enumerate(self._reach.tests) if test in wanted)

    # Observation

    @cached_property
    def _observation(self) -> Observation | None:
        return Observation.load(self._base.ws, self._reach.tests, self.notes)

    def _narrowed(self, static: int, holder: Symbol, name: str) -> int:
        seen = self._observation
        ran = seen.ran(holder.path, name) if seen else None
        if seen is None or ran is None:
            return static
        own = self._reach.of(holder.path, holder.definition.name)
        shared = own & self._reach.shared and seen.ran_in_setup(holder.path, name)
        if shared or implicit.is_memoised(holder.definition):  # one test runs it for all
            return ran | static
        return ran | (static & (self._outdated | self._spawning(own)))

    @cached_property
    def _outdated(self) -> int:
        """The tests whose record may no longer hold, as they met code that has changed since."""
        seen = self._observation
        assert seen is not None
        side = min(self._base, self._head, key=lambda each: len(seen.drift(each.tree)))
        mask = seen.unseen
        for path in seen.drift(side.tree):
            mask |= self._bits([path])
            for met in self._drifted(seen, side, path):
                mask |= met
        return mask

    def _drifted(self, seen: Observation, side: Project, path: str) -> Iterator[int]:
        if unknown.is_inert(path):
            yield self._naming(path)
        elif family_of(path) != "python" or unknown.is_configuration(path):
            self.notes.append(
                f"`{path}` changed after `freshgraph observe`, so its record was set aside."
            )
            yield self._reach.everything
        else:
            now = fingerprints(side.program.outline(path)) if path in side.tree.files else {}
            old = seen.fingerprints(path)
            for name in differences(old, now):
                yield self._of_drift(seen, path, name)

    def _of_drift(self, seen: Observation, path: str, name: str) -> int:
        if (ran := seen.ran(path, name)) is not None:
            return ran
        if path not in self._base.tree.files:
            return self._reach.everything
        symbols = self._base.symbols(path, name)
        if not symbols or symbols[0].definition.kind == "attribute":
            return self._static(path, MODULE)
        return self._static(path, symbols[0].definition.name)
