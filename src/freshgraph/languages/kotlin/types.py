"""Kotlin: when two types surely have no value in common.

A smart cast can make a value of any subtype of its declared type, so nothing weaker proves a fault.
"""

import re

from freshgraph.languages.java.resolver import is_kotlin
from freshgraph.languages.kotlin.library import COLLECTIONS
from freshgraph.languages.kotlin.resolver import KotlinResolver
from freshgraph.languages.target import UNKNOWN, Symbol, Target
from freshgraph.outline import Definition
from freshgraph.outline.model import SELF

# A literal may be of several of the numbers, so they count as one.
_FAMILIES = {
    **dict.fromkeys(("Byte", "Double", "Float", "Int", "Long", "Short"), "number"),
    **dict.fromkeys(COLLECTIONS, "collection"),
    "Boolean": "Boolean",
    "String": "String",
}
_NAMED = re.compile(r"([\w.]+)(?:<[^()]*>)?\??")
_WRITTEN = re.compile(r"(?:<[\d/]+>\.)?(\w+)\(\)")


def extended_by(function: Definition) -> str:
    """The unqualified name of the type that a function extends; "" if it is no extension."""
    pattern = rf"(\w+)(?:<[^()]*>)?\??\.{re.escape(function.short)}\b"
    match = re.search(pattern, function.signature) if function.has("extension") else None
    return match[1] if match else ""


def type_named_by(chain: str) -> str:
    """The type of a variable, given its chain, where that was declared."""
    match = _WRITTEN.fullmatch(chain)
    return match[1] if match else ""


class Types:
    def __init__(self, resolver: KotlinResolver) -> None:
        self._resolver = resolver

    def written(self, owner: Symbol, text: str) -> Target:
        """A class or an interface of ours, a family of the library's types, or unknown."""
        named = _NAMED.fullmatch(text)
        # A type parameter is local, so it is not among the names that are used.
        if named is None or named[1].partition(".")[0] not in owner.definition.names:
            return UNKNOWN
        return self._named(owner, named[1])

    def _named(self, user: Symbol, name: str) -> Target:
        found = self._resolver.chain(user, name)
        if name in _FAMILIES and not found.symbols:
            is_imported = self._resolver.sources.names(user.path).imports(name)
            return UNKNOWN if is_imported else Target("foreign", name=_FAMILIES[name])
        return self._own(self._resolver.value(user, f"{name}()"))

    def _own(self, value: Target) -> Target:
        if not value.instance or len(value.symbols) != 1:
            return UNKNOWN
        definition = value.symbols[0].definition
        is_plain = definition.kind in ("class", "interface") and not definition.has("expect")
        return value if is_plain else UNKNOWN

    def held(self, user: Symbol, chain: str) -> Target:
        """The same for the value of an expression."""
        resolver = self._resolver
        if not resolver.is_exact(user, chain):
            return UNKNOWN
        if chain == SELF:
            return self._own(resolver.owner(user)._replace(instance=True))
        if chain.endswith((".<list>", ".<dict>")):
            return Target("foreign", name="collection")
        if type_named_by(chain) in _FAMILIES:
            return self._named(user, type_named_by(chain))
        symbols = resolver.chain(user, chain).symbols
        is_variable = len(symbols) == 1 and resolver.holds_value(symbols[0].definition)
        if is_variable and symbols[0].definition.returns:
            return self.written(symbols[0], symbols[0].definition.returns)
        return self._own(resolver.value(user, chain))

    def are_disjoint(self, one: Target, other: Target) -> bool:
        if UNKNOWN in (one, other):
            return False
        if not one.symbols and not other.symbols:
            return one.name != other.name
        ours = [*one.symbols, *other.symbols]
        if len(ours) == 1:
            return "collection" not in (one.name, other.name) or self._is_final(ours[0])
        if any(each.definition.kind == "interface" for each in ours):
            return False
        families = [self._resolver.hierarchy(each)[0] for each in ours]
        if ours[0] in families[1] or ours[1] in families[0]:
            return False
        return all(self._resolver.has_known_bases(each) for family in families for each in family)

    def differ(self, one: Symbol, mine: str, other: Symbol, theirs: str) -> bool:
        """Whether the types that two functions write are surely not the same."""
        first, second = self.written(one, mine), self.written(other, theirs)
        if first.symbols and second.symbols:
            return first.symbols != second.symbols
        if first.symbols and self._is_from_library(other, theirs):
            return True
        if second.symbols and self._is_from_library(one, mine):
            return True
        return self.are_disjoint(first, second)

    def _is_from_library(self, owner: Symbol, text: str) -> bool:
        named = _NAMED.fullmatch(text)
        if named is None or named[1] not in owner.definition.names:
            return text.startswith("java.")
        is_ours = self._resolver.chain(owner, named[1]).found
        return not is_ours and self._resolver.is_from_library(owner.path, named[1])

    def _is_final(self, owner: Symbol) -> bool:
        """Whether neither it nor a subclass can implement an interface of the library."""
        is_open = re.search(r"\b(?:abstract|interface|open|sealed)\b", owner.definition.signature)
        return is_kotlin(owner.path) and not is_open and self._resolver.hierarchy(owner)[1]
