"""What an outline holds.

Lists that few readers need stay packed in strings until they are asked for, which is what
makes loading a whole project quick. Keep a property's result if you need it twice.
Lines count from 1, and spans include both ends.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from freshgraph.outline.calls import Call, unpack
from freshgraph.outline.name_index import words_of

MODULE = "<module>"
SELF = "self"
SUPER = "super"
UNKNOWN = "?"

Kind = Literal[
    "module",  # the file's own code; also an inline Rust `mod` or a TypeScript namespace
    "function",
    "method",
    "class",  # also struct, enum, record
    "interface",  # also trait
    "type",  # an alias, or a named type with no members of its own
    "impl",  # a Rust `impl` header: `parent` is the type, `bases` the trait
    "variable",  # a constant or variable of a module
    "attribute",  # a field, class attribute or enum member
    "macro",
    "suite",  # a `describe` callback
    "test",  # an `it` or `test` callback
    "heading",
]
UseKind = Literal["call", "read", "write", "type"]
ParameterKind = Literal["plain", "positional", "keyword", "rest", "keywords"]
Level = Literal["full", "basic", "none"]


class Use(NamedTuple):
    """A name that code uses. Uses of local variables are left out.

    `receiver` is what stands before the name: "" for a bare name, UNKNOWN for any value, or a
    dotted chain that starts at SELF (`self`, `cls`, `this`, a Go receiver), SUPER or a name of
    the file. "()" after a link means "what calling it gives", so a local variable that is
    declared as or made by `Session` reads "Session()". Rust's `::` is written as a dot.
    A link in angle brackets wraps or unwraps a value: see `Resolver.WRAPPERS`.
    """

    name: str
    receiver: str
    line: int
    kind: UseKind
    guarded: bool = False  # the code expects that the name may be missing

    @property
    def chain(self) -> str:
        """The receiver and the name, as one receiver chain."""
        return f"{self.receiver}.{self.name}".lstrip(".")


class Parameter(NamedTuple):
    name: str
    type: str = ""
    default: str = ""  # source text; "undefined" for TypeScript's `name?`
    kind: ParameterKind = "plain"

    @property
    def required(self) -> bool:
        return not self.default and self.kind not in ("rest", "keywords")


class Definition(NamedTuple):
    """A named piece of a file. Several may share a name: overloads, setters, `if` branches.

    Hashes and uses leave out the definitions inside this one, with one exception: a `local`
    definition has no uses, because they count for the function around it.
    """

    name: str  # qualified in its file: "Session.save"; "suite > title" for a test callback
    short: str  # the last part of the name
    parent: str  # the qualified name of what holds it, or ""; a Go or Rust type may be elsewhere
    kind: Kind
    line: int  # where its name is
    start: int  # with its decorators and the comment above it
    end: int
    flags: str  # words, see the properties; also async, static, abstract, override, pub
    signature: str  # one line of source; a variable's holds the start of its value
    doc: str  # its docstring or the comment above it, without markers
    returns: str  # the return type, or a variable's declared type, as written
    result: str  # what it returns or holds, as a receiver chain (see Use), or ""
    signature_hash: str  # all but the name and the body; no hash depends on layout
    body_hash: str  # "" for an empty body
    docs_hash: str  # docstring and comments
    packed_names: str
    packed_attributes: str
    packed_uses: str
    packed_strings: str
    packed_parameters: str
    packed_decorators: str
    packed_bases: str
    packed_fields: str
    packed_calls: str
    packed_keywords: str

    @property
    def names(self) -> list[str]:
        """The bare names that it uses, each once. Far cheaper than `uses`."""
        return self.packed_names.split()

    @property
    def attributes(self) -> list[str]:
        """The names that it uses after a receiver, each once. Far cheaper than `uses`."""
        return self.packed_attributes.split()

    @property
    def uses(self) -> list[Use]:
        """Every use, with those in decorators, bases, defaults and annotations."""
        return [self._use(row) for row in self.packed_uses.split()]

    def uses_of(self, name: str) -> list[Use]:
        prefix = name + ","
        if len(self.packed_uses) > _MOST_SCANNED:
            return [self._use(row) for row in _rows_by_name(self.packed_uses).get(name, ())]
        if prefix not in self.packed_uses:
            return []
        return [self._use(row) for row in self.packed_uses.split() if row.startswith(prefix)]

    def may_use(self, word: str) -> bool:
        """False if the word is surely not among `words`. Far cheaper than that."""
        return (
            word in self.packed_uses or word in self.packed_keywords or word in self.packed_strings
        )

    @property
    def makes_calls(self) -> bool:
        return ",c" in self.packed_uses

    @property
    def writes(self) -> bool:
        """Whether it may assign to a name that is not local. Far cheaper than `uses`."""
        return ",w" in self.packed_uses or ",W" in self.packed_uses

    def _use(self, row: str) -> Use:
        name, receiver, offset, code = row.split(",")
        return Use(name, receiver, self.line + int(offset), _KINDS[code.lower()], code.isupper())

    @property
    def strings(self) -> list[str]:
        """Its string literals that look like a name, a dotted name or a path, each once."""
        return self.packed_strings.split()

    @property
    def calls(self) -> list[Call]:
        return unpack(self.packed_calls, self.line)

    @property
    def keywords(self) -> list[str]:
        """The keywords that it passes and the keys of its object literals, each once."""
        return self.packed_keywords.split()

    @property
    def words(self) -> list[str]:
        """The names that it uses, the keywords that it passes, and the words of its strings."""
        return [*self.names, *self.attributes, *self.keywords, *words_of(self.packed_strings)]

    @property
    def parameters(self) -> list[Parameter]:
        """As written, so a Python method's start with `self`."""
        return [Parameter._make(row.split("\t")) for row in _rows(self.packed_parameters)]

    @property
    def decorators(self) -> list[str]:
        """Decorators, annotations and attributes without `@` or `#[]`: "app.route('/')"."""
        return _rows(self.packed_decorators)

    @property
    def decorator_names(self) -> list[str]:
        """The same without arguments: "app.route"."""
        return [text.partition("(")[0].strip() for text in self.decorators]

    @property
    def bases(self) -> list[str]:
        """What it extends, implements or embeds, as dotted names; UNKNOWN for an expression.

        A method in a Rust `impl Trait for Type` has the trait here.
        """
        return self.packed_bases.split()

    @property
    def base_names(self) -> list[str]:
        """The same without the number of type arguments, which a reader may add as "List`1"."""
        return re.sub(r"`\d+", "", self.packed_bases).split()

    @property
    def fields(self) -> dict[str, str]:
        """What a class's methods assign through SELF, each with its receiver chain.

        A function that returns several values has those after the first here.
        """
        return dict(row.split(",") for row in self.packed_fields.split())

    def has(self, flag: str) -> bool:
        return flag in self.flags.split()

    @property
    def exported(self) -> bool:
        """Whether the language lets other files use it. `CodeIndex.is_public` knows more."""
        return "exported" in self.flags

    @property
    def local(self) -> bool:
        """Whether it is inside a function. `Outline.holder` gives that function."""
        return "local" in self.flags

    @property
    def test(self) -> bool:
        """Whether syntax makes it test code: a callback, `#[test]`, `#[cfg(test)]`, `@Test`.

        Conventions of naming (`test_*`, `TestXxx`) are not applied here.
        """
        return "test" in self.flags


