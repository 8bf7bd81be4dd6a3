"""C#: what a name means.

The parts of a partial type are the symbols of one target, and so are overloads. A failed look-up is
"missing" only if each link of the chain before it is beyond doubt.
"""

import re
from collections.abc import Iterable, Mapping
from typing import ClassVar

from freshgraph.languages.csharp import library
from freshgraph.languages.csharp.members import MemberResolver
from freshgraph.languages.csharp.namespaces import arity_of
from freshgraph.languages.resolver import TYPES
from freshgraph.languages.target import FOREIGN, UNKNOWN, Module, Symbol, Target, of_module
from freshgraph.outline import Definition, Import, Use
from freshgraph.outline.model import SELF, SUPER

_LINK = re.compile(r"([^.()]+)(\(\))?")


def namespace(name: str) -> Module:
    """It lists no files, since nobody depends on all of them."""
    return Module(name, ())


def constructs(definition: Definition, name: str) -> bool:
    """Whether it runs the constructor of a type of this name."""
    return any(call.name.startswith(f"{name}`") for call in definition.calls)


class CSharpResolver(MemberResolver):
    INHERITS_PUBLICLY = True
    WRAPPERS: ClassVar[Mapping[str, Mapping[str, str]]] = {
        "list": {
            **dict.fromkeys(("<item>", "<index>"), ""),
            **dict.fromkeys(library.GIVES_ITEM, "call"),
            **dict.fromkeys(library.KEEPS_ITEMS, "call list"),
            **{f"{name}Async": "call awaitable" for name in (*library.GIVES_ITEM, "Find")},
            **dict.fromkeys(("ToArrayAsync", "ToListAsync"), "call awaitable list"),
        },
        "dict": {"<index>": "", "GetValueOrDefault": "call", "Values": "list"},
        "awaitable": {"<awaited>": "", "Result": "", "ConfigureAwait": "call awaitable"},
    }

    def unreadable_settings(self, paths: Iterable[str]) -> dict[str, str]:
        projects = {self.projects.of(path) for path in paths}
        return {each.path: "it is not valid XML" for each in projects if not each.is_readable}

    # Usings

    def module(self, path: str, found: Import) -> Module | None:
        target = self.imported(path, found)
        if target.symbols:
            return Module(found.module, tuple(dict.fromkeys(each.path for each in target.symbols)))
        return target.module if target.found else None

    def imported(self, path: str, found: Import) -> Target:
        user = Symbol(path, self.sources.outline(path).module)
        first, *rest = self.namespaces.opened(user, found).split(".")
        target = self._seen(path, self.module_member(namespace(""), first))
        if target.kind == "missing" and rest:
            return FOREIGN
        for name in rest:
            if target.kind == "missing":
                break
            target = self._seen(path, self.member(target, name))
        return target

    # Names

    def in_module(self, module: Module, name: str) -> Target:
        whole = f"{module.place}.{name}".lstrip(".")
        if types := self.namespaces.types(name).get(module.place):
            return Target("symbol", tuple(types))
        if self.namespaces.exists(whole):
            return of_module(namespace(whole))
        if self.namespaces.is_hidden(name):
            return UNKNOWN
        if module.place == "System" and name in library.PLAIN_STRUCTS:
            return Target("foreign", name=name)
        if whole.partition(".")[0] in ("System", "Microsoft"):  # we only add to these
            return FOREIGN
        return Target("missing", module=module, name=name)

    def _seen(self, path: str, target: Target) -> Target:
        """Leave out the types that are in other projects, or are local to another file."""
        if not target.symbols or target.symbols[0].definition.parent:
            return target
        seen = [
            each
            for each in target.symbols
            if each.path == path
            or (self.projects.sees(path, each.path) and not each.definition.has("file"))
        ]
        own = self.projects.of(path)
        nearest = [each for each in seen if self.projects.of(each.path) is own] or seen
        arities = {arity_of(each.definition) for each in nearest}
        nearest += [each for each in seen if arity_of(each.definition) not in arities]
        return target._replace(symbols=tuple(nearest)) if nearest else UNKNOWN

    def in_scope(self, path: str, definition: Definition, name: str) -> Target:
        user = Symbol(path, definition)
        name, is_type, arity = name.partition("`")
        if is_type:
            return self._type(user, name, arity)
        uses = definition.uses_of(name)
        kinds = {use.kind for use in uses if not use.receiver}
        members = self._member_in_scope(user, name)
        if members and kinds.isdisjoint(("type", "call")):
            return members
        types = self._type(user, name, "")
        is_made = constructs(definition, name)
        if members is None:
            is_type_only = is_made or kinds == {"type"}
            return types if is_type_only else self._last_resort(user, name, types)
        if types.symbols and kinds == {"type"}:
            return types
        if members.symbols and ("type" in kinds or is_made):  # the name is used for both
            return Target("symbol", tuple(dict.fromkeys((*members.symbols, *types.symbols))))
        return members

    def _member_in_scope(self, user: Symbol, name: str) -> Target | None:
        around = self.around(user)
        for owner in around:
            found = self.in_type(owner, name)
            if found.found and not self._is_private(found, around):
                return found
        for using in self.static_usings(user):
            for each in using.symbols:
                if (found := self.in_type(each, name)).found:
                    return found
        return None

    def _is_private(self, found: Target, around: list[Symbol]) -> bool:
        """Whether a base has the member, but hides it from us."""
        names = {each.definition.name for each in around}
        if found.owner:
            return found.owner.definition.name not in names
        members = (each.definition for each in found.symbols)
        return all(not each.exported and each.parent not in names for each in members)

    def _last_resort(self, user: Symbol, name: str, types: Target) -> Target:
        if types.kind != "missing":
            return types
        around = self.around(user)
        if any(self.is_implicit(owner, name) or self.may_hide(owner, name) for owner in around):
            return UNKNOWN
        for owner in around if name not in library.TYPES else ():
            if (private := self.in_type(owner, name)).symbols:
                return private
        return types

    def static_usings(self, user: Symbol) -> list[Target]:
        usings = self.namespaces.usings(user.path)
        return [self.imported(user.path, each) for each in usings if each.has("static")]

    def _type(self, user: Symbol, name: str, arity: str) -> Target:
        """A type or a namespace. With no arity, any will do."""
        if name in library.BUILT_IN or name == "object":
            return Target("foreign", name=name)
        if name == "global":
            return of_module(namespace(""))
        # The bases of a class are looked up outside it.
        is_base = any(base.startswith(f"{name}`") for base in user.definition.bases)
        for owner in self.around(user)[1 if is_base and user.definition.kind in TYPES else 0 :]:
            if nested := _of_arity(self.in_type(owner, name), arity):
                return nested
        return self.top_level(user, name, arity)

    def top_level(self, user: Symbol, name: str, arity: str) -> Target:
        """The same, outside every type."""
        key = "type", user.path, user.definition.name.partition(".")[0], name, arity
        return self.once(key, lambda: self._top_level(user, name, arity))

    def _top_level(self, user: Symbol, name: str, arity: str) -> Target:
        for alias in self.namespaces.usings(user.path) if arity in ("", "0") else ():
            if alias.bound == name:
                aliased = self.imported(user.path, alias)
                return aliased if aliased.found and not alias.guarded else UNKNOWN
        around, is_doubtful = self.namespaces.around(user), False
        for level in self.namespaces.levels(user):
            options = [self.module_member(namespace(each), name) for each in level]
            types = [_of_arity(self._seen(user.path, each), arity) for each in options]
            if symbols := tuple(dict.fromkeys(s for each in types if each for s in each.symbols)):
                return Target("symbol", symbols)
            for place, option in zip(level, options, strict=True):
                if option.kind == "module" and place in around and arity in ("", "0"):
                    return option
                is_doubtful = is_doubtful or option.kind in ("symbol", "unknown")
        for owner in (each for using in self.static_usings(user) for each in using.symbols):
            if nested := _of_arity(self.in_type(owner, name), arity):
                return nested
        if is_doubtful or self.sources.outline(user.path).hides(name):
            return UNKNOWN
        opened = (place for level in self.namespaces.levels(user) for place in level)
        if name in library.PLAIN_STRUCTS and "System" in opened:
            return Target("foreign", name=name)
        if name.endswith("Attribute") and name != "Attribute":  # its class may lack the ending
            plain = self._top_level(user, name.removesuffix("Attribute"), arity)
            if any(map(self._is_attribute, plain.symbols)):
                return plain
        return Target("missing", name=name)

    def _is_attribute(self, symbol: Symbol) -> bool:
        return any("Attribute`" in base for base in symbol.definition.bases)

    # Chains

    def _end(self, symbol: Symbol, chain: str) -> Target:
        start, _, last = chain.rpartition(".")
        if chain.endswith("()") or not start:
            return super()._end(symbol, chain)
        name, _, arity = last.partition("`")
        found = self._seen(symbol.path, super()._end(symbol, f"{start}.{name}"))
        if arity and found.symbols and found.symbols[0].definition.kind in TYPES:
            return _of_arity(found, arity) or UNKNOWN
        if name == "Value" and not found.found and (inner := self._in_nullable(symbol, start)):
            return inner
        is_own = found.found or found.kind == "wrapped"
        if not is_own and (extensions := self.extensions(symbol, start, name)):
            is_ours = found.kind == "missing" or name not in library.METHODS
            return Target("symbol", tuple(extensions)) if is_ours else UNKNOWN
        if found.kind == "missing" and not self.is_exact(symbol, start):
            return UNKNOWN
        for path, _ in self.extension_methods(name) if found.kind == "missing" else ():
            is_linked = not self.projects.sees(symbol.path, path)
            if is_linked and self.projects.may_see(symbol.path, path):
                return UNKNOWN
        return found

    def _in_nullable(self, user: Symbol, chain: str) -> Target | None:
        """A struct of ours that has no `Value` must be a nullable one, whose `Value` it is."""
        value = self.value(user, chain)
        is_struct = value.instance and all(each.has("struct") for _, each in value.symbols)
        if not is_struct or any(self.may_hide(each, "Value") for each in value.symbols):
            return None
        return None if self.extension_methods("Value") else value

    def qualifier(self, symbol: Symbol, chain: str) -> Target:
        target = self.chain(symbol, chain)
        members = tuple(each for each in target.symbols if each.definition.kind not in TYPES)
        if any(self.holds_value(each.definition) for each in members):
            return target._replace(symbols=members)
        if not target.symbols or target.instance or chain == SELF:
            return target
        if "`" in chain.rpartition(".")[2]:
            return target
        return _of_arity(target, "0") or UNKNOWN

    def _call(self, target: Target, name: str) -> Target:
        if target.kind == "foreign":
            return target if "`" in name else UNKNOWN
        if target.kind == "wrapped":
            return super()._call(target, name)
        if "`" in name or name == SELF:
            return target._replace(instance=True) if target.symbols else UNKNOWN
        methods = tuple(each for each in target.symbols if each.definition.kind == "method")
        return super()._call(Target("symbol", methods), name) if methods else UNKNOWN

    def extensions(self, user: Symbol, receiver: str, name: str) -> list[Symbol]:
        """The extension methods that are in scope, and may take the receiver."""
        methods = self.extension_methods(name)
        if not methods or receiver == SUPER:
            return []
        value = self._value(self.qualifier(user, receiver))
        if value.kind == "module":
            return []
        places = {each for level in self.namespaces.levels(user) for each in level}
        owners = {s.definition.name for each in self.static_usings(user) for s in each.symbols}
        return [
            each
            for each in methods
            if self.projects.sees(user.path, each.path)
            if each.definition.parent in owners or not places.isdisjoint(self.namespaces.of(each))
            if self.may_extend(each, value, is_instance=value.instance or receiver == SELF)
        ]

    def may_extend(self, method: Symbol, value: Target, is_instance: bool) -> bool:
        if method.definition.has("variant"):
            return True
        if value.symbols and not is_instance:
            return False
        wanted = self.written_type(method, method.definition.parameters[0].type)
        if not wanted.symbols or not value.symbols:
            return not (wanted.symbols and value.kind == "foreign")
        return any(self.may_derive(each, wanted.symbols[0]) for each in value.symbols)

    def is_exact(self, user: Symbol, chain: str) -> bool:
        """Whether no overload or inherited name can give a link another type than it seems."""
        for link in _LINK.finditer(chain):
            name, receiver = link[1], chain[: link.start()].removesuffix(".")
            symbols = self.chain(user, chain[: link.end(1)]).symbols
            if "`" in name or name in (SELF, SUPER) or name[0] == "<":
                continue
            if not receiver and self._may_be_inherited(user, name, symbols):
                return False
            if link[2] and symbols:
                methods, is_closed = self.candidates(user, receiver, name)
                if not is_closed or len({each.definition.returns for each in methods}) != 1:
                    return False
            elif any(each.definition.has("extension") for each in symbols):
                return False
            if any(each.definition.has("variant") for each in symbols if each.definition.returns):
                return False
        return True

    def _may_be_inherited(self, user: Symbol, name: str, symbols: tuple[Symbol, ...]) -> bool:
        """Whether a member of an outside base may hide what we found, as a controller's `User`."""
        for owner in self.around(user):
            if (found := self.in_type(owner, name)).found:
                return self._is_private(found, self.around(user))
            if found.kind != "missing":
                is_no_value = all(
                    s.definition.has("static") or s.definition.has("enum") for s in symbols
                )
                return not (symbols and is_no_value) or name in library.INHERITED_PROPERTIES
        return False

    def candidates(self, user: Symbol, receiver: str, name: str) -> tuple[list[Symbol], bool]:
        """The members that a call may mean, and whether there can be no others."""
        if not receiver:
            for owner in self.around(user):
                members = self.all_members(owner, name)
                if members or not self.is_closed(owner, name):
                    return members, self.is_closed(owner, name)
            usings = self.static_usings(user)
            members = [
                m for each in usings for s in each.symbols for m in self.all_members(s, name)
            ]
            return members, all(each.symbols for each in usings)
        value = self._value(self.qualifier(user, SELF if receiver == SUPER else receiver))
        owners = [each for each in value.symbols if each.definition.kind in TYPES]
        members = [each for owner in owners[:1] for each in self.all_members(owner, name)]
        is_closed = bool(owners) and all(self.is_closed(each, name) for each in owners)
        is_closed = is_closed and set(owners) <= set(self.parts(owners[0]))
        return [*members, *self.extensions(user, receiver, name)], is_closed

    def may_mean(self, user: Symbol, use: Use, symbol: Symbol) -> bool:
        return self.projects.may_see(user.path, symbol.path)

    def is_public(self, symbol: Symbol) -> bool:
        definitions = self.lineage(symbol)
        parts = self.parts(Symbol(symbol.path, definitions[-1]))
        is_offered = any(each.definition.has("pub") for each in parts)
        return is_offered and all(each.has("pub") for each in definitions[:-1])


def _of_arity(target: Target, arity: str) -> Target | None:
    types = (each for each in target.symbols if each.definition.kind in TYPES)
    fitting = tuple(each for each in types if arity in ("", arity_of(each.definition)))
    return Target("symbol", fitting) if fitting else None
