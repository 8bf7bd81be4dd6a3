"""TypeScript: whether a function fits the member that it overrides."""

from collections import Counter
from collections.abc import Callable, Iterator

from freshgraph.languages.checks import Fault
from freshgraph.languages.javascript import shapes
from freshgraph.languages.javascript.breaks import is_declared_elsewhere
from freshgraph.languages.javascript.grammars import is_typed
from freshgraph.languages.program import Program
from freshgraph.languages.target import Symbol
from freshgraph.outline import Definition
from freshgraph.text import count


def misfits(
    program: Program, owner: Symbol, refuses_promise: Callable[[Symbol], bool]
) -> Iterator[Fault]:
    if not is_typed(owner.path) or not owner.definition.bases:
        return
    superclasses, is_complete = shapes.superclasses(program, owner)
    inherited: dict[str, list[Symbol]] = {}
    for base in program.ancestors(owner)[0]:
        for each in shapes.members_of(program, base):
            inherited.setdefault(each.short, []).append(Symbol(base.path, each))
    own = shapes.members_of(program, owner)
    declarations = Counter(each.short for each in own)
    for member in own:
        name = member.short
        if name == "constructor" or declarations[name] > 1:
            continue
        if name in inherited:
            reasons = [_misfit(program, member, each, refuses_promise) for each in inherited[name]]
            if all(reasons):
                yield Fault("unimplemented", member.name, member.line, reasons[0])
        elif member.has("override") and is_complete:
            may_inherit = any(_may_have(program, each, name) for each in superclasses[1:])
            if not may_inherit and name not in shapes.OBJECT_MEMBERS:
                yield Fault("missing", member.name, member.line, f"`{name}` overrides nothing.")


def _may_have(program: Program, owner: Symbol, name: str) -> bool:
    is_missing = program.member(owner, name).kind == "missing"
    return not is_missing or is_declared_elsewhere(program, owner, name)


def _misfit(
    program: Program,
    member: Definition,
    inherited: Symbol,
    refuses_promise: Callable[[Symbol], bool],
) -> str:
    """Why a member cannot stand in for an inherited one, as a sentence; "" if it may."""
    wanted = inherited.definition
    if not is_typed(inherited.path) or member.has("accessor") or wanted.has("private"):
        return ""
    holder = program.owner(inherited)
    if member.has("private") and holder and holder.definition.kind == "class":
        return f"`{member.name}` is private, but `{wanted.name}` is not."
    if member.kind != "method" or wanted.kind != "method" or wanted.has("accessor"):
        return ""
    if wanted.has("annotated") or any(each.kind == "rest" for each in wanted.parameters):
        return ""
    if _needs(member) > len(wanted.parameters):
        most = count(len(wanted.parameters), "argument")
        return f"`{member.name}` needs more than the {most} that `{wanted.name}` is given."
    if member.has("async") and refuses_promise(inherited):
        return f"`{member.name}` returns a promise, but `{wanted.name}` does not."
    return ""


def _needs(function: Definition) -> int:
    required = (each for each in function.parameters if each.required and each.name != "this")
    return sum("void" not in each.type for each in required)
