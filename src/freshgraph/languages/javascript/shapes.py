"""TypeScript: whether an object literal or a class has the members that its type asks for."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from freshgraph.languages.checks import Fault
from freshgraph.languages.javascript.values import is_declaration_file, is_typed
from freshgraph.languages.program import Program
from freshgraph.languages.target import Symbol
from freshgraph.outline import Definition
from freshgraph.text import word_set

OBJECT_MEMBERS = word_set("""
    __proto__ constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString
    valueOf
""")

_NAMED = re.compile(r"(?:Readonly<)?([\w$]+(?:\.[\w$]+)*)(?:<.*>)?(?: \| (?:undefined|null))*")
_INNERMOST = re.compile(r"\([^()]*\)|\{[^{}]*\}|<[^<>]*>|\[[^\[\]]*\]")
_MEMBER = re.compile(r"(?:readonly )?([\w$]+)(\?)? ?[:§]")


class Shape(NamedTuple):
    """What a type asks of an object."""

    name: str
    required: list[str]
    allowed: set[str] | None  # None if it may have members that we do not see
    types: list[Symbol]


def shape_of(program: Program, types: list[Symbol]) -> Shape | None:
    """That of an interface, given all its declarations, or of an alias for an object type."""
    if not types or any(each.definition.kind not in ("interface", "type") for each in types):
        return None
    resolver = program.resolver(types[0].path)
    members: dict[str, Definition] = {}
    lineage, is_open = list(types), False
    for each in types:
        ancestors, has_foreign = program.ancestors(each)
        lineage += ancestors
        is_open = is_open or has_foreign
    for each in lineage:
        is_open = is_open or resolver.is_open(each) or bool(program.outline(each.path).problem)
        for member in members_of(program, each):
            members.setdefault(member.short, member)
    required = [name for name, member in members.items() if _is_required(member)]
    allowed = None if is_open or not members else set(members)
    return Shape(types[0].definition.name, required, allowed, lineage)


def shape_written(program: Program, function: Symbol, written: str) -> Shape | None:
    """That of a parameter's type, as its function spells it."""
    if written.startswith("{"):
        return _inline_shape(function.definition.name, written)
    named = _NAMED.fullmatch(written)
    # A type parameter is no use of a name, even where it hides one of the file.
    if named is None or named[1].partition(".")[0] not in function.definition.names:
        return None
    if set(_without_brackets(written.removesuffix(" | undefined").removesuffix(" | null"))) & set(
        "|&?"
    ):
        return None
    value = program.lookup(*function, f"{named[1]}()")
    return shape_of(program, list(value.symbols))


def _inline_shape(name: str, written: str) -> Shape | None:
    if _without_brackets(written) != "§":
        return None
    pieces = re.split(r"[;,]", _without_brackets(written[1:-1]))
    members = [_MEMBER.match(piece.strip()) for piece in pieces if piece.strip()]
    known = [member for member in members if member]
    allowed = {member[1] for member in known} if known and len(known) == len(members) else None
    return Shape(name, [member[1] for member in known if not member[2]], allowed, [])


def _without_brackets(text: str) -> str:
    """A type with "§" in the place of each string and each pair of brackets."""
    text = re.sub(r"""'[^']*'|"[^"]*"|`[^`]*`""", "§", text.replace("=>", "→"))
    count = 1
    while count:
        text, count = _INNERMOST.subn("§", text)
    return text


def unimplemented(program: Program, owner: Symbol) -> Iterator[Fault]:
    """A fault for each abstract member, and each member of an interface, that a class lacks."""
    path, definition = owner
    if not is_typed(path) or is_declaration_file(path) or definition.has("declared"):
        return
    if len(program.names(path).definitions(definition.short, definition.parent)) > 1:
        return  # an interface of the same name gives it more members
    line, is_complete = superclasses(program, owner)
    provided: dict[str, Symbol] = {}
    for each in line:
        for name in each.definition.fields:
            provided.setdefault(name, each)
        for member in members_of(program, each):
            provided.setdefault(member.short, Symbol(each.path, member))
            if member.short == "constructor" and each.definition.local:
                provided.update((parameter.name, each) for parameter in member.parameters)
    if not definition.has("abstract"):
        for name, (_, member) in provided.items():
            if (
                member.has("abstract")
                and member.kind != "class"
                and member.parent != definition.name
            ):
                yield _lacks(definition, name, member.parent)
    yield from _redeclared(program, owner, line[1:])
    for base in program.bases(owner)[1 if definition.has("extends") else 0 :]:
        shape = shape_of(program, list(base.symbols))
        for name in shape.required if shape else ():
            is_absent = name not in provided and is_complete
            if shape and (
                is_absent or (name in provided and _is_hidden(provided[name].definition))
            ):
                yield _lacks(definition, name, shape.name)


def _is_hidden(member: Definition) -> bool:
    # A setter may be private beside a public getter.
    return (member.has("private") or member.has("protected")) and not member.has("accessor")


def _redeclared(program: Program, owner: Symbol, parents: list[Symbol]) -> Iterator[Fault]:
    """The members that a superclass keeps private."""
    inherited = [member for each in parents for member in members_of(program, each)]
    private = {each.short: each for each in inherited if each.has("private") and _is_hidden(each)}
    for member in members_of(program, owner):
        if member.short in private and member.short != "constructor":
            name = private[member.short].name
            reason = f"`{name}` is private, so `{owner.definition.short}` cannot have its own."
            yield Fault("missing", name, member.line, reason)


def _lacks(owner: Definition, name: str, source: str) -> Fault:
    reason = f"`{owner.short}` does not implement `{name}`, which `{source}` requires."
    return Fault("unimplemented", f"{source}.{name}", owner.line, reason)


def superclasses(program: Program, owner: Symbol) -> tuple[list[Symbol], bool]:
    """A class and those that it extends, and whether that is all of them."""
    line = [owner]
    while not program.outline(line[-1].path).problem and is_typed(line[-1].path):
        if not line[-1].definition.has("extends"):
            return line, True
        parents = [each for base in program.bases(line[-1])[:1] for each in base.symbols]
        if len(parents) != 1 or parents[0].definition.kind != "class" or parents[0] in line:
            break
        line.append(parents[0])
    return line, False


def members_of(program: Program, owner: Symbol) -> list[Definition]:
    path, definition = owner
    return [
        each
        for each in program.names(path).members(definition.name)
        if definition.start <= each.line <= definition.end and not each.has("static")
    ]


def _is_required(member: Definition) -> bool:
    if member.short.startswith(("[", "#")) or member.short in OBJECT_MEMBERS:
        return False
    return not member.has("optional")
