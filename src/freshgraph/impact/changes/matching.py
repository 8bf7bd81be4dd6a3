"""Which definition of the head is which definition of the base."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import NamedTuple

from freshgraph.git.tree import differences
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import language_of, level_of
from freshgraph.languages.target import Symbol
from freshgraph.outline import Definition
from freshgraph.paths import base_name, folder_of

_SAME_FILE = 0.5
_SAME_NAME = 0.3  # how alike two definitions of one name must be to count as a move
_OTHER_NAME = 0.7  # and two with different names, to count as a rename
_FEW_TRAITS = 4
_MOST_COMPARISONS = 40_000
_VALUES = ("variable", "attribute")

Rule = Callable[[Symbol, "Side"], Hashable]


class Pair(NamedTuple):
    before: Symbol | None
    after: Symbol | None
    carried: bool = False  # whatever happened to its name or place happened to its holder


class Side:
    """The definitions of one tree that have no partner yet."""

    def __init__(self, program: CodeIndex) -> None:
        self.program = program
        self.left: dict[int, Symbol] = {}
        self._members: dict[tuple[str, str], list[Symbol]] = defaultdict(list)

    def add(self, path: str) -> list[Symbol]:
        outline = self.program.outline(path)
        symbols = [Symbol(path, d) for d in outline.definitions if d.kind != "heading"]
        for symbol in symbols:
            self.left[id(symbol)] = symbol
            self._members[_area(path), symbol.definition.parent].append(symbol)
        return symbols

    def members(self, symbol: Symbol) -> list[Symbol]:
        return self._members.get((_area(symbol.path), symbol.definition.name), [])

    def unpaired(self, symbols: Iterable[Symbol]) -> list[Symbol]:
        return [symbol for symbol in symbols if id(symbol) in self.left]

    def outermost(self) -> list[Symbol]:
        held = {id(member) for symbol in self.left.values() for member in self.members(symbol)}
        return [symbol for key, symbol in self.left.items() if key not in held]

    def traits(self, symbol: Symbol) -> set[str]:
        found = symbol.definition
        inner = (member.definition.short for member in self.members(symbol))
        parameters = (parameter.name for parameter in found.parameters)
        return {*found.names, *found.attributes, *found.strings, *parameters, *inner} - {
            found.short
        }

    def content(self, symbol: Symbol) -> Hashable:
        found = symbol.definition
        inner = frozenset(m.definition.short for m in self.members(symbol)) - {found.short}
        return found.kind in _VALUES, found.signature_hash, found.body_hash, inner


class Pairing:
    def __init__(
        self, base: CodeIndex, head: CodeIndex, paths: Iterable[str] | None = None
    ) -> None:
        self.base, self.head = base, head
        paths = differences(base.files, head.files) if paths is None else paths
        self.paths = [p for p in paths if level_of(p) != "none" and base.ws.settings.in_scope(p)]
        base.load(path for path in self.paths if path in base.files)
        head.load(path for path in self.paths if path in head.files)
        self._old, self._new = Side(base), Side(head)
        self._pairs: list[Pair] = []
        self._successors: dict[tuple[str, str], tuple[str, str]] = {}

    @cached_property
    def files(self) -> list[tuple[str | None, str | None]]:
        """Each changed file's path in the base and in the head."""
        gone = [path for path in self.paths if path not in self.head.files]
        new = [path for path in self.paths if path not in self.base.files]
        renamed = _renamed_files(self.base, self.head, gone, new)
        sources = set(renamed.values())
        found: list[tuple[str | None, str | None]] = []
        for path in self.paths:
            if path in self.head.files:
                found.append((path if path in self.base.files else renamed.get(path), path))
            elif path in self.base.files and path not in sources:
                found.append((path, None))
        return found

    @cached_property
    def pairs(self) -> list[Pair]:
        for old, new in self.files:
            if not self.is_readable(old, new):
                continue
            before, after = self._old.add(old) if old else [], self._new.add(new) if new else []
            if old and new:
                self._successors[old, ""] = new, ""
            self._by_name(before, after, lambda found: found.name, old != new)
        while self._match_outermost():
            pass
        for side in (self._old, self._new):
            outermost = {id(symbol) for symbol in side.outermost()}
            for key, symbol in side.left.items():
                ends = (symbol, None) if side is self._old else (None, symbol)
                self._pairs.append(Pair(ends[0], ends[1], key not in outermost))
        return self._pairs

    def is_readable(self, old: str | None, new: str | None) -> bool:
        sides = (self.base, old), (self.head, new)
        return all(side.outline(path).level != "none" for side, path in sides if path)

    def _join(self, before: Symbol, after: Symbol, carried: bool = False) -> None:
        del self._old.left[id(before)], self._new.left[id(after)]
        self._pairs.append(Pair(before, after, carried))
        self._successors[before.path, before.definition.name] = after.path, after.definition.name

    def _by_name(
        self, old: list[Symbol], new: list[Symbol], name: Callable[[Definition], str], moved: bool
    ) -> list[tuple[Symbol, Symbol]]:
        """Pair those of one name; among overloads, the most alike go first."""
        joined = []
        for parts in (slice(0, 2), slice(0, 1), slice(1, 2), slice(0, 0)):
            waiting: dict[Hashable, list[Symbol]] = defaultdict(list)
            for symbol in reversed(self._new.unpaired(new)):
                waiting[name(symbol.definition), _hashes(symbol)[parts]].append(symbol)
            for symbol in self._old.unpaired(old):
                if partners := waiting.get((name(symbol.definition), _hashes(symbol)[parts])):
                    joined.append((symbol, partners.pop()))
                    self._join(*joined[-1], moved and bool(symbol.definition.parent))
        return joined

    def _join_with_members(self, before: Symbol, after: Symbol) -> None:
        self._join(before, after)
        pending = [(before, after)]
        while pending:
            old, new = pending.pop()
            members = self._old.members(old), self._new.members(new)
            pending += self._by_name(*members, _member_name, moved=True)

    def _match_outermost(self) -> bool:
        count = len(self._pairs)
        self._match(lambda s, side: (s.definition.short, side.content(s)), self._may_move)
        self._match(lambda s, side: (self._home(s, side), side.content(s)), self._may_rename)
        self._match(lambda s, _: s.definition.name, self._alike(_SAME_NAME), unique=False)
        self._match(self._home, self._alike(_OTHER_NAME), unique=False)
        self._match(lambda s, side: side.content(s), self._alike(1.0))
        return len(self._pairs) > count

    def _match(
        self, rule: Rule, fits: Callable[[Symbol, Symbol], float], unique: bool = True
    ) -> None:
        groups: dict[Hashable, tuple[list[Symbol], list[Symbol]]] = defaultdict(lambda: ([], []))
        for index, side in enumerate((self._old, self._new)):
            for symbol in side.outermost():
                groups[language_of(symbol.path), rule(symbol, side)][index].append(symbol)
        for old, new in groups.values():
            if len(old) * len(new) > (1 if unique else _MOST_COMPARISONS):
                continue
            scored = [(fits(before, after), before, after) for before in old for after in new]
            for score, before, after in sorted(scored, key=lambda entry: -entry[0]):
                if score and id(before) in self._old.left and id(after) in self._new.left:
                    self._join_with_members(before, after)

    def _home(self, symbol: Symbol, side: Side) -> Hashable:
        """The file and holder of a definition, under the names that they have in the head."""
        home = symbol.path, symbol.definition.parent
        return self._successors.get(home, home) if side is self._old else home

    def _may_move(self, before: Symbol, after: Symbol) -> bool:
        same = before.definition.name == after.definition.name
        return same or bool(self._old.traits(before)) or before.definition.kind not in _VALUES

    def _may_rename(self, before: Symbol, after: Symbol) -> bool:
        """Two constants may be equal by chance, so a slight one must also keep its place."""
        slight = before.definition.kind in _VALUES or not before.definition.body_hash
        if not slight or len(self._old.traits(before)) >= _FEW_TRAITS:
            return True
        old, new = _neighbours(self.base, before), _neighbours(self.head, after)
        return old[0] == new[0] or old[1] == new[1]

    def _alike(self, least: float) -> Callable[[Symbol, Symbol], float]:
        def score(before: Symbol, after: Symbol) -> float:
            if (before.definition.kind in _VALUES) != (after.definition.kind in _VALUES):
                return 0
            old, new = self._old.traits(before), self._new.traits(after)
            if least > _SAME_NAME and len(old) < _FEW_TRAITS:
                return 0
            found = _overlap(old, new) if old or new else 1
            return found if found >= least else 0

        return score


