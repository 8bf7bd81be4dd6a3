"""Which HTTP methods a view of Django or its REST framework answers, and with what code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from freshgraph.languages.program import Program
from freshgraph.languages.python.frameworks import class_views
from freshgraph.languages.routing.interpreter import Interpreter
from freshgraph.languages.routing.labels import ANY, HTTP_METHODS
from freshgraph.languages.routing.values import Named, Value
from freshgraph.languages.target import Symbol

_ONLY = {
    "require_GET": "get",
    "require_POST": "post",
    "require_safe": "get head",
    "api_view": "get",
}
_LISTING = ("require_http_methods", "api_view")
_QUOTED = re.compile(r"""["'](\w+)["']""")
# The REST framework's actions, each with its method and whether it is about one object.
_ACTIONS = {
    "list": ("get", False),
    "create": ("post", False),
    "retrieve": ("get", True),
    "update": ("put", True),
    "partial_update": ("patch", True),
    "destroy": ("delete", True),
}
_GENERIC = re.compile(r"((?:List|Create|Retrieve|Update|Destroy)+)(?:APIView|ModelMixin)")
_VIEW_SETS = {
    "ModelViewSet": "ListCreateRetrieveUpdateDestroy",
    "ReadOnlyModelViewSet": "ListRetrieve",
}
# The methods that a base class answers by itself. A base that is not here may answer any.
_BASES = {
    **dict.fromkeys(("View", "APIView", "GenericAPIView"), ""),
    **dict.fromkeys(("TemplateView", "DetailView", "ListView"), "get"),
    **dict.fromkeys(("FormView", "CreateView", "UpdateView"), "get post put"),
    "DeleteView": "get post delete",
}


class Handler(NamedTuple):
    method: str
    code: Value
    others: list[Value]


def of_view(interpreter: Interpreter, program: Program, view: Value) -> list[Handler]:
    class_view = class_views.view_class(view) or class_views.view_class(interpreter.settle(view))
    if class_view is None:
        return [Handler(method, view, []) for method in _allowed_methods(view)]
    owner, call = class_view
    members = class_views.members_of(program, owner)
    actions = interpreter.settle(call.argument(0, "actions"))
    if isinstance(actions, dict):
        names = {method: interpreter.text(action) for method, action in actions.items()}
    else:
        names = {method: method for method in _class_methods(program, owner, members)}
    shared = class_views.shared_code(program, owner, {*HTTP_METHODS, *names.values()})
    return [
        Handler(method, Named(members.get(name, owner)), [*shared, view])
        for method, name in names.items()
    ]


def _allowed_methods(view: Value) -> list[str]:
    for decorator in view.symbol.definition.decorators if isinstance(view, Named) else ():
        name = decorator.partition("(")[0].rpartition(".")[2]
        if name in _LISTING and (listed := _QUOTED.findall(decorator)):
            return listed
        if name in _ONLY and decorator.endswith((name, "()")):
            return _ONLY[name].split()
    return [ANY]


def _class_methods(program: Program, view: Symbol, members: dict[str, Symbol]) -> list[str]:
    methods = {method for method in HTTP_METHODS if method in members}
    for base in class_views.outside_bases(program, view):
        if base.endswith("Mixin"):
            continue
        if actions := _actions_of(base):
            methods.update(_ACTIONS[action][0] for action in actions)
        else:
            methods.update(_BASES.get(base, ANY).split())
    return sorted(methods) or [ANY]


def _actions_of(base: str) -> list[str]:
    """The actions that a class of the REST framework brings."""
    generic = _GENERIC.fullmatch(base)
    words = (generic[1] if generic else _VIEW_SETS.get(base, "")).lower()
    return [action for action in _ACTIONS if action.removeprefix("partial_") in words]


def of_view_set(
    interpreter: Interpreter, program: Program, view: Symbol
) -> Iterator[tuple[str, Handler]]:
    """Each handler that a router makes of a view set, after its path below the set's prefix."""
    members = class_views.members_of(program, view)
    lookup = members.get("lookup_url_kwarg") or members.get("lookup_field")
    detail = f"<{interpreter.text(Named(lookup)) if lookup else 'pk'}>"
    brought = {
        action for base in class_views.outside_bases(program, view) for action in _actions_of(base)
    }
    routes = [
        (detail if is_detail else "", method, action)
        for action, (method, is_detail) in _ACTIONS.items()
        if action in brought or action in members
    ]
    for name, member in members.items():
        routes += ((path, method, name) for path, method in _extra_action(member, detail))
    shared = class_views.shared_code(program, view, {name for _, _, name in routes})
    for path, method, name in routes:
        yield path, Handler(method, Named(members.get(name, view)), shared)


def _extra_action(member: Symbol, detail: str) -> Iterator[tuple[str, str]]:
    """The path and each method of a member that is marked with `@action`."""
    for decorator in member.definition.decorators:
        if decorator.partition("(")[0].rpartition(".")[2] != "action":
            continue
        named = re.search(r"""url_path ?= ?r?(["'])(.*?)\1""", decorator)
        path = named[2] if named else member.definition.short
        if re.search(r"detail ?= ?True", decorator):
            path = f"{detail}/{path}"
        listed = re.search(r"(?:methods ?= ?|action\()[\[(](.*?)[\])]", decorator)
        for method in re.findall(r"(\w+)[\"']?(?:,|$)", listed[1]) if listed else ["get"]:
            yield path, method
