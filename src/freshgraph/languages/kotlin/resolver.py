"""Kotlin: what a name means, through implicit receivers, companions and extensions."""

import re
from collections.abc import Iterator, Mapping
from typing import ClassVar, NamedTuple

from freshgraph.languages.arity import Arity
from freshgraph.languages.java.resolver import JavaResolver, is_in_header, is_kotlin, property_names
from freshgraph.languages.kotlin import interop, library
from freshgraph.languages.resolver import TYPES
from freshgraph.languages.sources import Sources
from freshgraph.languages.target import FOREIGN, UNKNOWN, Module, Symbol, Target, merged, of_module
from freshgraph.outline import Definition
from freshgraph.outline.model import SELF, SUPER

_THIS = "this"
_KEY = re.compile(r"<[\d/]+>")  # of an implicit receiver: see `kotlin.expressions`
_RECEIVER_OF_TYPE = re.compile(r"\(?(?:suspend |@\w+ )*([\w.]+)(?:<[^()]*>)?\??\.\(")
# Packages of Java classes, from which a star brings no function and no extension.
_ONLY_CLASSES = re.compile(r"(?:java|javax|jakarta)(?:\.[a-z]\w*)*|[a-z.]+\.annotations?")


class Level(NamedTuple):
    """What one scope has of a name."""

    symbols: list[Symbol]
    is_closed: bool  # whether it can have nothing else of that name
    owner: Symbol | None = None