# What a definition shows to code that only looks it up.
HEAD_FIELDS = (
    *("name", "short", "parent", "kind", "flags", "returns", "result"),
    *("packed_parameters", "packed_decorators", "packed_bases", "packed_fields"),
)
# Its other fields but the lines, each with the attribute that spells it out.
DETAIL_FIELDS = {
    field: field.removeprefix("packed_")
    for field in Definition._fields
    if field not in (*HEAD_FIELDS, "line", "start", "end")
}


class Import(NamedTuple):
    """One imported name.

    | Source                          | module   | name      | bound  |
    | `import a.b`                    | a.b      |           | a      | flag root
    | `from ..a import b as c`        | ..a      | b         | c      |
    | `from a import *`               | a        | *         |        |
    | `import c from "./a"`           | ./a      | default   | c      |
    | `import * as c from "./a"`      | ./a      |           | c      |
    | `export { b as c } from "./a"`  | ./a      | b         | c      | flags reexport, unbound
    | `import "x.org/a"` (Go)         | x.org/a  |           | a      | flag guessed
    | `use crate::a::b as c`          | crate.a  | b         | c      |
    | `mod a;`                        | a        |           | a      | flag mod
    | `import a.b.C` (Java)           | a.b      | C         | C      |
    """

    module: str
    name: str
    bound: str
    line: int
    scope: str  # the qualified name of the definition that holds it, or ""
    flags: str

    def has(self, flag: str) -> bool:
        return flag in self.flags.split()

    @property
    def origin(self) -> tuple[str, str]:
        return self.module, self.name

    @property
    def type_only(self) -> bool:
        """Whether it never runs: `import type`, `if TYPE_CHECKING:`."""
        return "type" in self.flags

    @property
    def guarded(self) -> bool:
        """Whether the code expects that it may fail."""
        return "guarded" in self.flags

    @property
    def reexport(self) -> bool:
        """Whether it is marked as passed on: `export from`, `pub use`, `import a as a`."""
        return "reexport" in self.flags


