"""Java: the static types of arguments and parameters, as far as they are certain."""

import re
from typing import Literal, NamedTuple

from freshgraph.languages.java.library import COLLECTIONS, PRIMITIVES, supertypes
from freshgraph.languages.java.reader import LAMBDA
from freshgraph.languages.java.resolver import JavaResolver, is_kotlin
from freshgraph.languages.resolver import TYPES
from freshgraph.languages.target import Symbol
from freshgraph.outline.model import SELF

_UNBOXED = {box: primitive for primitive, (box, _) in PRIMITIVES.items()}
_FINAL = {"String", *_UNBOXED}
_PLAIN_NAME = re.compile(r"([\w.$]+)(?:<.*>)?")


class Type(NamedTuple):
    kind: Literal["primitive", "library", "ours", "array", "lambda", "wrapper"]
    name: str = ""
    symbol: Symbol | None = None


class Types:
    """Its methods return None for a type variable, a dependency's type, or any doubt."""

    def __init__(self, resolver: JavaResolver) -> None:
        self._resolver = resolver

    def written(self, holder: Symbol, text: str) -> Type | None:
        """A type as it is written in a definition's signature."""
        if is_kotlin(holder.path):
            return None
        if text.endswith("]"):
            return Type("array")
        match = _PLAIN_NAME.fullmatch(text)
        if match is None or ">." in text:
            return None
        # A type variable is local, so it is not among the names that the definition uses.
        if text in PRIMITIVES or match[1].partition(".")[0] in holder.definition.names:
            return self._named(holder, match[1])
        return None

    def taken(self, method: Symbol, text: str) -> Type | None:
        """The same for a parameter. What a type variable takes must have the variable's bound."""
        if not text.isidentifier() or text in PRIMITIVES or text in method.definition.names:
            return self.written(method, text)
        for around in self._resolver.lineage(method):
            if declared := re.search(
                rf"[<,] ?{text}(?: extends ([\w.]+))?[<>, ]", around.signature
            ):
                holder = Symbol(method.path, around)
                return self.written(holder, declared[1]) if declared[1] else None
        return None

    def _named(self, holder: Symbol, name: str) -> Type | None:
        if name in PRIMITIVES:
            return Type("primitive", name)
        target = self._resolver.chain(holder, name)
        if any(is_kotlin(each.path) for each in target.symbols):
            return None
        if len(target.symbols) == 1 and target.symbols[0].definition.kind in TYPES:
            return Type("ours", target.symbols[0].key, target.symbols[0])
        if not target.found and self._resolver.is_from_library(holder.path, name):
            return Type("library", name)
        return None

    def of(self, user: Symbol, chain: str) -> Type | None:
        """The type of the value that a chain gives."""
        if chain == LAMBDA:
            return Type("lambda")
        if chain.endswith(".<array>"):
            return Type("array")
        if (wrapper := chain.rpartition(".")[2]) in COLLECTIONS.values():
            return Type("wrapper", wrapper)
        if chain == "?" or not self._resolver.is_exact(user, chain):
            return None
        start = chain.removesuffix("()")
        if start != chain or chain == SELF:
            named = self._named(user, start)
            if named:
                return named
        kind = "attribute" if start == chain else "method"
        symbols = self._resolver.chain(user, start).symbols
        types = {
            self.written(each, each.definition.returns)
            for each in symbols
            if each.definition.kind == kind
        }
        return types.pop() if len(types) == 1 else None

    def cannot_pass(self, value: Type | None, parameter: Type | None) -> bool:
        """Whether no conversion makes a value of one type an argument of the other."""
        if value is None or parameter is None or value == parameter:
            return False
        if parameter.kind == "primitive":
            primitive = _UNBOXED.get(value.name, value.name)
            if primitive not in PRIMITIVES:
                return True
            return parameter.name not in (primitive, *PRIMITIVES[primitive][1].split())
        if parameter.kind == "library":
            if value.kind == "primitive" and PRIMITIVES[value.name][0] == parameter.name:
                return False
            if parameter.name in _FINAL or not supertypes(parameter.name):
                return parameter.name in _FINAL
            if value.kind == "wrapper":  # any of the collections that are written so
                names = [name for name, wrapper in COLLECTIONS.items() if wrapper == value.name]
                return not any(parameter.name in supertypes(name) for name in names)
            if value.kind == "library" and value.name not in _UNBOXED:
                return bool(above := supertypes(value.name)) and parameter.name not in above
            return value.kind in ("array", "library", "primitive")
        if parameter.symbol and value.kind == "lambda":
            return self.cannot_be_a_lambda(parameter.symbol)
        if parameter.symbol and value.symbol:
            ancestors = self._resolver.hierarchy(value.symbol)[0]
            is_known = all(map(self._resolver.has_known_bases, ancestors))
            return is_known and parameter.symbol not in ancestors
        return True

    def cannot_be_a_lambda(self, interface: Symbol) -> bool:
        return interface.definition.kind != "interface" or (
            len({each.definition.short for each in self.unimplemented(interface)}) > 1
        )

    def unimplemented(self, owner: Symbol) -> list[Symbol]:
        """The abstract methods of a type and its ancestors for which none of ours has a body."""
        ancestors = self._resolver.hierarchy(owner)[0]
        lacking = []
        for path, ancestor in ancestors:
            for member in self._resolver.sources.names(path).members(ancestor.name):
                if member.has("bodiless") and not member.local and not is_kotlin(path):
                    required = Symbol(path, member)
                    if not self._is_implemented(required, ancestors):
                        lacking.append(required)
        return lacking

    def _is_implemented(self, required: Symbol, ancestors: list[Symbol]) -> bool:
        name = required.definition.short
        if self._resolver.is_implicit(ancestors[0], name):
            return True
        for ancestor in ancestors:
            for member in self._resolver.own_members(ancestor, name):
                if member.definition.kind == "method":
                    if not member.definition.has("bodiless") and self.may_match(member, required):
                        return True
                elif ancestor.definition.has("record"):
                    return True
        return False

    def _erased(self, method: Symbol, text: str) -> Type | None:
        """A class's type variable may stand for any type in a subclass. A method's does not."""
        is_own = f"<{text} extends " in method.definition.signature.partition("(")[0]
        return self.taken(method, text) if is_own else self.written(method, text)

    def may_match(self, one: Symbol, other: Symbol) -> bool:
        """Whether two methods may have the same types of parameters."""
        ours, theirs = one.definition.parameters, other.definition.parameters
        if len(ours) != len(theirs):
            return False
        for first, second in zip(ours, theirs, strict=True):
            if first.kind == second.kind:
                types = self._erased(one, first.type), self._erased(other, second.type)
                if None not in types and types[0] != types[1] and "Object" not in first.type:
                    return False
        return True