class KotlinResolver(JavaResolver):
    WRAPPERS: ClassVar[Mapping[str, Mapping[str, str]]] = {
        **JavaResolver.WRAPPERS,
        "list": {
            "<item>": "",
            "<index>": "",
            **dict.fromkeys(["first", "firstOrNull", "get", "last", "lastOrNull"], "call"),
            **dict.fromkeys(["find", "getOrNull", "single", "singleOrNull"], "call"),
            **dict.fromkeys(["asSequence", "distinct", "drop", "filter", "filterNot"], "call list"),
            **dict.fromkeys(["sortedBy", "take", "toList", "toMutableList", "toSet"], "call list"),
        },
        "dict": {"<index>": "", "get": "call", "getValue": "call", "values": "list"},
    }

    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        self._top_level: dict[str, dict[str, list[Symbol]]] = {}

    # Packages

    def top_level(self, package: str) -> dict[str, list[Symbol]]:
        """What the Kotlin files of a package define, by name."""
        if package not in self._top_level:
            names = self._top_level[package] = {}
            for path in filter(is_kotlin, self.files_of(package)):
                for each in self.sources.names(path).members(""):
                    if not each.local:
                        names.setdefault(each.short, []).append(Symbol(path, each))
        return self._top_level[package]

    def in_module(self, module: Module, name: str) -> Target:
        found = super().in_module(module, name)
        if symbols := [*self.top_level(module.place).get(name, ()), *found.symbols]:
            return Target("symbol", tuple(dict.fromkeys(symbols)))
        if found.kind == "missing":
            return self.absent(name, filter(is_kotlin, module.files), module)
        return found

    def in_file(self, path: str, name: str) -> Level:
        """What a file's imports and its package give it."""
        names = self.sources.names(path)
        targets = self.from_imports(path, names.imports(name))
        # An import that is broken has its own row.
        is_closed = all(each.kind == "symbol" for each in targets) and not _is_default(name)
        if not any(_is_type(symbol) for each in targets for symbol in each.symbols):
            if targets and not is_closed and name[:1].isupper():
                return Level([], False)
            package = self._package(names.outline.package)
            targets.append(self.module_member(package, name) if package else UNKNOWN)
            is_closed = is_closed and targets[-1].kind != "unknown"
        if not any(_is_type(symbol) for each in targets for symbol in each.symbols):
            for star in names.imports("*"):
                targets.append(found := self.member(self.imported(path, star), name))
                is_harmless = _ONLY_CLASSES.fullmatch(star.module) and not name[:1].isupper()
                is_closed = is_closed and (found.kind in ("symbol", "missing") or bool(is_harmless))
        symbols = list(dict.fromkeys(symbol for each in targets for symbol in each.symbols))
        seen = [each for each in symbols if each.path == path or not each.definition.has("private")]
        is_closed = is_closed and "context" not in names.outline.flags
        return Level(seen or (symbols if is_closed else []), is_closed)

    # Scopes

    def levels(self, user: Symbol, chain: str) -> list[Level]:
        """What the last name of a chain can mean, scope by scope, innermost first."""
        start, _, name = chain.rpartition(".")
        if start and not _KEY.fullmatch(start):
            return self._after(user, start, name)
        levels = [self._in_value(each, name) for each in self._receivers(user, start)]
        for around in self.around(user):
            if around != user or not is_in_header(around.definition, name):
                levels.append(self.in_class(around, name))
        return [*levels, self.in_file(user.path, name)]

    def _after(self, user: Symbol, start: str, name: str) -> list[Level]:
        receiver = self.value(user, SELF if start == SUPER else start)
        if receiver.module and receiver.found:
            found = self.module_member(receiver.module, name)
            return [Level(list(found.symbols), found.kind in ("symbol", "missing"))]
        # An extension is in scope like any other name.
        key = start.partition(".")[0]
        scopes = self.levels(user, f"{key if _KEY.fullmatch(key) else ''}.{name}".lstrip("."))
        scopes += (self._in_value(each, name) for each in self._all_receivers(user))
        extensions = filter(self._may_extend, (each for level in scopes for each in level.symbols))
        fitting = [each for each in dict.fromkeys(extensions) if self._applies(each, receiver)]
        is_closed = not self.may_import_extension(user.path, name)
        return [self._in_value(receiver, name), Level(fitting, is_closed)]

    def _may_extend(self, symbol: Symbol) -> bool:
        """Whether it is an extension, or a property that holds one."""
        definition = symbol.definition
        if definition.has("extension") or _namespace(symbol) != "value":
            return definition.has("extension")
        named = re.match(r"[\w.]*", definition.returns)
        aliases = self.chain(symbol, named[0]).symbols if named else ()
        written = [definition.returns, *(d.signature for _, d in aliases if d.kind == "type")]
        return any(".(" in each for each in written)

    def may_import_extension(self, path: str, name: str) -> bool:
        names = self.sources.names(path)
        for imported in (*names.imports(name), *names.imports("*")):
            is_ours = self.imported(path, imported).found
            if not is_ours and not (
                imported.name == "*" and _ONLY_CLASSES.fullmatch(imported.module)
            ):
                return True
        package = self._package(names.outline.package)
        return package is None or self.module_member(package, name).kind == "unknown"

    def _applies(self, extension: Symbol, receiver: Target) -> bool:
        """False if an extension is surely not for this value."""
        if not extension.definition.has("extension"):
            return True
        extended = self._receiver(extension, "<0>") or UNKNOWN
        classes = [each for each in extended.symbols if each.definition.kind != "type"]
        if receiver.kind in ("foreign", "wrapped"):
            return not classes
        if not classes or not receiver.symbols or not all(map(_is_type, receiver.symbols)):
            return True
        family = [each for owner in receiver.symbols for each in self._family(owner)]
        return not set(classes).isdisjoint(family) or not all(map(self.has_known_bases, family))

    def _receivers(self, user: Symbol, key: str) -> Iterator[Target]:
        """The implicit receivers at a key, innermost first."""
        steps = key[1:-1].split("/") if key else []
        for end in range(len(steps), 0, -1):
            if found := self._receiver(user, f"<{'/'.join(steps[:end])}>"):
                yield found

    def _all_receivers(self, user: Symbol) -> Iterator[Target]:
        """Those that are written down anywhere in a definition."""
        for key in user.definition.fields:
            if _KEY.fullmatch(key) and (found := self._receiver(user, key)) and found.symbols:
                yield found

    def _receiver(self, user: Symbol, key: str) -> Target | None:
        """What a key stands for; None for a lambda that has no receiver."""
        name, _, chain = user.definition.fields.get(key, f"{_THIS}:?").partition(":")
        if name in (_THIS, "base"):
            return self.value(user, chain)
        callee = self.chain(user, chain)
        if not callee.symbols and name in library.GIVE_THIS:
            return self._subject(user, chain)
        if not callee.symbols:
            return None if name in library.PLAIN_LAMBDAS else UNKNOWN
        receivers = set()
        functions = [each for each in callee.symbols if _namespace(each) == "function"]
        for path, function in functions or callee.symbols:
            written = "".join(each.type for each in function.parameters[-1:])
            if function.kind not in ("function", "method") or (written and "->" not in written):
                return UNKNOWN
            if written:
                match = _RECEIVER_OF_TYPE.match(written)
                # A type parameter is local, so it is not among the names that are used.
                if match and match[1].partition(".")[0] not in function.names:
                    return UNKNOWN
                receivers.add(match and self.value(Symbol(path, function), f"{match[1]}()"))
        return receivers.pop() if len(receivers) == 1 else UNKNOWN

    def _in_value(self, value: Target, name: str) -> Level:
        if not value.symbols or not all(map(_is_type, value.symbols)):
            return Level([], False)
        levels = [self.in_class(each, name) for each in value.symbols]
        symbols = [each for level in levels for each in _reachable(level, level.owner)]
        return Level(symbols, all(level.is_closed for level in levels), value.symbols[0])

    # Classes

    def _family(self, owner: Symbol) -> list[Symbol]:
        """A type with its ancestors, and their companions with theirs."""
        family = self.hierarchy(owner)[0]
        for path, each in list(family):
            for member in self.sources.names(path).members(each.name):
                if member.has("companion"):
                    family += self.hierarchy(Symbol(path, member))[0]
        return list(dict.fromkeys(family))

    def in_class(self, owner: Symbol, name: str, inherited: bool = False) -> Level:
        found = self.once(
            ("class", owner.key, owner.path, name, inherited),
            lambda: self._search(owner, name, inherited),
        )
        return Level(list(found.symbols), found.kind != "unknown", owner)

    def _search(self, owner: Symbol, name: str, inherited: bool) -> Target:
        family = self._family(owner)
        members: list[Symbol] = []
        for each in family[inherited:]:
            own = self.own_members(each, name)
            if any(map(_is_type, members)):  # a nested class hides that of a base
                own = [member for member in own if not _is_type(member)]
            members += [m for m in own if not any(_overrides(o, m) for o in members)]
        is_open = self.is_implicit(owner, name) or self.may_inherit(family, name)
        is_open = is_open or any(self._is_unread(each, name) for each in family)
        return Target("unknown" if is_open else "symbol", tuple(members))

    def _is_unread(self, owner: Symbol, name: str) -> bool:
        outline = self.sources.outline(owner.path)
        if "lombok" in outline.flags or outline.open or outline.hides(name):
            return True
        # Another platform's half of such a class has further members, or is an alias of any class.
        return any(map(owner.definition.has, ("actual", "expect", "external")))

    def _in_type(self, owner: Symbol, name: str, inherited: bool) -> Target:
        level = self.in_class(owner, name, inherited)
        return self._first_of([level._replace(symbols=_reachable(level, owner))], name)

    def own_members(self, owner: Symbol, name: str) -> list[Symbol]:
        members = super().own_members(owner, name)
        if not is_kotlin(owner.path):  # Java's getters and setters are properties
            for each in self.sources.names(owner.path).members(owner.definition.name):
                if each.kind == "method" and name in property_names(each.short):
                    members.append(Symbol(owner.path, each))
        return members

    def is_implicit(self, owner: Symbol, name: str) -> bool:
        definition = owner.definition
        if name in library.UNIVERSAL_MEMBERS:
            return True
        if definition.has("data") or definition.has("record"):
            return name == "copy" or name.startswith("component")
        return name in library.ENUM_MEMBERS and definition.has("enum")

    def base_may_have(self, heir: Symbol, base: str, name: str) -> bool:
        if self.chain(heir, base).symbols:
            return False
        is_known = base in library.MEMBERS_OF and self.is_from_library(heir.path, base)
        return not is_known or name in library.MEMBERS_OF[base]

    def is_from_library(self, path: str, name: str) -> bool:
        if imports := self.sources.names(path).imports(name):
            return imports[0].module.startswith(("java.", "kotlin."))
        return name in library.DEFAULT_IMPORTS

    # Chains

    def _end(self, symbol: Symbol, chain: str) -> Target:
        start, _, name = chain.rpartition(".")
        if _KEY.fullmatch(chain):
            return UNKNOWN
        if name == "<it>":
            return self._subject(symbol, start)
        if _KEY.fullmatch(start) and name == _THIS:
            return self._this(symbol, start)
        if _KEY.fullmatch(start) and not name.endswith("()"):
            return self._bare(symbol, chain)
        found = super()._end(symbol, chain)
        if not start or not name.isidentifier() or start == SUPER or found.module:
            return found
        if found.kind == "wrapped" or self.chain(symbol, start).kind == "missing":
            return found
        levels = self.levels(symbol, chain)
        if found.symbols or any(level.symbols for level in levels):
            symbols = (*found.symbols, *(each for level in levels for each in level.symbols))
            return Target("symbol", tuple(dict.fromkeys(symbols)))
        return UNKNOWN if found.kind == "missing" and not levels[-1].is_closed else found

    def _subject(self, user: Symbol, callee: str) -> Target:
        """What a function of the library, such as `let` or `forEach`, gives to its lambda."""
        start, _, name = callee.rpartition(".")
        if self.chain(user, callee).symbols:
            return UNKNOWN
        is_bare = not start or _KEY.fullmatch(start)
        subject = self._this(user, start) if is_bare else self.value(user, start)
        if name in library.GIVE_ITEM:
            return self.member(subject, "<item>")
        return subject if name in library.GIVE_THIS or name in library.GIVE_RECEIVER else UNKNOWN

    def _this(self, user: Symbol, key: str) -> Target:
        steps = key[1:-1].split("/") if key else []
        for end in range(len(steps), 0, -1):
            inner = f"<{'/'.join(steps[:end])}>"
            if user.definition.fields.get(inner, "").startswith("base:"):
                return UNKNOWN  # it has more members than its base
            if found := self._receiver(user, inner):
                return found
        return self.owner(user)

    def in_scope(self, path: str, definition: Definition, name: str) -> Target:
        return self._bare(Symbol(path, definition), name)

    def _bare(self, user: Symbol, chain: str) -> Target:
        levels, name = self.levels(user, chain), chain.rpartition(".")[2]
        if any(level.symbols for level in levels):
            return self._first_of(levels, name)
        imports = self.sources.names(user.path).imports(name)
        if _is_default(name) or imports:
            is_shadowed = not name[:1].isupper() and not all(each.is_closed for each in levels[:-1])
            found = merged(self.from_imports(user.path, imports)) or FOREIGN
            return UNKNOWN if is_shadowed else found
        if root := self._package(name):
            return of_module(root)
        if name[:1].isupper() and not name.isupper():  # a class, which no receiver brings
            levels = levels[-1:]
        is_closed = all(level.is_closed for level in levels)
        return Target("missing", name=name) if is_closed else UNKNOWN

    def _first_of(self, levels: list[Level], name: str) -> Target:
        """The nearest types, the nearest functions and the nearest properties."""
        symbols: list[Symbol] = []
        for level in levels:
            taken = {_namespace(each) for each in symbols}
            symbols += [each for each in level.symbols if _namespace(each) not in taken]
        if symbols:
            return Target("symbol", tuple(symbols))
        is_closed = all(level.is_closed for level in levels)
        return Target("missing", owner=levels[0].owner, name=name) if is_closed else UNKNOWN

    def _value(self, target: Target) -> Target:
        if target.instance or not target.symbols:
            return target
        for wanted in ("value", "type"):
            if symbols := tuple(each for each in target.symbols if _namespace(each) == wanted):
                return super()._value(target._replace(symbols=symbols))
        getters = [each for each in target.symbols if not each.definition.parameters]
        if len(getters) == 1 and not is_kotlin(getters[0].path):
            return self._follow(getters[0], getters[0].definition.result)
        return UNKNOWN

    def _call(self, target: Target, name: str) -> Target:
        functions = [each for each in target.symbols if _namespace(each) == "function"]
        types = tuple(filter(_is_type, target.symbols))
        if types and not target.instance:
            return Target("symbol", types, instance=True)
        if not functions:
            return UNKNOWN if target.symbols else super()._call(target, name)
        results = {self._follow(each, each.definition.result) for each in functions}
        return results.pop() if len(results) == 1 else UNKNOWN

    def is_exact(self, user: Symbol, chain: str) -> bool:
        """Whether nothing that we cannot see can give a link of a chain another meaning."""
        for link in re.finditer(r"([^.()]+)(\(\))?", chain):
            start = chain[: link.end(1)]
            symbols = self.chain(user, start).symbols
            if not link[1].isidentifier() or link[1] in (SELF, SUPER, _THIS) or not symbols:
                continue
            if any(map(_is_type, symbols)):
                continue
            for level in self.levels(user, start):
                if level.symbols and (level.is_closed or not link[2]):
                    break
                if not level.is_closed:
                    return False
        return True

    # What Java sees

    def facade(self, path: str) -> str:
        return interop.facade(path, self.sources.outline(path))

    def as_seen_from_java(self, owner: Symbol, name: str) -> Target:
        path, definition = owner
        if name == "INSTANCE" and definition.has("object"):
            return Target("symbol", (owner,), instance=True)
        is_facade = definition.kind == "module"
        members: list[Symbol] = []
        for file, holder in [owner] if is_facade else self._family(owner):
            inside = self.sources.names(file).members("" if is_facade else holder.name)
            members += (Symbol(file, each) for each in inside if name in interop.jvm_names(each))
        if members:
            return Target("symbol", tuple(members))
        if is_facade:
            package = self._package(self.sources.outline(path).package)
            return self.absent(name, [path], package)
        if interop.is_generated(name) or super().is_implicit(owner, name):
            return UNKNOWN
        spellings = (name, *property_names(name))
        if not all(self.in_class(owner, each).is_closed for each in spellings):
            return UNKNOWN
        return Target("missing", owner=owner, name=name)

    def arities_in_java(self, function: Symbol) -> list[Arity]:
        path, definition = function
        owners = self.around(function)[:1]
        if definition.kind != "class":
            is_closed = all(self.in_class(each, definition.short).is_closed for each in owners)
            return interop.arities(definition) if is_closed else []
        members = self.sources.names(path).definitions(definition.short, definition.name)
        options = [interop.arities(each) for each in members if each.has("constructor")]
        return [each for some in options for each in some] if all(options) else []


def _reachable(level: Level, owner: Symbol | None) -> list[Symbol]:
    """The members that are reached from outside a class: not the nested classes of its bases."""
    if owner is None or owner.definition.kind == "type":
        return level.symbols
    return [
        each
        for each in level.symbols
        if not _is_type(each)
        or each.definition.has("inner")
        or not is_kotlin(each.path)
        or each.key.startswith(f"{owner.key}.")
    ]


def _is_default(name: str) -> bool:
    return name in library.DEFAULT_IMPORTS or bool(library.DEFAULT_FAMILIES.fullmatch(name))


def _is_type(symbol: Symbol) -> bool:
    return symbol.definition.kind in TYPES


def _namespace(symbol: Symbol) -> str:
    kind = symbol.definition.kind
    return "type" if kind in TYPES else "function" if kind in ("function", "method") else "value"


def _overrides(member: Symbol, other: Symbol) -> bool:
    if not member.definition.has("override") or member.definition.parent == other.definition.parent:
        return False
    types = ([each.type for each in m.definition.parameters] for m in (member, other))
    return _namespace(member) == _namespace(other) and next(types) == next(types)