class Export(NamedTuple):
    name: str  # as other files know it
    local: str  # the definition or imported name behind it; "" if there is none
    line: int


class Outline(NamedTuple):
    language: str  # "" if no parser knows the file
    level: Level
    package: str  # as a Go or Java file declares it
    problem: str  # "syntax error at line 3", or the limit that it is over; "" if all is well
    flags: str
    module: Definition  # named MODULE: code outside every definition; its `doc` is the file's
    definitions: Sequence[Definition]  # in source order, holders first
    imports: Sequence[Import]
    exports: Sequence[Export]  # what `import *` adds is not here: see `Program.exports`
    unparsed_words: str = ""  # those in the definitions and statements that hold a syntax error

    @property
    def doc(self) -> str:
        """The file's purpose: its docstring, header comment, or title and first paragraph."""
        return self.module.doc

    @property
    def open(self) -> bool:
        """Whether it may provide names that are not listed: `__getattr__`, a macro call."""
        return "open" in self.flags

    def hides(self, name: str) -> bool:
        """Whether a part of the file that could not be read may define this name."""
        if not self.problem:
            return False
        if self.level == "none" or not {name, "*"}.isdisjoint(self.unparsed_words.split()):
            return True
        # After an error, a definition may have been read under the wrong parent.
        return any(each.short == name for each in self.definitions)

    @property
    def lists_exports(self) -> bool:
        """Whether `exports` comes from a literal `__all__`."""
        return "listed" in self.flags

    def code(self) -> Iterator[Definition]:
        """Everything that has uses: the module, and each definition that is not local."""
        yield self.module
        yield from (found for found in self.definitions if "local" not in found.flags)

    def named(self, name: str) -> list[Definition]:
        """The definitions with this qualified name."""
        if name == MODULE:
            return [self.module]
        return [found for found in self.definitions if found.name == name]

    def at(self, line: int) -> Definition:
        """The innermost definition around a line, or else the module."""
        around = [found for found in self.definitions if found.start <= line <= found.end]
        return min(reversed(around), key=lambda d: d.end - d.start, default=self.module)

    def holder(self, definition: Definition) -> Definition:
        """The definition itself, or for a local one the function that has its uses."""
        if not definition.local:
            return definition
        around = [
            found
            for found in self.definitions
            if found.start <= definition.line <= found.end
            and not found.local
            and definition.name.startswith(found.name)
        ]
        return around[-1] if around else self.module


_MOST_SCANNED = 10_000  # characters; the uses of a larger definition are grouped by name once
_KINDS: dict[str, UseKind] = {"c": "call", "r": "read", "w": "write", "t": "type"}


@lru_cache(maxsize=64)
def _rows_by_name(packed_uses: str) -> dict[str, list[str]]:
    rows: dict[str, list[str]] = {}
    for row in packed_uses.split():
        rows.setdefault(row.partition(",")[0], []).append(row)
    return rows


def _rows(packed: str) -> list[str]:
    return packed.split("\n") if packed else []
