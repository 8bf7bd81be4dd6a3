"""The safe set: every test file that a change may reach.

A test runs as it did until it meets changed code, so what it could reach in the base decides.
"""

from collections.abc import Callable, Iterable
from functools import cached_property

from freshgraph.git.tree import differences
from freshgraph.index import file_kinds
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.nodes import BlindSpot
from freshgraph.languages.recorder import OPENED
from freshgraph.languages.registry import level_of
from freshgraph.languages.target import Reference, Symbol
from freshgraph.outline import MODULE
from freshgraph.paths import base_name, folder_of, within
from freshgraph.selection.fingerprints import EXPORT, HEADER, IMPORT, fingerprints, readable_docs
from freshgraph.selection.narrowing import FUNCTIONS, Narrowing
from freshgraph.selection.observed import Record, load
from freshgraph.selection.other_files import OtherFiles, PackageChange
from freshgraph.selection.static import StaticReach, union
from freshgraph.settings import matcher


class Selector:
    """Collects reasons to run tests. Masks are over the base's test files: see also `Narrowing`."""

    def __init__(self, base: CodeIndex, head: CodeIndex, record: Record | None = None) -> None:
        """The record is the repository's own, unless one is given."""
        self._base, self._head, self._record = base, head, record
        self._static = StaticReach(self._base)
        self._others = OtherFiles(self._static, head)
        self._mask = self._failed = 0
        self.reasons: dict[str, str] = {}
        self._whole: set[str] = set()  # the test files that run whole, whatever the mask says
        self.own: list[str] = []  # the test files that are a part of the change
        self.all_tests: str | None = None
        self.notes: list[str] = []

    def add_file(self, path: str, packages_read: bool = False) -> None:
        """A file that differs between the base and the head.

        With `packages_read`, the packages that it lists are left to `add_package`.
        """
        if packages_read:
            self._others.packages_read.add(path)
        if not self._head.tests or self._add_unfollowed(path, "changed"):
            return
        old, new = (fingerprints(side, path) for side in (self._base, self._head))
        names = differences(old, new)
        if self._head.is_test(path) and self._changes_own_tests(path, names):
            # The record knows which tests run a function whose body is all that changed.
            bodies = all(HEADER + name in old.keys() & new.keys() for name in names)
            self._add_own(path, "changed", is_whole=not (names and bodies))
        if self.all_tests:
            return
        self._add_read_as_data(path, "changed")
        masks = [self._take(self._of_change(path, n, n in old, n in new), path, n) for n in names]
        if not any(masks) and any(self._runs_when_defined(path, name) for name in names):
            self._take(self._static.of(path, MODULE), path, MODULE)
        old, new = (readable_docs(side, path) for side in (self._base, self._head))
        for name in sorted(old.keys() & new.keys()):
            if old[name] != new[name]:
                self._take(self._static.of_doc(path, name), path, name)

    def add_package(self, package: PackageChange) -> None:
        path = package.path
        if not self._head.tests or self.all_tests or file_kinds.is_inert(path):
            return
        if not self._add_mapped(path):
            tests, project, cause = self._others.of_package(package)
            self._take(tests, path, package.name)
            self._take_project(project, path, f"changed `{package.name}`", cause)

    def add_target(self, path: str, name: str) -> None:
        if not self._head.tests or self._add_unfollowed(path, "is a target"):
            return
        if self._head.is_test(path) and self._changes_own_tests(path, [name]):
            self._add_own(path, "is a target" if name == MODULE else f"holds `{name}`")
        self._take(self._of_definition(path, name), path, name)

    def add_unread(self, path: str) -> None:
        """A submodule or a link that differs."""
        if self._head.tests and not self._add_mapped(path) and not file_kinds.is_inert(path):
            self._take_project(self._others.nearby(path), path, "changed", "it cannot be read")

    def add_unreadable_settings(self, path: str) -> None:
        """A file that steers imports, without which it is not known what the tests reach."""
        if self._head.tests:
            self.all_tests = self.all_tests or f"`{path}` cannot be read, so imports may be missed."

    @property
    def blind(self) -> list[BlindSpot]:
        """The places that could not be followed, for which more tests were selected.

        Of the test files that are blind for the same reason, the first stands for all.
        """
        spots: dict[object, BlindSpot] = {}
        for spot in sorted(self._static.blind):
            spots.setdefault(spot.reason if self._base.looks_like_test(spot.path) else spot, spot)
        return list(spots.values())

    def of_symbol(self, path: str, name: str) -> list[str] | None:
        """The tests that may reach one symbol; None if that cannot be told."""
        if level_of(path) != "full" or not self._base.symbols(path, name):
            return None
        return self._files(self._of_definition(path, name))

    @property
    def opening(self) -> dict[str, list[Symbol]]:
        """For the changed files that are not code, the definitions that open them by name."""
        return self._others.opening

    def from_outside(self) -> list[str]:
        """The tests that start a program, and so may be the only ones to run its top layers."""
        return self._static.reach.paths(self._static.reach.event("spawns"))

    def ran(self, path: str, name: str) -> list[str]:
        """The tests that were seen to run a function.

        The body of a class runs on import, which does not show that a test uses the class.
        """
        symbols = self._base.symbols(path, name)
        if not self._narrowing or not symbols or symbols[0].definition.kind not in FUNCTIONS:
            return []
        return self._files(self._narrowing.met((path, name)))

    # The record

    def add_failures(self) -> None:
        """A test that failed is selected until it passes."""
        if not self._head.tests or not self._narrowing:
            return
        self._failed = self._narrowing.where(lambda test: test.outcome == "failed")
        for test in filter(self._head.is_test, self._files(self._failed)):
            self.reasons.setdefault(test, "failed in its last run")
            if self._narrowing.record.files.get(test) != self._head.files[test]:
                self._whole.add(test)  # the test may have another name by now

    def ids(self, test: str) -> list[str]:
        """The single tests to run of a selected file; none if all of it is to run."""
        if self.all_tests or test in self._whole or not self._narrowing:
            return []
        ids = self._narrowing.ids(self._mask | self._failed, test)
        return ids if ids and self._narrowing.has_every_test_of(test) else []

    def rests_on(self, record: Record, head: CodeIndex) -> bool:
        """Whether this selected for that tree, and with that record."""
        same = self._narrowing is not None and self._narrowing.record == record
        return same and self._head.files == head.files

    def outdated(self) -> tuple[set[str], int]:
        """What the record cannot vouch for in the head: whole files, and a mask of its tests."""
        assert self._narrowing
        if self.all_tests:
            return set(self._head.tests), 0
        files, tests = self._narrowing.split(self._mask | self._narrowing.outdated)
        return {*files, *self._whole}, tests

    def _files(self, mask: int) -> list[str]:
        return self._narrowing.files(mask) if self._narrowing else self._static.reach.paths(mask)

    # Selecting

    def _add_own(self, path: str, why: str, is_whole: bool = True) -> None:
        self.reasons[path] = why
        self.own.append(path)
        if is_whole:
            self._whole.add(path)

    def _changes_own_tests(self, path: str, names: list[str]) -> bool:
        """False if a file holds both code and tests, and only the code changed."""
        if not self._head.language(path).inline_tests or path not in self._base.tree.files:
            return True
        changed = [name.removeprefix(HEADER) for name in names]
        roots = {name for _, name in self._head.selection_rules(path).test_roots(path)}
        symbols = (symbol for name in changed for symbol in self._head.symbols(path, name))
        return not roots.isdisjoint(changed) or any(map(self._head.is_test_code, symbols))

    def _take(self, mask: int, path: str, name: str) -> int:
        """Select the tests of a mask for a changed name. Returns the mask."""
        name = name.removeprefix(HEADER)
        label = base_name(path) if name.startswith("<") else name
        if not mask:
            return 0
        for test in self._files(mask & ~self._mask):
            if self._head.is_test(test):
                self.reasons.setdefault(test, f"may reach `{label}`")
        self._mask |= mask
        return mask

    # Files that are not followed as code

    def _add_unfollowed(self, path: str, event: str) -> bool:
        """Select for a file as a whole. False if its definitions are yet to be looked at."""
        is_full = level_of(path) == "full"
        is_visible = path in self._head.visible.files or path in self._base.visible.files
        is_settings = file_kinds.configured_language(path) is not None
        problem = self._problem_in(path) if is_full and is_visible else ""
        is_followed = is_full and is_visible and not is_settings and not problem
        if self._head.is_test(path) and not is_followed:
            self._add_own(path, event)
        is_mapped = self._add_mapped(path)
        if self._narrowing:
            self._take(self._narrowing.met((path, OPENED)), path, MODULE)
        if is_followed:
            return False
        if is_mapped and not problem:
            return True
        if not is_full and (self._head.is_test(path) or self._base.is_test(path)):
            self._take(self._others.built_on(path), path, MODULE)
            return True
        if not is_visible and not file_kinds.is_inert(path):
            self._take_project(
                self._static.reach.everything, path, event, "it lies outside the scope"
            )
        elif problem and not is_settings:
            self._add_unparsed(path, event, problem)
        else:
            tests, project, cause = self._others.dependents(path)
            seen = self._narrowing.of_file(path, tests | project) if self._narrowing else None
            if seen is not None:
                tests, project = seen, 0
            self._take(tests, path, MODULE)
            self._take_project(project, path, event, cause)
        return True

    def _add_mapped(self, path: str) -> bool:
        """Select what the settings say for a path. False if they say nothing."""
        entries = [tests for matches, tests in self._test_map if matches(path)]
        for test in (test for tests in entries for test in tests):
            self.reasons.setdefault(test, f"`test_map` names it for `{path}`")
            self._whole.add(test)
        return bool(entries)

    @cached_property
    def _test_map(self) -> list[tuple[Callable[[str], bool], list[str]]]:
        """For each entry of the settings: which paths it is for, and its test files."""
        return [
            (matcher((paths,)), list(filter(matcher(tests), self._head.tests)))
            for paths, tests in self._head.ws.settings.test_map.items()
        ]

    def _problem_in(self, path: str) -> str:
        sides = (side for side in (self._head, self._base) if path in side.files)
        return next(filter(None, (side.outline(path).problem for side in sides)), "")

    def _add_unparsed(self, path: str, event: str, problem: str) -> None:
        """Any part of the file may have changed, so it concerns each test that loads it."""
        if self._head.language(path).package_scoped:  # its users need not import it
            cause = f"it cannot be read in full ({problem})"
            self._take_project(self._others.of_project(path), path, event, cause)
        elif path in self._base.files:
            self._take(self._static.of(path, MODULE), path, MODULE)
        else:
            self._take(self._of_new_file(path), path, MODULE)

    def _add_read_as_data(self, path: str, event: str) -> None:
        """A source file may also be listed, be a test's input, or stand in for another."""
        static = self._static
        self._take(static.listing(path), path, MODULE)
        is_loaded = static.reach.of(path, MODULE)
        if self._head.selection_rules(path).is_mock(path):
            self._take(static.of(path, MODULE), path, MODULE)
            if not is_loaded:
                cause = "it may stand in for any module"
                self._take_project(self._others.of_project(path), path, event, cause)
        elif file_kinds.test_folder_of(path) and not is_loaded and not self._head.is_test(path):
            tests, are_known = self._others.readers(path)
            self._take(tests, path, MODULE)
            if not are_known and file_kinds.is_resource(path):
                self._take_project(
                    self._others.nearby(path), path, event, "it may be a test's input"
                )

    def _take_project(self, mask: int, path: str, event: str, cause: str) -> None:
        """Select tests for want of knowing better."""
        reason = f"`{path}` {event}, and {cause}"
        if mask and mask == self._static.reach.everything:
            advice = "`test_map` in the settings can name its tests"
            self.all_tests = self.all_tests or f"{reason}. To narrow this, {advice}."
            return
        for test in filter(self._head.is_test, self._static.reach.paths(mask & ~self._mask)):
            self.reasons.setdefault(test, reason)
        self._mask |= mask

    # Code

    def _of_change(self, path: str, name: str, before: bool, after: bool) -> int:
        if name == MODULE and path not in self._base.tree.files:
            return self._of_new_file(path)
        if name.startswith((IMPORT, EXPORT)):
            return self._of_binding(path, name)
        if name.startswith(HEADER):
            return self._of_header(path, name.removeprefix(HEADER))
        if not before:
            return self._of_added(path, name)
        mask = self._of_definition(path, name)
        if not after:  # an import of a name that is gone fails, even if nothing goes on to use it
            mask |= self._of_users(self._base.outline_references.to_binding(path, name))
        return mask

    def _of_definition(self, path: str, name: str) -> int:
        symbol = self._base.symbols(path, name)[0]
        if self._narrowing and symbol.definition.kind in FUNCTIONS:
            return self._narrowing.of(symbol, name)
        mask = self._static.of(path, symbol.definition.name)
        if symbol.definition.kind == "attribute":  # it is a part of every instance
            mask |= self._of_old(self._base.owner(symbol))
        return mask

    def _of_header(self, path: str, name: str) -> int:
        old, new = self._base.symbols(path, name), self._head.symbols(path, name)
        mask = self._static.of(path, old[0].definition.name) if old else 0
        if old and new and old[0].definition.decorators != new[0].definition.decorators:
            mask |= self._of_added(path, name)  # a decorator may put unreached code to work
        return mask

    def _of_added(self, path: str, name: str) -> int:
        """New code matters where it overrides, registers itself, or gives an old name a meaning."""
        symbol, rules = self._head.symbols(path, name)[0], self._head.selection_rules(path)
        if symbol.definition.name != name:  # it is nested in a function
            return self._of_old(symbol)
        if symbol.definition.test:
            return 0
        mask = union(map(self._of_old, rules.concerned_by(symbol)))
        if symbol.definition.parent and (owner := self._head.owner(symbol)):
            return mask | self._of_old(owner)
        if self._base.mentions.using(symbol.definition.short):
            mask |= self._of_users(self._head.references_to(symbol, guesses=True, graph=False))
        if symbol.definition.parent or any(rules.triggers(symbol)) or rules.runs_on_import(symbol):
            mask |= self._static.of(path, MODULE)
        return mask

    def _of_binding(self, path: str, key: str) -> int:
        name = key.removeprefix(IMPORT).removeprefix(EXPORT)
        users: list[Reference] = []
        if name:
            users += self._base.outline_references.to_binding(path, name)
            # An import that only the head has is a change of its own file.
            later = self._head.outline_references.to_binding(path, name)
            users += (use for use in later if use.kind != "imports" or self._is_unchanged(use))
        if users or key.startswith(EXPORT):
            return self._of_users(users)
        # An import that nothing uses is there for what loading the other file does.
        return self._static.of(path, MODULE)

    def _is_unchanged(self, reference: Reference) -> bool:
        path = reference.source.path
        return self._base.files.get(path) == self._head.files.get(path)

    def _of_new_file(self, path: str) -> int:
        folder, rules, reach = folder_of(path), self._head.selection_rules(path), self._static.reach
        if rules.is_harness(path):
            return self._static.bits(test for test in reach.tests if within(test, folder))
        module = Symbol(path, self._head.outline(path).module)
        importers = self._head.references_to(module, graph=False)
        mask = self._of_users(importers) | union(map(self._of_old, rules.loaders_of(path)))
        if rules.joins_folder(path):
            others = self._base.folders.get(folder, ())
            mask |= union(reach.of(other, MODULE) for other in others) & reach.everything
        if self._head.is_test(path):
            return mask
        if not importers and rules.is_loadable(path):
            mask |= reach.event("dynamic")
        return self._static.widened(path, mask) | (mask & ~reach.everything)

    def _of_users(self, references: Iterable[Reference]) -> int:
        return union(map(self._of_old, {each.source for each in references}))

    def _of_old(self, symbol: Symbol | None) -> int:
        """The tests that reach a symbol of either side in the base; none if the base lacks it."""
        if symbol is None or symbol.path not in self._base.tree.files:
            return 0
        path, name = symbol.path, symbol.definition.name
        return self._of_definition(path, name) if self._base.symbols(path, name) else 0

    def _runs_when_defined(self, path: str, name: str) -> bool:
        """Whether importing the file could fail on it, though nothing reads it."""
        if path not in self._base.tree.files or name.startswith(EXPORT):
            return False
        definitions = [symbol.definition for symbol in self._head.symbols(path, name)]
        inert = ("function", "method", "type", "interface", "suite", "test")
        return name.startswith(IMPORT) or any(each.kind not in inert for each in definitions)

    @cached_property
    def _narrowing(self) -> Narrowing | None:
        record = self._record or load(self._base.ws, self.notes)
        return Narrowing(record, self._static, self._head) if record else None
