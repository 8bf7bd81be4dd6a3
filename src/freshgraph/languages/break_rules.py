"""What a language adds to the check for breaks: chiefly, why a missing name may be there."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import ClassVar

from freshgraph.git.tree import differences
from freshgraph.languages.program import Program
from freshgraph.languages.target import UNKNOWN, Symbol, Target
from freshgraph.outline import Definition, Import, Use
from freshgraph.outline.name_index import words_of
from freshgraph.paths import base_name


class BreakRules:
    MANIFESTS: ClassVar[str] = ""  # a regular expression for the files that declare dependencies
    # What every value has, or gets from a trait that the language implements for it.
    UNIVERSAL_MEMBERS: ClassVar[frozenset[str]] = frozenset()
    GENERATED_FROM: ClassVar[tuple[str, ...]] = ()  # a build makes modules of such files
    ASSIGNMENT_CREATES: ClassVar[bool] = False  # assigning to a missing name is no fault

    def __init__(self, base: Program, head: Program) -> None:
        self.base, self.head = base, head

    # Imports

    def may_be_installed(self, imported: Import) -> bool:
        """Whether the standard library or a new dependency may provide what was our own."""
        return False

    def is_new_dependency(self, package: str) -> bool:
        wanted = package.lower().replace("-", "_")
        pattern = r"[\w./]+" if "/" in wanted else r"\w+"
        lines = (line.lower().replace("-", "_") for line in self.new_manifest_lines)
        words = (word for line in lines for word in re.findall(pattern, line))
        return any(word == wanted or wanted.startswith(f"{word}/") for word in words)

    @cached_property
    def new_manifest_lines(self) -> set[str]:
        changed = differences(self.base.files, self.head.files)
        manifests = [path for path in changed if re.fullmatch(self.MANIFESTS, base_name(path))]
        old, new = (
            {line.strip() for path in manifests for line in side.text(path).split("\n")}
            for side in (self.base, self.head)
        )
        return new - old

    def may_be_aliased(self, path: str) -> bool:
        """Whether code may keep a removed file importable under its old name."""
        return False

    def checks_exports(self, path: str) -> bool:
        """Whether each name that the file exports must be defined in it."""
        return False

    # Names

    def names_resting_on(self, changed: Symbol) -> Iterable[str]:
        """Further names whose users may break when this definition comes, goes or is reshaped."""
        return ()

    def code_resting_on(self, changed: Symbol) -> Iterable[Symbol]:
        """The same for code that no one name leads to."""
        return ()

    def assignment_creates(self, path: str) -> bool:
        """`ASSIGNMENT_CREATES`, for a language whose dialects differ in it."""
        return self.ASSIGNMENT_CREATES

    def names_resting_on_file(self, path: str) -> Iterable[str]:
        """The same for what a changed file has outside its definitions, such as its imports."""
        return ()

    def takers(self, interface: Symbol) -> Iterator[str]:
        """The names of an interface, its heirs, and the functions and variables that take one."""
        wanted = {each.definition.short for each in (interface, *self.head.descendants(interface))}
        yield from wanted
        for path in self.head.mentioning(wanted, interface.path):
            for each in self.head.outline(path).code():
                types = [parameter.type for parameter in each.parameters]
                if each.kind in ("attribute", "variable"):
                    types.append(each.returns)
                if not wanted.isdisjoint(words_of(" ".join(types))):
                    yield each.short

    def may_exist(self, path: str, missing: Target, was: Target) -> bool:
        """Whether a name that a look-up in `path` misses may be there after all.

        `was` is what the same look-up found in the base.
        """
        return missing.owner is not None and missing.name in self.UNIVERSAL_MEMBERS

    def is_in_doubt(self, user: Symbol, missing: Target, was: Target) -> bool:
        """Whether something outside could stand in for a lost name, which makes it a suspect."""
        return False

    def is_surely_lost(self, user: Symbol, use: Use, was: Target) -> bool:
        """Whether a use whose receiver is not ours can only have meant `was`, which is gone."""
        return False

    def may_be_global(self, name: str) -> bool:
        """Whether a bare name may still work after its import from outside is dropped."""
        return True

    def in_enclosing_scope(self, path: str, definition: Definition, name: str) -> Target:
        """What a name that no member of the class had meant in the base."""
        return UNKNOWN

    def is_hoisted(self, path: str, missing: Target) -> bool:
        """Whether it is defined further down in a function, where the language allows that."""
        if missing.module:
            return False
        definitions = self.head.outline(path).definitions
        return any(each.local and each.short == missing.name for each in definitions)

    def is_declared_elsewhere(self, owner: Symbol, name: str) -> bool:
        """Whether another declaration of the type, which merges with it, has the member."""
        for path in self.head.mentioning([name], owner.path):
            names = self.head.names(path)
            for member in names.called(name):
                if member.parent.rpartition(".")[2] != owner.definition.short:
                    continue
                is_namesake = any(each.kind == "class" for each in names.definitions(member.parent))
                if path == owner.path or not is_namesake:
                    return True
        return False


class DynamicBreakRules(BreakRules):
    """For languages in which code can add a member to an object at run time."""

    ASSIGNMENT_CREATES = True
    SETTERS: ClassVar[frozenset[str]] = frozenset()  # functions that set an attribute by its name

    def __init__(self, base: Program, head: Program) -> None:
        super().__init__(base, head)
        self._assignments: dict[tuple[Program, str], list[str]] = {}

    def may_exist(self, path: str, missing: Target, was: Target) -> bool:
        name = missing.name
        # Assignments that the base had beside a declaration never stood in for it.
        is_declared = self.is_declaration(was) or _is_renamed_field(missing, was)
        before = self._assigners(self.base, path, name) if is_declared else []
        after = self._assigners(self.head, path, name)
        if was.found and not self.head.looks_like_test(path):
            # A test that still sets the old name is stale itself, and supplies no shipped code.
            before = [each for each in before if not self.base.looks_like_test(each)]
            after = [each for each in after if not self.head.looks_like_test(each)]
        if len(after) > len(before):
            return True
        if super().may_exist(path, missing, was):
            return True
        if missing.owner is None:
            return False
        if name.startswith("__") and name.endswith("__"):
            return True
        heirs = self.head.heirs_seen_from(path, missing.owner)
        members = [self.head.member(heir, name) for heir in heirs if not self.is_stub(heir)]
        if any(member.found for member in members):
            return True
        # A subclass that may have anything does not help the instances of the class itself.
        if all(member.kind == "missing" for member in members):
            return False
        return not (was.found and self.is_instantiated(missing.owner))

    def is_stub(self, class_: Symbol) -> bool:
        """Whether a class is only there for a type checker."""
        return False

    def is_instantiated(self, owner: Symbol) -> bool:
        """Whether code surely makes instances of this very class."""
        return False

    def sets_by_name(self, code: Definition, name: str) -> bool:
        return name in code.strings and not self.SETTERS.isdisjoint([*code.names, *code.attributes])

    def is_declaration(self, was: Target) -> bool:
        """Whether a member was more than a default that assignments may replace."""
        return any(each.definition.kind in ("method", "function") for each in was.symbols)

    def _assigners(self, side: Program, like: str, name: str) -> list[str]:
        """The file of each assignment to an attribute of that name, on what may be the same."""
        if (side, name) not in self._assignments:
            paths = []
            for path in side.mentioning([name], like):
                paths += [
                    path for code in side.outline(path).code() if self.sets_by_name(code, name)
                ]
                for code, use in side.names(path).uses_of(name):
                    is_write = use.kind == "write" and use.receiver
                    if is_write and not _sets_own_field(side, Symbol(path, code), use):
                        paths.append(path)
            self._assignments[side, name] = paths
        return self._assignments[side, name]


def _is_renamed_field(missing: Target, was: Target) -> bool:
    """Whether the class's own methods set one new field in place of the one that is missing."""
    if was.kind != "field" or was.owner is None or missing.owner is None:
        return False
    old, new = was.owner.definition, missing.owner.definition
    return old.name == new.name and len(new.fields.keys() - old.fields) == 1


def _sets_own_field(side: Program, user: Symbol, use: Use) -> bool:
    """Whether it sets a field of a class that we know, which look-ups on that class find."""
    return use.receiver == "self" and side.resolve(*user, use).found
