"""References between the fully analysed languages, from outlines and their resolvers.

Both directions ask `_confidence` about the same uses, so they cannot disagree.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from freshgraph.index.file_kinds import sample_of
from freshgraph.languages.program import Program
from freshgraph.languages.registry import language_of, level_of
from freshgraph.languages.target import Confidence, Reference, Symbol, Target
from freshgraph.outline import MODULE, Definition, Import, Use
from freshgraph.outline.model import SELF, SUPER
from freshgraph.paths import folder_of, stem_of

_KINDS = {"call": "calls", "read": "uses", "write": "sets", "type": "names"}
# A name of several words, or a private one, is unlikely to be a stranger's by chance.
_DISTINCTIVE = re.compile(r"[^\W_]_[^\W_]|[a-z][A-Z]|^[_#]")
_LARGEST_FAMILY = 8  # files; more with a member of one name are not all related by inheritance
_MOST_GUESSED = 50  # namesakes; among more, a use of the name says nothing about any one of them


class _Site(NamedTuple):
    user: Symbol
    use: Use
    target: Target


class _Sites(NamedTuple):
    """The uses of one name, grouped by what they resolve to."""

    targets: set[Symbol]
    by_key: dict[str, list[_Site]]
    unresolved: list[_Site]


class OutlineReferences:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._references: dict[tuple[str, bool], list[Reference]] = {}
        self._sites: dict[tuple[str, str], _Sites] = {}
        self._namesakes: dict[str, int] = {}
        self._homes: dict[tuple[str, str], list[str]] = {}
        self._implementations: dict[str, list[Symbol]] = {}

    # Who uses a symbol

    def to(self, symbol: Symbol, guesses: bool) -> list[Reference]:
        key = symbol.key, guesses
        if key not in self._references:
            self._references[key] = list(self._find(symbol, guesses))
        return self._references[key]

    def _find(self, symbol: Symbol, guesses: bool) -> Iterator[Reference]:
        if symbol.definition.name == MODULE:
            yield from self._importers(symbol)
            return
        if is_constructor(symbol) and (owner := self._program.owner(symbol)):
            yield from self._constructions(symbol, owner, guesses)
            return
        for site in self._candidates(symbol, guesses):
            confidence = self._confidence(symbol, site)
            if confidence and (guesses or confidence != "guess"):
                yield from self._at_site(symbol, site, confidence)
        yield from self._overrides(symbol)

    def _candidates(self, symbol: Symbol, guesses: bool) -> list[_Site]:
        """The uses that may mean the symbol, in the order of their files."""
        sites: list[_Site] = []
        for name in self._spellings(symbol):
            grouped = self._sites_of(name, symbol.path)
            sites += grouped.by_key.get(symbol.key, ())
            if not symbol.definition.parent:
                sites += grouped.unresolved if guesses else ()
                continue
            for declaration in self._declarations(symbol, grouped):
                sites += grouped.by_key.get(declaration.key, ())
            if grouped.unresolved and self.namesakes(symbol) <= (_MOST_GUESSED if guesses else 0):
                sites += grouped.unresolved
        distinct = {
            (site.user.path, site.use.line, site.user.key, site.use): site for site in sites
        }
        return [distinct[key] for key in sorted(distinct)]

    def _spellings(self, symbol: Symbol) -> list[str]:
        """Its name, and each alias that an import or an export gives it."""
        program, spellings = self._program, [symbol.definition.short]
        if symbol.definition.parent:
            return spellings
        for name in spellings:  # it grows
            for path in program.mentioning([name], symbol.path):
                for alias in program.names(path).aliases.get(name, ()):
                    if isinstance(alias, Import):
                        spelling, target = alias.bound, program.imported(path, alias)
                    else:
                        module = program.outline(path).module
                        spelling, target = alias.name, program.lookup(path, module, name)
                    if spelling not in spellings and target.holds(symbol):
                        spellings.append(spelling)
        return spellings

    def _sites_of(self, name: str, like: str) -> _Sites:
        key = language_of(like).platform, name
        if key not in self._sites:
            sites = self._sites[key] = _Sites(set(), {}, [])
            for path in self._program.mentioning([name], like):
                for definition, use in self._program.names(path).uses_of(name):
                    site = self._site(Symbol(path, definition), use)
                    for meant in site.target.symbols:
                        sites.targets.add(meant)
                        sites.by_key.setdefault(meant.key, []).append(site)
                    if site.target.kind in ("unknown", "missing"):
                        sites.unresolved.append(site)
        return self._sites[key]

    def _site(self, user: Symbol, use: Use) -> _Site:
        return _Site(user, use, self._program.resolve(*user, use))

    def _declarations(self, member: Symbol, sites: _Sites) -> Iterator[Symbol]:
        """The members of bases and interfaces through which a use may reach this one."""
        owner = self._program.owner(member)
        if owner is None:
            return
        for ancestor in self._program.ancestors(owner)[0]:
            yield from self._program.member(ancestor, member.definition.short).symbols
        resolver = self._program.resolver(member.path)
        if resolver.STRUCTURAL or resolver.FITS_BY_SHAPE:
            yield from (each for each in sites.targets if not each.definition.body_hash)

    def _at_site(self, symbol: Symbol, site: _Site, confidence: Confidence) -> Iterator[Reference]:
        user, use, _ = site
        later = []
        if use.kind == "read" and confidence == "resolved":
            later = list(self._through_field(symbol, user, use.line))
        kind = "stores" if later else _kind(user.definition, use)
        if kind == "sets" and symbol.definition.kind == "method" and _has_setter(symbol):
            kind = "calls"
        yield Reference(user, symbol, use.line, kind, confidence)
        yield from later

    # How sure a use is

    def _confidence(self, symbol: Symbol, site: _Site) -> Confidence | None:
        user, use, target = site
        if not self._program.resolver(symbol.path).may_mean(user, use, symbol):
            return None
        if target.holds(symbol):
            return "resolved"
        if not symbol.definition.parent:
            return "guess" if target.kind == "unknown" and not use.receiver else None
        if target.symbols:
            is_member = bool(target.symbols[0].definition.parent)  # not a type of the same name
            return "inferred" if is_member and self._dispatches(symbol, site) else None
        if target.kind not in ("unknown", "missing") or not use.receiver:
            return None
        return "name" if self._is_only_meaning(symbol, user) else "guess"

    def _dispatches(self, symbol: Symbol, site: _Site) -> bool:
        """Whether a use of a base's or an interface's member can end up in this one."""
        program = self._program
        owner, declared = program.owner(symbol), program.owner(site.target.symbols[0])
        if owner is None or declared is None or site.use.receiver == SUPER:
            return False
        resolver = program.resolver(symbol.path)
        if resolver.STRUCTURAL:
            return resolver.satisfies(owner, declared)
        lineage = self._lineage(owner)
        if resolver.FITS_BY_SHAPE and declared.key not in lineage:
            return resolver.satisfies(owner, declared)
        receivers = program.lookup(*site.user, site.use.receiver or SELF).symbols
        types = [each for each in receivers if each.definition.kind in ("class", "interface")]
        return declared.key in lineage and all(each.key in lineage for each in types)

    def _is_only_meaning(self, member: Symbol, user: Symbol) -> bool:
        """Whether the name is so particular that a use on any value must mean this member."""
        name = member.definition.short
        if not is_distinctive(name, member.path):
            return False
        if sample_of(member.path) not in ("", sample_of(user.path)):
            return False
        if self._program.is_test_code(member) and not self._program.is_test_code(user):
            return False
        return not self.namesakes(member)

    def namesakes(self, member: Symbol) -> int:
        """How many members of unrelated types have its name."""
        if member.key not in self._namesakes:
            self._namesakes[member.key] = self._count_namesakes(member)
        return self._namesakes[member.key]

    def _count_namesakes(self, member: Symbol) -> int:
        name = member.definition.short
        paths = self._homes_of(name, member.path)
        if len(paths) > _LARGEST_FAMILY:
            return len(paths)
        lineage = self._lineage(self._program.owner(member))
        others = (
            other
            for path in {member.path, *paths}
            for other in self._members_named(path, name)
            if other.key != member.key
        )
        return sum(not lineage & self._lineage(self._program.owner(other)) for other in others)

    def _homes_of(self, name: str, like: str) -> list[str]:
        """The files that define a name, tests aside."""
        platform = language_of(like).platform
        if (platform, name) not in self._homes:
            self._homes[platform, name] = [
                path
                for path in self._program.mentions.defining(name)
                if language_of(path).platform == platform and self._program.kind(path) != "test"
            ]
        return self._homes[platform, name]

    def _members_named(self, path: str, name: str) -> list[Symbol]:
        definitions = self._program.names(path).called(name)
        return [Symbol(path, each) for each in definitions if each.parent]

    def _lineage(self, owner: Symbol | None) -> set[str]:
        if owner is None:
            return set()
        return {each.key for each in (owner, *self._program.ancestors(owner)[0])}

    # References that no use of the symbol's name makes

    def _overrides(self, symbol: Symbol) -> Iterator[Reference]:
        owner = self._program.owner(symbol) if symbol.definition.kind == "method" else None
        if owner is None:
            return
        name = symbol.definition.short
        is_alone = len(self._program.names(symbol.path).called(name)) == 1
        if is_alone and self._program.mentions.defining(name) == [symbol.path]:
            return  # which spares the search for heirs
        overriding = {}
        for heir in self._program.descendants(owner):
            for member in self._program.member(heir, name).symbols:
                if member.key != symbol.key:
                    overriding[member.key] = member
        for member in overriding.values():
            yield Reference(member, symbol, member.definition.line, "overrides", "resolved")

    def _constructions(self, symbol: Symbol, owner: Symbol, guesses: bool) -> Iterator[Reference]:
        """Calls of each class that runs this constructor, and calls up from its overrides."""
        program, name = self._program, symbol.definition.short
        for each in (owner, *program.descendants(owner)):
            if each is owner or program.member(each, name).holds(symbol):
                calls = (use for use in self.to(each, guesses) if use.kind == "calls")
                yield from (call._replace(target=symbol) for call in calls)
            if each is owner:
                continue
            for own in program.names(each.path).definitions(name, each.definition.name):
                for use in (*own.uses_of(name), *own.uses_of(SUPER)):
                    if use.name == SUPER or program.resolve(each.path, own, use).holds(symbol):
                        yield Reference(
                            Symbol(each.path, own), symbol, use.line, "calls", "resolved"
                        )

    def _through_field(self, symbol: Symbol, user: Symbol, line: int) -> Iterator[Reference]:
        """After `self.handler = f`, whoever calls `self.handler` calls `f`."""
        path, method = user
        if method.kind != "method" or not method.writes:
            return
        for field in method.uses:
            if (field.kind, field.receiver, field.line) != ("write", SELF, line):
                continue
            for other, use in self._program.names(path).uses_of(field.name):
                if (other.parent, use.kind, use.receiver) == (method.parent, "call", SELF):
                    yield Reference(Symbol(path, other), symbol, use.line, "calls", "inferred")

    def _importers(self, module: Symbol) -> Iterator[Reference]:
        program, path = self._program, module.path
        name = language_of(path).module_name(path)
        like = path if language_of(path).is_code else None  # any language may import data
        candidates = program.mentioning([re.split(r"\W", name)[-1]], like)
        if name != stem_of(path):  # its neighbours may import it by a dot alone
            beside = program.folders.get(folder_of(path), ())
            candidates += (other for other in beside if language_of(other) is language_of(path))
        for other in dict.fromkeys(candidates):
            for imported in program.outline(other).imports:
                if path in program.import_files(other, imported):
                    user = self._holder_of(other, imported)
                    yield Reference(user, module, imported.line, "imports", "resolved")

    def to_data(self, file: Symbol) -> Iterator[Reference]:
        """The imports of a file that is not code, and the uses of the names that they bind."""
        program, imports = self._program, list(self._importers(file))
        yield from imports
        for path in dict.fromkeys(each.source.path for each in imports):
            for imported in program.outline(path).imports:
                if imported.bound and file.path in program.import_files(path, imported):
                    uses = self.to_binding(path, imported.bound)
                    yield from (each._replace(target=file) for each in uses)

    def imports_of(self, symbol: Symbol) -> Iterator[Reference]:
        """The imports that bind a top-level symbol, whether or not their files go on to use it."""
        if symbol.definition.parent or symbol.definition.name == MODULE:
            return
        spellings = self._spellings(symbol)
        for path in self._program.mentioning(spellings, symbol.path):
            for imported in self._program.outline(path).imports:
                if imported.name not in spellings:
                    continue
                if self._program.imported(path, imported).holds(symbol):
                    yield self._import_reference(path, imported, symbol)

    def _import_reference(self, path: str, imported: Import, target: Symbol) -> Reference:
        kind = "reexports" if imported.has("unbound") and imported.reexport else "imports"
        return Reference(self._holder_of(path, imported), target, imported.line, kind, "resolved")

    def _holder_of(self, path: str, imported: Import) -> Symbol:
        names = self._program.names(path)
        return Symbol(path, next(iter(names.named(imported.scope)), names.outline.module))

    def to_binding(self, path: str, name: str) -> Iterator[Reference]:
        """What depends on the meaning of a name that a file imports or exports."""
        program = self._program
        module = Symbol(path, program.outline(path).module)
        for definition, use in program.names(path).uses_of(name):
            if not use.receiver:
                user = Symbol(path, definition)
                yield Reference(user, module, use.line, _kind(definition, use), "resolved")
        for other in program.mentioning([name], path):
            outline = program.outline(other)
            for imported in outline.imports:
                if imported.name == name and path in program.import_files(other, imported):
                    user = Symbol(other, outline.module)
                    yield Reference(user, module, imported.line, "imports", "resolved")
            for definition, use in program.names(other).uses_of(name):
                origin = program.lookup(other, definition, use.receiver).module
                if origin and path in origin.files:
                    user = Symbol(other, definition)
                    yield Reference(user, module, use.line, _kind(definition, use), "resolved")

    # What a definition uses

    def starting_at(
        self, user: Symbol, uses: Iterable[Use], *, dispatch: bool = True
    ) -> Iterator[Reference]:
        """The references that these uses make. Without `dispatch`, none that is inferred."""
        in_constructor = is_constructor(user)
        for use in uses:
            site = self._site(user, use)
            for symbol in self._meanings(site, dispatch):
                confidence = self._confidence(symbol, site)
                if confidence is None or confidence == "guess" or is_constructor(symbol):
                    continue
                reference = next(self._at_site(symbol, site, confidence))
                yield reference
                if reference.kind == "calls" and symbol.definition.kind == "class":
                    yield from self._constructors_run_by(reference)
            if in_constructor and use.name in (SUPER, user.definition.short):
                yield from self._base_constructors(site)
            if dispatch and (use.kind, use.receiver) == ("call", SELF):
                yield from self._stored_callables(user, use)

    def imports_in(self, path: str, holder: str | None = None) -> Iterator[Reference]:
        """References to the files and symbols that a file imports, or one definition of it."""
        program = self._program
        for imported in program.outline(path).imports:
            user = self._holder_of(path, imported)
            if holder not in (None, user.definition.name):
                continue
            for other in program.import_files(path, imported):
                module = Symbol(other, program.outline(other).module)
                yield Reference(user, module, imported.line, "imports", "resolved")
            if imported.name not in ("", "*"):
                for symbol in program.imported(path, imported).symbols:
                    if not symbol.definition.parent:
                        yield self._import_reference(path, imported, symbol)

    def overridden_by(self, method: Symbol) -> Iterator[Reference]:
        """The members that it replaces, in its own class or in one that mixes it in."""
        program, name = self._program, method.definition.short
        owner = program.owner(method) if method.definition.parent else None
        if owner is None:
            return
        for heir in (owner, *program.descendants(owner)):
            if not program.member(heir, name).holds(method):
                continue
            for ancestor in program.ancestors(heir)[0]:
                for member in program.member(ancestor, name).symbols:
                    if member.definition.kind == "method" and not is_constructor(member):
                        line = method.definition.line
                        yield Reference(method, member, line, "overrides", "resolved")

    def implementing(self, declared: Symbol) -> Iterator[Symbol]:
        """The methods that fit one of an interface which their types do not name."""
        resolver = self._program.resolver(declared.path)
        interface = self._program.owner(declared) if resolver.STRUCTURAL else None
        if interface is None or not declared.definition.parent:
            return
        for member in self._implementations_of(declared):
            owner = self._program.owner(member)
            if owner and owner != interface and resolver.satisfies(owner, interface):
                yield member

    def _meanings(self, site: _Site, dispatch: bool) -> Iterator[Symbol]:
        """What a use resolves to, and the members of its name that it may reach besides."""
        user, use, target = site
        yield from target.symbols
        if dispatch and target.symbols and target.symbols[0].definition.parent:
            implementations = self._implementations_of(target.symbols[0])
            yield from (each for each in implementations if not target.holds(each))
        elif use.receiver and target.kind in ("unknown", "missing"):
            if not is_distinctive(use.name, user.path):
                return
            if len(self._homes_of(use.name, user.path)) <= _LARGEST_FAMILY:
                yield from self._members_anywhere(use.name, user.path)

    def _implementations_of(self, declared: Symbol) -> list[Symbol]:
        """The members that a use of this one may be dispatched to."""
        if declared.key not in self._implementations:
            members = self._members_anywhere(declared.definition.short, declared.path)
            owner = self._program.owner(declared)
            if owner is None:
                members = []
            elif not self._program.resolver(declared.path).STRUCTURAL:
                members = [m for m in members if owner.key in self._lineage(self._program.owner(m))]
            self._implementations[declared.key] = members
        return self._implementations[declared.key]

    def _members_anywhere(self, name: str, like: str) -> list[Symbol]:
        platform = language_of(like).platform
        paths = [
            path
            for path in self._program.mentions.defining(name)
            if level_of(path) == "full" and language_of(path).platform == platform
        ]
        self._program.load(paths)
        return [member for path in paths for member in self._members_named(path, name)]

    def _constructors_run_by(self, call: Reference) -> Iterator[Reference]:
        called = call.target
        for each in (called, *self._program.ancestors(called)[0]):
            for constructor in self._constructors_in(each):
                name = constructor.definition.short
                if each is called or self._program.member(called, name).holds(constructor):
                    yield call._replace(target=constructor)

    def _base_constructors(self, site: _Site) -> Iterator[Reference]:
        user, use, target = site
        owner = self._program.owner(user)
        for ancestor in self._program.ancestors(owner)[0] if owner else []:
            for constructor in self._constructors_in(ancestor):
                is_namesake = constructor.definition.short == user.definition.short
                if is_namesake and (use.name == SUPER or target.holds(constructor)):
                    yield Reference(user, constructor, use.line, "calls", "resolved")

    def _constructors_in(self, owner: Symbol) -> Iterator[Symbol]:
        members = self._program.names(owner.path).members(owner.definition.name)
        return filter(is_constructor, (Symbol(owner.path, member) for member in members))

    def _stored_callables(self, user: Symbol, call: Use) -> Iterator[Reference]:
        """The other direction of `_through_field`."""
        path, parent = user.path, user.definition.parent
        for method in self._program.names(path).members(parent):
            if method.kind != "method" or not method.writes:
                continue
            writes = (use for use in method.uses_of(call.name) if use.kind == "write")
            lines = {use.line for use in writes if use.receiver == SELF}
            for use in method.uses if lines else ():
                if use.kind == "read" and use.line in lines:
                    for stored in self._program.resolve(path, method, use).symbols:
                        yield Reference(user, stored, call.line, "calls", "inferred")


def is_distinctive(name: str, like: str) -> bool:
    """Whether a member's name is unlikely to be that of a library's member too."""
    if name.startswith("__") or name in language_of(like).library_members:
        return False
    return _DISTINCTIVE.search(name) is not None


def is_constructor(symbol: Symbol) -> bool:
    return language_of(symbol.path).is_constructor(symbol.definition)


def _has_setter(method: Symbol) -> bool:
    """Whether it is a property, so that assigning to it runs code."""
    names = method.definition.decorator_names
    is_accessor = method.definition.signature.startswith(("get ", "set "))
    return is_accessor or any(name.endswith((".setter", "property")) for name in names)


def _kind(user: Definition, use: Use) -> str:
    is_base = any(base.rpartition(".")[2] == use.name for base in user.base_names)
    return "inherits" if is_base and user.kind != "method" else _KINDS[use.kind]