def _area(path: str) -> str:
    """Where a definition's members may be: a Go method can be in any file of the package."""
    return folder_of(path) if language_of(path).folder_is_module else path


def _member_name(found: Definition) -> str:
    """A constructor's name follows its class's."""
    return "" if found.has("constructor") else found.short


def _hashes(symbol: Symbol) -> tuple[str, str]:
    return symbol.definition.signature_hash, symbol.definition.body_hash


def _overlap(old: set[str], new: set[str]) -> float:
    return len(old & new) / len(old | new) if old or new else 0


def _neighbours(program: CodeIndex, symbol: Symbol) -> tuple[str, str]:
    found = symbol.definition
    siblings = program.names(symbol.path).members(found.parent)
    names = ["", *(sibling.short for sibling in siblings), ""]
    index = siblings.index(found)
    return names[index], names[index + 2]


def _renamed_files(
    base: CodeIndex, head: CodeIndex, gone: list[str], new: list[str]
) -> dict[str, str]:
    """The old path of each new file that has the same bytes, or mostly the same definitions."""
    if not gone or not new:
        return {}
    old_traits = {path: _file_traits(base, path) for path in gone}
    holders: dict[str, list[str]] = defaultdict(list)
    for path, traits in old_traits.items():
        for trait in (base.files[path], *traits):
            holders[trait].append(path)
    scored = []
    for path in new:
        traits = _file_traits(head, path)
        rare = (holders[t] for t in (head.files[path], *traits) if len(holders[t]) <= 20)
        for old in {
            old for found in rare for old in found if language_of(old) == language_of(path)
        }:
            same = base.files[old] == head.files[path]
            score = 2 if same else _overlap(old_traits[old], traits)
            if score >= _SAME_FILE:
                scored.append((-score, base_name(old) != base_name(path), path, old))
    renamed: dict[str, str] = {}
    for *_, path, old in sorted(scored):
        if path not in renamed and old_traits.pop(old, None) is not None:
            renamed[path] = old
    return renamed


def _file_traits(program: CodeIndex, path: str) -> set[str]:
    outline = program.outline(path)
    hashes = (found.body_hash for found in (outline.module, *outline.definitions))
    names = (found.short for found in outline.definitions)
    return {*names, *hashes, *(f"{i.module}:{i.name}" for i in outline.imports)} - {""}
