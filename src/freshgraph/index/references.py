"""Who uses a symbol, and how sure that is."""

import io
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from freshgraph.index.code_index import Project
from freshgraph.index.file_kinds import sample_of, suggests_test
from freshgraph.languages.program import Symbol, Target
from freshgraph.languages.sources import folder_of, stem_of
from freshgraph.outline import MODULE, Definition, Use, family_of, level_of

# A guess is a use of the name that may as well mean something else. Only ranking takes it.
Sureness = Literal["resolved", "inferred", "name", "guess"]

_RELATIONS = {"call": "calls", "read": "uses", "write": "sets", "type": "names"}
CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "constructor")
_FOLDER_FILES = ("__init__", "index", "mod", "lib")
_COMPOUND = re.compile(r"[^\W_]_[^\W_]|[a-z][A-Z]|^[_#]")
# Compound names that each language's own library uses too.
_LIBRARY = frozenset(
    name.lower().replace("_", "")
    for name in (
        *dir(io.TextIOWrapper),
        *"""addEventListener addAll arrayBuffer asRef asStr asBytes asSlice containsKey endsWith
        forEach formData getBytes getClass getKey getMessage getName getValue hashCode indexOf
        intoIter isDir isEmpty isFile isNone isSome fileName fileType readFrom serveHTTP startsWith
        statusCode toJSON toOwned toString toVec valueOf writeAll writeHeader writeString
        writeTo""".split(),  # noqa: SIM905
    )
)


class Link(NamedTuple):
    user: Symbol
    line: int
    relation: str
    sureness: Sureness


