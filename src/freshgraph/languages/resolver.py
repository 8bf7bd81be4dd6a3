"""What resolving has in common across languages: chains, members and inheritance."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import ClassVar, Protocol

from freshgraph.languages.sources import Sources
from freshgraph.languages.target import (
    FOREIGN,
    UNKNOWN,
    Module,
    Symbol,
    Target,
    merged,
    of_definitions,
    of_module,
    wrapped,
)
from freshgraph.outline import Definition, Import, Use
from freshgraph.outline.model import SELF, SUPER

TYPES = ("class", "interface", "type")

_MOST_STEPS = 60
_MOST_CHAINS = 50_000  # remembered at once; a walk through a large tree asks for millions


class TypeRules(Protocol):
    """The part of `framework.Framework` that resolving needs."""

    WRAPPERS: ClassVar[Mapping[str, Mapping[str, str]]]

    def inherited(self, base: str, owner: Symbol, name: str) -> Target | None: ...

    def value_of(self, symbol: Symbol) -> Target | None: ...

    def injected(self, function: Symbol, parameter: str) -> Target | None: ...

    def fetched(self, owner: Symbol, function: str) -> Target | None: ...


class Resolver:
    """On its own it serves the basic languages, where a name means only what its file defines."""

    # Foreign types whose values cannot be one of ours in disguise.
    PLAIN_TYPES: ClassVar[frozenset[str]] = frozenset()
    # Whether a member of a hidden class is public where a public class inherits it.
    INHERITS_PUBLICLY: ClassVar[bool] = False
    STRUCTURAL: ClassVar[bool] = False  # a type implements an interface without naming it
    FITS_BY_SHAPE: ClassVar[bool] = False  # it may do so, or name the interface
    # The chain "Order().<list>" is a list of orders. For each such wrapper, this gives what its
    # members are: the wrappers that are then around the order, if any. "<item>" is a step of a
    # loop, "<index>" a subscript, and "call" the wrapper of a method that is yet to be called.
    WRAPPERS: ClassVar[Mapping[str, Mapping[str, str]]] = {
        "list": {"<item>": "", "<index>": ""},
        "dict": {"<index>": "", "get": "call", "values": "call list"},
        "awaitable": {"<awaited>": ""},
    }

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._known: dict[Hashable, Target] = {}
        self._chains: dict[Hashable, Target] = {}
        self._steps = 0
        self.frameworks: Callable[[], Sequence[TypeRules]] = list

    def once(self, key: Hashable, compute: Callable[[], Target]) -> Target:
        """Remember an answer. A question that leads back to itself has none."""
        return self._remember(self._known, key, compute)

    def _remember(
        self, known: dict[Hashable, Target], key: Hashable, compute: Callable[[], Target]
    ) -> Target:
        if (found := known.get(key)) is None:
            if self._steps > _MOST_STEPS:
                return UNKNOWN
            known[key] = UNKNOWN
            self._steps += 1
            found = known[key] = compute()
            self._steps -= 1
        return found

    # What a language provides

    def module(self, path: str, found: Import) -> Module | None:
        """The module of ours that an import names."""
        return None

    def unreadable_settings(self, paths: Iterable[str]) -> dict[str, str]:
        """The files that steer the imports of `paths` and cannot be read, each with the reason."""
        return {}

    def in_module(self, module: Module, name: str) -> Target:
        return UNKNOWN

    def in_scope(self, path: str, definition: Definition, name: str) -> Target:
        """What a bare name means inside a definition."""
        own = self.sources.names(path).definitions(name)
        return of_definitions(path, own) if own else UNKNOWN

    def is_public(self, symbol: Symbol) -> bool:
        return all(found.exported for found in self.lineage(symbol))

    def is_public_module(self, path: str) -> bool:
        """Whether users may import straight from this file."""
        return True

    def is_open(self, owner: Symbol) -> bool:
        """Whether a type may have members that no definition shows."""
        return True

    def may_inherit(self, types: list[Symbol], name: str) -> bool:
        """Whether a foreign base of one of these types could have the member."""
        return True

    def own_members(self, owner: Symbol, name: str) -> list[Symbol]:
        found = self.sources.names(owner.path).definitions(name, owner.definition.name)
        return [Symbol(owner.path, definition) for definition in found]

    def exported_names(self, module: Module) -> list[str]:
        return [e.name for path in module.files for e in self.sources.outline(path).exports]

    def exports(self, path: str) -> dict[str, Target]:
        """What a file offers to others, by name."""
        outline = self.sources.outline(path)
        module = Symbol(path, outline.module)
        return {export.name: self.chain(module, export.name) for export in outline.exports}

    def module_exports(self, path: str) -> dict[str, Target]:
        """`exports`, for a language in which each file is a module."""
        module = Module(path, (path,))
        return {name: self.module_member(module, name) for name in self.exported_names(module)}

    def needed_files(self, imported: Import, files: list[str]) -> list[str]:
        """Which of the files that an import names the importer depends on."""
        return files

    def may_mean(self, user: Symbol, use: Use, symbol: Symbol) -> bool:
        """False where the language rules out that a use of the symbol's name means the symbol."""
        return True

    def satisfies(self, owner: Symbol, interface: Symbol) -> bool:
        """Whether a type implements an interface that it does not name."""
        return False

    def is_shimmed(self, path: str, name: str) -> bool:
        """Whether a file makes this name at run time, as for one that is deprecated."""
        return False

    def holds_value(self, definition: Definition) -> bool:
        return definition.kind in ("variable", "attribute")

    def returns_plainly(self, definition: Definition) -> bool:
        """Whether calling it gives what its signature says."""
        return True

    def relocated(self, module: Module) -> Module:
        """The same module as this tree has it, given one from another tree."""
        return module

    # Shared steps

    def imported(self, path: str, found: Import) -> Target:
        module = self.module(path, found)
        if module is None or found.name in ("", "*"):
            return of_module(module)
        return self.module_member(module, found.name)

    def module_member(self, module: Module, name: str) -> Target:
        return self.once((module, name), lambda: self.in_module(module, name))

    def from_imports(self, path: str, imports: Iterable[Import]) -> list[Target]:
        return [self.imported(path, found) for found in imports]

    def absent(self, name: str, files: Iterable[str], module: Module | None = None) -> Target:
        """`missing`, unless one of the files that were searched could hide the name."""
        outlines = map(self.sources.outline, files)
        if (module and module.guessed) or any(o.open or o.hides(name) for o in outlines):
            return UNKNOWN
        return Target("missing", module=module, name=name)

    def lineage(self, symbol: Symbol) -> list[Definition]:
        """A definition and those around it in its file, innermost first."""
        names = self.sources.names(symbol.path)
        found = [symbol.definition]
        while around := names.definitions(found[-1].parent):
            found.append(around[0])
        return found

    def owner(self, symbol: Symbol) -> Target:
        """The type that SELF means inside a definition."""
        for definition in self.lineage(symbol):
            if definition.kind in ("class", "interface"):
                return of_definitions(symbol.path, [definition])
        parent = symbol.definition.parent.rpartition(".")[2]
        found = self.in_scope(symbol.path, symbol.definition, parent) if parent else UNKNOWN
        return found if found.kind == "symbol" else UNKNOWN

    def chain(self, symbol: Symbol, chain: str) -> Target:
        """What a receiver chain, written inside a definition, ends at."""
        if not self._steps and len(self._chains) > _MOST_CHAINS:
            self._chains.clear()
        key = symbol.path, _identity(symbol.definition), chain
        return self._remember(self._chains, key, lambda: self._end(symbol, chain))

    def _end(self, symbol: Symbol, chain: str) -> Target:
        if chain.endswith("()"):
            return self._call(self.chain(symbol, chain[:-2]), chain[:-2].rpartition(".")[2])
        start, _, name = chain.rpartition(".")
        if start == SUPER:
            return self._inherited(symbol, name)
        if start:
            return self.member(self.qualifier(symbol, start), name)
        if name == SELF:
            return self.owner(symbol)
        if name in ("", "?", SUPER):
            return UNKNOWN
        return self.in_scope(symbol.path, symbol.definition, name)

    def value(self, symbol: Symbol, chain: str) -> Target:
        """Like `chain`, but from a variable or a field it goes on to what that holds."""
        return self._value(self.chain(symbol, chain))

    def qualifier(self, symbol: Symbol, chain: str) -> Target:
        """Like `chain`, for one that a member follows."""
        return self.chain(symbol, chain)

    def member(self, target: Target, name: str) -> Target:
        target = self._value(target)
        if target.kind == "wrapped" or name.startswith("<"):
            return self._rewrap(target, name)
        if target.kind == "module" and target.module:
            return self.module_member(target.module, name)
        if target.kind != "symbol":
            return FOREIGN if target.kind == "foreign" else UNKNOWN
        options = [self.in_type(symbol, name) for symbol in target.symbols]
        if all(option.kind == "missing" for option in options) or len(options) == 1:
            return options[0]
        return merged(options) or UNKNOWN

    def _rewrap(self, target: Target, name: str) -> Target:
        """Put a value in a wrapper, or take a member of the outermost wrapper around it."""
        element, wrappers = target.element, target.name
        if element is None:
            answers = (f.fetched(s, name[1:-1]) for s in target.symbols for f in self.frameworks())
            return next(filter(None, answers), UNKNOWN)
        tables = [self.WRAPPERS, *(each.WRAPPERS for each in self.frameworks())]
        if name.startswith("<") and any(name[1:-1] in table for table in tables):
            return wrapped(element, f"{name[1:-1]} {wrappers}")
        outer, _, inner = wrappers.partition(" ")
        for table in tables:
            if name in table.get(outer, ()):
                return wrapped(element, f"{table[outer][name]} {inner}")
        return UNKNOWN

    def _value(self, target: Target) -> Target:
        """Go from a variable or a field to what it holds."""
        if target.kind == "field" and target.owner:
            owner = target.owner
            return self._follow(owner, owner.definition.fields[target.name])
        if not any(self.holds_value(symbol.definition) for symbol in target.symbols):
            return target
        first = target.symbols[0]
        for framework in self.frameworks():
            if value := framework.value_of(first):
                return value
        if len({symbol.definition.result for symbol in target.symbols} - {""}) != 1:
            return UNKNOWN
        return self._follow(first, first.definition.result)

    def _follow(self, symbol: Symbol, chain: str) -> Target:
        key = "value", symbol.path, _identity(symbol.definition), chain
        found = self.once(key, lambda: self._value(self.chain(symbol, chain)))
        return UNKNOWN if found.kind == "missing" else found

    def _call(self, target: Target, name: str) -> Target:
        target = self._value(target)
        if target.kind == "foreign" and name in self.PLAIN_TYPES:
            return FOREIGN
        if target.owner and target.kind == "wrapped" and target.name.startswith("call"):
            return wrapped(target.owner, target.name.removeprefix("call"))
        if target.kind != "symbol" or target.instance:
            return UNKNOWN
        if any(symbol.definition.kind in TYPES for symbol in target.symbols):
            return target._replace(instance=True)
        first = target.symbols[0]
        if len({symbol.definition.result for symbol in target.symbols}) != 1:
            return UNKNOWN
        plain = self.returns_plainly(first.definition)
        return self._follow(first, first.definition.result) if plain else UNKNOWN

    def outside_name(self, symbol: Symbol, chain: str, steps: int = 0) -> str:
        if steps > _MOST_STEPS or chain in ("", "?"):
            return ""
        is_call = chain.endswith("()")
        target = self.chain(symbol, chain.removesuffix("()"))
        if target.kind == "field" and target.owner:
            held = self.outside_name(
                target.owner, target.owner.definition.fields[target.name], steps + 1
            )
            return f"{held}()" if held and is_call else held
        for each in target.symbols[:1]:
            held = self.outside_name(each, each.definition.result, steps + 1)
            if self.holds_value(each.definition):
                return f"{held}()" if held and is_call else held
            return held if is_call and each.definition.kind not in TYPES else ""
        if target.kind == "module":
            return ""
        if is_call:
            called = self.outside_name(symbol, chain[:-2], steps + 1)
            return called and f"{called}()"
        start, _, name = chain.rpartition(".")
        if start:
            outer = self.outside_name(symbol, start, steps + 1)
            return outer and f"{outer}.{name}"
        return self._imported_as(symbol, name)

    def _imported_as(self, symbol: Symbol, name: str) -> str:
        names = self.sources.names(symbol.path)
        for imported in (*names.imports(name, symbol.definition.name), *names.imports(name)):
            if imported.has("root"):
                return name
            return (
                imported.module if imported.name in ("", "default") else ".".join(imported.origin)
            )
        return ""

    # Inheritance

    def bases(self, symbol: Symbol) -> list[Target]:
        return [self._value(self.chain(symbol, base)) for base in symbol.definition.bases]

    def hierarchy(self, symbol: Symbol) -> tuple[list[Symbol], bool]:
        """A type and its ancestors in look-up order, and whether all of them are ours."""
        order, complete = {symbol.key: symbol}, True
        pending = [symbol]
        while pending:
            found = self.bases(pending.pop())
            complete = complete and all(base.kind == "symbol" for base in found)
            parents = [parent for base in found for parent in base.symbols]
            pending += [parent for parent in reversed(parents) if parent.key not in order]
            for parent in parents:
                # A shared ancestor comes after everything that inherits from it.
                if parent.key != symbol.key:
                    order[parent.key] = order.pop(parent.key, parent)
        return list(order.values()), complete

    def in_type(self, owner: Symbol, name: str, inherited: bool = False) -> Target:
        key = "member", owner.path, _identity(owner.definition), name, inherited
        return self.once(key, lambda: self._in_type(owner, name, inherited))

    def _in_type(self, owner: Symbol, name: str, inherited: bool) -> Target:
        if not inherited and (own := self.own_members(owner, name)):
            return Target("symbol", tuple(own))
        types, complete = self.hierarchy(owner)
        for ancestor in types[1:]:
            if found := self.own_members(ancestor, name):
                return Target("symbol", tuple(found))
        for ancestor in types:
            if name in ancestor.definition.fields:
                return Target("field", owner=ancestor, name=name)
        hidden = (self.is_open(t) or self.sources.outline(t.path).hides(name) for t in types)
        if any(hidden):
            return UNKNOWN
        if not complete and (outside := self.from_outside_bases(types, name)):
            return outside
        return Target("missing", owner=owner, name=name)

    def from_outside_bases(self, types: list[Symbol], name: str) -> Target | None:
        """What the foreign bases of these types make of a member; None if they surely lack it."""
        return UNKNOWN if self.may_inherit(types, name) else None

    def _inherited(self, symbol: Symbol, name: str) -> Target:
        owner = self.owner(symbol)
        return self.in_type(owner.symbols[0], name, inherited=True) if owner.symbols else UNKNOWN


def _identity(definition: Definition) -> tuple[str, str, int]:
    """What tells a definition from the others of its file, and is quick to hash."""
    return definition.name, definition.kind, definition.line
