"""Views that are classes, with a method for each HTTP method or action."""

from collections.abc import Container

from freshgraph.languages.program import Program
from freshgraph.languages.routing.values import Applied, Attribute, Named, Value, pieces
from freshgraph.languages.target import Symbol


def view_class(view: Value) -> tuple[Symbol, Applied] | None:
    """The class of ours in `View.as_view()`, however that is wrapped, with the call."""
    for call in pieces(view):
        if isinstance(call, Applied) and isinstance(call.function, Attribute):
            owner = call.function.owner
            if call.method == "as_view" and isinstance(owner, Named):
                return owner.symbol, call
    return None


def members_of(program: Program, view: Symbol) -> dict[str, Symbol]:
    """The members that a class has from itself and from its ancestors of ours."""
    members: dict[str, Symbol] = {}
    for member in program.all_members(view):
        members.setdefault(member.definition.short, member)
    return members


def shared_code(program: Program, view: Symbol, handlers: Container[str]) -> list[Value]:
    """What may run for any request to a view: all of its class but the handlers themselves."""
    members = members_of(program, view)
    others = [member for name, member in members.items() if name not in handlers]
    return [Named(each) for each in (view, *program.ancestors(view)[0], *others)]


def outside_bases(program: Program, view: Symbol) -> list[str]:
    """The unqualified names of the bases that a class has from other packages."""
    return [name.rpartition(".")[2] for name in program.outside_bases(view)]