class Links:
    def __init__(self, project: Project) -> None:
        self.project, self.program = project, project.program
        self._users: dict[str, list[Link]] = {}
        self._rivals: dict[str, int] = {}

    def users(self, symbol: Symbol) -> list[Link]:
        """One link for each use. For a file's own code, the imports of the file."""
        if symbol.key not in self._users:
            found = self._find(symbol) if level_of(symbol.path) == "full" else ()
            self._users[symbol.key] = [link for link in found if link.user.key != symbol.key]
        return self._users[symbol.key]

    def _find(self, symbol: Symbol) -> Iterator[Link]:
        if symbol.definition.name == MODULE:
            yield from self._importers(symbol.path)
        elif is_constructor(symbol.definition) and (owner := self.program.owner(symbol)):
            yield from self._constructions(symbol, owner)
        else:
            for user, use in self._uses(symbol):
                if sureness := self._sureness(symbol, user, use):
                    stored = use.kind == "read" and sureness == "resolved"
                    later = list(self._through_field(user, use.line)) if stored else []
                    relation = "stores" if later else _relation(user.definition, use)
                    yield from (Link(user, use.line, relation, sureness), *later)

    def _files(self, word: str, like: str) -> list[str]:
        family = family_of(like)
        paths = [path for path in self.project.mentions.using(word) if family_of(path) == family]
        self.program.load(paths)
        return paths

    def _uses(self, symbol: Symbol) -> Iterator[tuple[Symbol, Use]]:
        """The uses of its name, and of each alias that an import or export gives it."""
        names, hidden = [symbol.definition.short], _is_hidden(symbol)
        for name in names:
            for path in dict.fromkeys(
                [symbol.path, *(() if hidden else self._files(name, symbol.path))]
            ):
                found = self.program.outline(path)
                for definition in found.code():
                    yield from ((Symbol(path, definition), use) for use in definition.uses_of(name))
                if not symbol.definition.parent:
                    names += (
                        alias for alias in self._aliases(symbol, path, name) if alias not in names
                    )

    def _aliases(self, symbol: Symbol, path: str, name: str) -> Iterator[str]:
        found = self.program.outline(path)
        for imported in found.imports:
            renames = imported.name == name or (name == "default" and not imported.name)
            if (
                renames
                and imported.bound != name
                and _holds(self.program.imported(path, imported), symbol)
            ):
                yield imported.bound
        for export in found.exports:
            if export.local == name and _holds(
                self.program.lookup(path, found.module, name), symbol
            ):
                yield export.name

    def _sureness(self, symbol: Symbol, user: Symbol, use: Use) -> Sureness | None:
        target = self.program.resolve(*user, use)
        if symbol.path.endswith(".rs") and _is_module_of_that_name(symbol, user, use):
            return None
        if _holds(target, symbol):
            return "resolved"
        if not symbol.definition.parent or use.name != symbol.definition.short:
            return "guess" if target.kind == "unknown" and not use.receiver else None
        if target.symbols:
            return "inferred" if self._dispatches(symbol, user, use, target) else None
        if target.kind not in ("unknown", "missing") or not use.receiver:
            return None
        return "name" if self._only_meaning(symbol, user) else "guess"

    def _dispatches(self, symbol: Symbol, user: Symbol, use: Use, target: Target) -> bool:
        """Whether a use of a base's or an interface's member can end up in this one."""
        owner, declared = self.program.owner(symbol), self.program.owner(target.symbols[0])
        if owner is None or declared is None or use.receiver == "super":
            return False
        if family_of(symbol.path) == "go":
            return self._satisfies(owner, declared)
        line = {each.key for each in (owner, *self.program.ancestors(owner)[0])}
        held = self.program.lookup(*user, use.receiver or "self").symbols
        types = [each for each in held if each.definition.kind in ("class", "interface")]
        return declared.key in line and all(each.key in line for each in types)

    def _satisfies(self, owner: Symbol, interface: Symbol) -> bool:
        found = self.program.outline(interface.path).definitions
        wanted = [each.short for each in found if each.parent == interface.definition.name]
        is_interface = interface.definition.kind == "interface"
        return is_interface and all(self.program.member(owner, name).found for name in wanted)

    def _only_meaning(self, symbol: Symbol, user: Symbol) -> bool:
        """Whether the name is so particular that a use on any value must mean this member."""
        name = symbol.definition.short
        if not _COMPOUND.search(name) or name.lower().replace("_", "") in _LIBRARY:
            return False
        if name.startswith("__") or sample_of(symbol.path) not in ("", sample_of(user.path)):
            return False
        private = family_of(symbol.path) == "go" and not symbol.definition.exported
        if private and folder_of(user.path) != folder_of(symbol.path):
            return False
        return self.project.is_test_code(user) >= self.project.is_test_code(
            symbol
        ) and not self.rivals(symbol)

    def rivals(self, symbol: Symbol) -> int:
        """How many members of unrelated types have its name."""
        if symbol.key not in self._rivals:
            name, family = symbol.definition.short, family_of(symbol.path)
            files = [p for p in self.project.mentions.defining(name) if family_of(p) == family]
            files = [path for path in files if path == symbol.path or not suggests_test(path)]
            count = len(files)
            if count <= 8:  # more than that are not one family
                found = (Symbol(p, d) for p in files for d in self.program.outline(p).code())
                same = (s for s in found if s.definition.short == name and s.definition.parent)
                count = sum(not self._are_kin(symbol, other) for other in same)
            self._rivals[symbol.key] = count
        return self._rivals[symbol.key]

    def _are_kin(self, first: Symbol, second: Symbol) -> bool:
        owners = self.program.owner(first), self.program.owner(second)
        one, other = (
            {s.key for s in (o, *self.program.ancestors(o)[0])} if o else set() for o in owners
        )
        return first.key == second.key or bool(one & other)

    def overrides(self, symbol: Symbol) -> list[Link]:
        owner = self.program.owner(symbol) if symbol.definition.kind == "method" else None
        if owner is None or is_constructor(symbol.definition) or level_of(symbol.path) != "full":
            return []
        name = symbol.definition.short
        heirs = self.program.descendants(owner)
        found = (s for heir in heirs for s in self.program.member(heir, name).symbols)
        own = {each.key: each for each in found if each.key != symbol.key}
        return [Link(s, s.definition.line, "overrides", "resolved") for s in own.values()]

    def _constructions(self, symbol: Symbol, owner: Symbol) -> Iterator[Link]:
        name = symbol.definition.short
        for each in (owner, *self.program.descendants(owner)):
            own = self.program.names(each.path).definitions(name, each.definition.name)
            if each is owner or _holds(self.program.member(each, name), symbol):
                yield from (link for link in self.users(each) if link.relation == "calls")
            for definition in own if each is not owner else ():
                for use in (*definition.uses_of(name), *definition.uses_of("super")):
                    if use.name == "super" or _holds(
                        self.program.resolve(each.path, definition, use), symbol
                    ):
                        yield Link(Symbol(each.path, definition), use.line, "calls", "resolved")

    def _through_field(self, user: Symbol, line: int) -> Iterator[Link]:
        """After `self.handler = f`, whoever calls `self.handler` calls `f`."""
        if user.definition.kind != "method" or ",self," not in user.definition.packed_uses:
            return
        fields = [
            u
            for u in user.definition.uses
            if (u.kind, u.receiver, u.line) == ("write", "self", line)
        ]
        for field in fields:
            for other in self.program.outline(user.path).code():
                for use in (
                    other.uses_of(field.name) if other.parent == user.definition.parent else ()
                ):
                    if (use.kind, use.receiver) == ("call", "self"):
                        yield Link(Symbol(user.path, other), use.line, "calls", "inferred")

    def _importers(self, path: str) -> Iterator[Link]:
        folder = folder_of(path)
        by_folder = stem_of(path) in _FOLDER_FILES or path.endswith(".go")
        word = re.split(r"\W", folder.rpartition("/")[2] if by_folder else stem_of(path))[-1]
        near = self.program.folders.get(folder, []) if by_folder else []
        for other in dict.fromkeys([*self._files(word, path), *near]):
            found = self.program.outline(other) if family_of(other) == family_of(path) else None
            for imported in found.imports if found else ():
                if found and path in self.program.import_files(other, imported):
                    holder = next(iter(found.named(imported.scope)), found.module)
                    yield Link(Symbol(other, holder), imported.line, "imports", "resolved")

    def of_import(self, path: str, name: str) -> Iterator[Link]:
        """What depends on the meaning of a name that a file imports or exports."""
        for definition in self.program.outline(path).code():
            for use in definition.uses_of(name):
                if not use.receiver:
                    yield Link(
                        Symbol(path, definition), use.line, _relation(definition, use), "resolved"
                    )
        for other in self._files(name, path):
            found = self.program.outline(other)
            for imported in found.imports:
                if imported.name == name and path in self.program.import_files(other, imported):
                    yield Link(Symbol(other, found.module), imported.line, "imports", "resolved")
            for definition in found.code():
                for use in definition.uses_of(name):
                    module = self.program.lookup(other, definition, use.receiver).module
                    if use.receiver and module and path in module.files:
                        yield Link(
                            Symbol(other, definition),
                            use.line,
                            _relation(definition, use),
                            "resolved",
                        )


def is_constructor(definition: Definition) -> bool:
    return definition.kind == "method" and (
        definition.short in CONSTRUCTORS or definition.has("constructor")
    )


def _is_module_of_that_name(symbol: Symbol, user: Symbol, use: Use) -> bool:
    """Rust lets a function and a module share a name, and `parse::lookup` means the module."""
    if symbol.definition.kind != "function" or use.kind == "call":
        return False
    chain = use.chain
    return any((other.receiver, other.line) == (chain, use.line) for other in user.definition.uses)


def _is_hidden(symbol: Symbol) -> bool:
    """Whether no other file can name it."""
    return symbol.definition.short.startswith("#")


def _holds(target: Target, symbol: Symbol) -> bool:
    name = symbol.definition.name
    return any(path == symbol.path and found.name == name for path, found in target.symbols)


def _relation(user: Definition, use: Use) -> str:
    is_base = any(base.rpartition(".")[2] == use.name for base in user.bases)
    return "inherits" if is_base and user.kind != "method" else _RELATIONS[use.kind]
