"""TypeScript: whether a class has the members that its bases ask for."""

from collections.abc import Iterator, Sequence

from freshgraph.languages.checks import Fault
from freshgraph.languages.javascript.grammars import is_typed
from freshgraph.languages.javascript.values import is_declaration_file
from freshgraph.languages.program import Program
from freshgraph.languages.target import Symbol
from freshgraph.outline import Definition
from freshgraph.text import word_set

OBJECT_MEMBERS = word_set("""
    __proto__ constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString
    valueOf
""")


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
        for name in _required_by(program, base.symbols):
            is_absent = name not in provided and is_complete
            if is_absent or (name in provided and _is_hidden(provided[name].definition)):
                yield _lacks(definition, name, base.symbols[0].definition.name)


def _required_by(program: Program, types: Sequence[Symbol]) -> list[str]:
    """Those of an interface, given all its declarations, or of an alias for an object type."""
    if any(each.definition.kind not in ("interface", "type") for each in types):
        return []
    members: dict[str, Definition] = {}
    ancestors = [base for each in types for base in program.ancestors(each)[0]]
    for each in (*types, *ancestors):
        for member in members_of(program, each):
            members.setdefault(member.short, member)
    return [name for name, member in members.items() if _is_required(member)]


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
