"""ASP.NET Core's minimal APIs: `MapGet` and its kin, under the prefixes of `MapGroup`.

An outline cannot tell two groups apart, so the files that map routes are parsed again.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from freshgraph.languages.csharp.directives import GRAMMAR
from freshgraph.languages.csharp.frameworks.aspnet import ELLIPSIS, constant, label, serves
from freshgraph.languages.framework import EntryPoint, Framework, Span
from freshgraph.languages.program import Program
from freshgraph.languages.target import Symbol
from freshgraph.outline.draft import digest
from freshgraph.outline.nodes import child, field, last_line_of, line_of, parts
from freshgraph.outline.parse import reparse

_VERBS = {f"Map{each}": each.upper() for each in ["Get", "Post", "Put", "Patch", "Delete"]}
_MAPPERS = (*_VERBS, "MapMethods", "Map")
_FUNCTIONS = ("method_declaration", "local_function_statement", "lambda_expression")
_VARIABLES = ("parameter", "implicit_parameter", "variable_declarator")
_MOST_STEPS = 12


class _Call(NamedTuple):
    path: str
    node: Node
    name: str
    receiver: Node | None
    arguments: list[Node]


class MinimalApis(Framework):
    CAN_BREAK = False

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._calls_in = cache(self._read_calls)

    def entry_points(self) -> Iterator[EntryPoint]:
        paths = {path for word in _MAPPERS for path in self.program.mentions.using(word)}
        for path in sorted(path for path in paths if serves(self.program, path)):
            for call in self._calls_in(path):
                if call.name in _MAPPERS and call.receiver and len(call.arguments) > 1:
                    yield from self._routes(call, call.receiver)

    def _read_calls(self, path: str) -> list[_Call]:
        root = reparse(GRAMMAR, self.program.text(path))
        calls, pending = [], [root] if root else []
        while pending:
            node = pending.pop()
            pending += reversed(node.named_children)
            if node.type == "invocation_expression":
                calls.append(_call_at(path, node))
        return calls

    def _routes(self, call: _Call, receiver: Node) -> Iterator[EntryPoint]:
        path, pattern, handler = call.path, call.arguments[0], call.arguments[-1]
        if handler.type.endswith(
            "string_literal"
        ):  # a common helper takes them the other way round
            pattern, handler = handler, pattern
        template = self._string(path, pattern)
        if call.name == "Map" and (not template.startswith("/") or _configures_branch(handler)):
            return
        verbs = [_VERBS.get(call.name, "ANY")]
        if call.name == "MapMethods":
            verbs = re.findall(r'(?:"|HttpMethods\.)(\w+)', _text(call.arguments[1])) or verbs
        holder = self._holder(path, call.node)
        methods = self.program.lookup(*holder, _text(handler)).symbols if _is_name(handler) else ()
        for prefix in dict.fromkeys(self._prefixes(path, receiver, 0)):
            for verb in verbs:
                text = label(verb.upper(), prefix, template)
                if methods:
                    yield EntryPoint("http", text, methods[0], methods[0].definition.line, methods)
                else:
                    code = _local_function(handler) or handler
                    span = Span(
                        path,
                        line_of(code),
                        last_line_of(code),
                        digest(["".join(_text(code).split())]),
                    )
                    yield EntryPoint("http", text, holder, span.first, (), (span,))

    def _holder(self, path: str, node: Node) -> Symbol:
        return Symbol(path, self.program.outline(path).at(line_of(node)))

    def _string(self, path: str, node: Node) -> str:
        if node.type in ("string_literal", "verbatim_string_literal"):
            return _text(node).removeprefix("@").strip('"')
        if node.type == "binary_expression":
            return "".join(self._string(path, each) for each in parts(node))
        if node.type == "interpolated_string_expression":
            pieces = (
                each for each in parts(node) if each.type in ("string_content", "interpolation")
            )
            return "".join(self._string(path, each) for each in pieces)
        if node.type == "string_content":
            return _text(node).replace("{{", "{").replace("}}", "}")
        if node.type == "interpolation":
            return self._string(path, parts(node)[1])
        value = _value_of(_declaration(node)) if node.type == "identifier" else None
        if value and value.end_byte < node.start_byte:
            return self._string(path, value)
        return (
            constant(self.program, self._holder(path, node), _text(node))
            if _is_name(node)
            else ELLIPSIS
        )

    def _prefixes(self, path: str, node: Node, steps: int) -> list[str]:
        """The paths under which a builder of routes may be mounted."""
        if steps > _MOST_STEPS:
            return [ELLIPSIS]
        if node.type == "invocation_expression":
            call = _call_at(path, node)
            if call.name in ("Build", "Create"):
                return [""]
            if call.receiver is None or (call.name != "MapGroup" and self._makes_group(call.name)):
                return [ELLIPSIS]
            outer = self._prefixes(path, call.receiver, steps + 1)
            if call.name != "MapGroup" or not call.arguments:
                return outer
            return [f"{each}/{self._string(path, call.arguments[0]).strip('/')}" for each in outer]
        declaration = _declaration(node) if node.type == "identifier" else None
        if value := _value_of(declaration):
            return self._prefixes(path, value, steps + 1)
        if declaration is None or declaration.type == "variable_declarator":
            return [ELLIPSIS]
        written = _text(field(declaration, "type"))
        if written in ("", "WebApplication"):  # with no type, it is what `UseEndpoints` passes
            return [""]
        passed = [
            prefix
            for other, value in self._passed_as(declaration)
            for prefix in self._prefixes(other, value, steps + 1)
        ]
        return passed or [ELLIPSIS]

    def _makes_group(self, name: str) -> bool:
        """Whether a method of ours returns a group that it has made."""
        for path in self.program.mentions.defining(name):
            for each in self.program.names(path).called(name):
                if "MapGroup" in each.attributes:
                    return True
        return False

    def _passed_as(self, parameter: Node) -> Iterator[tuple[str, Node]]:
        listed = parameter.parent
        name = _text(field(listed and listed.parent, "name"))
        position, count = parts(listed).index(parameter), len(parts(listed))
        is_extension = _text(listed).lstrip("( \n\t").startswith("this ")
        owners = (each for each in _ancestors(parameter) if each.type == "class_declaration")
        owner = _text(field(next(owners, None), "name"))
        for path in self.program.mentions.using(name) if name else ():
            if self.program.kind(path) == "test" or self.program.language(path).name != "csharp":
                continue
            for call in (each for each in self._calls_in(path) if each.name == name):
                values, qualifier = call.arguments, _text(call.receiver)
                if is_extension and call.receiver and qualifier != owner:
                    values = [call.receiver, *values]
                elif qualifier[:1].isupper() and qualifier.rpartition(".")[2] != owner:
                    continue  # another class has a method of this name
                if position < len(values) <= count:
                    yield path, values[position]


def _text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def _call_at(path: str, node: Node) -> _Call:
    function = node.children[0]
    is_member = function.type == "member_access_expression"
    name = _text(field(function, "name") if is_member else function).partition("<")[0]
    arguments = [parts(each)[-1] for each in parts(field(node, "arguments")) if parts(each)]
    return _Call(path, node, name, function.children[0] if is_member else None, arguments)


def _is_name(node: Node) -> bool:
    return re.fullmatch(r"[\w.]+", _text(node)) is not None


def _configures_branch(handler: Node) -> bool:
    """Whether it is the `Map` of middleware, which is given a builder."""
    return re.search(r"\.(?:Run|Use\w*)\(", _text(handler)) is not None


def _ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node


def _statements_around(node: Node) -> Iterator[Node]:
    for scope in _ancestors(node):
        if scope.type in _FUNCTIONS:
            listed = field(scope, "parameters")
            yield from [listed] if listed and listed.type == "implicit_parameter" else parts(listed)
        elif scope.type in ("block", "compilation_unit"):
            yield from (parts(e)[0] if e.type == "global_statement" else e for e in parts(scope))


def _declaration(name: Node) -> Node | None:
    """The local variable or the parameter that a name means."""
    for statement in _statements_around(name):
        for each in (statement, *parts(child(statement, "variable_declaration"))):
            if each.type in _VARIABLES and _text(field(each, "name") or each) == _text(name):
                return each
    return None


def _value_of(declaration: Node | None) -> Node | None:
    is_set = declaration and declaration.type == "variable_declarator" and child(declaration, "=")
    return parts(declaration)[-1] if is_set else None


def _local_function(name: Node) -> Node | None:
    functions = (
        each for each in _statements_around(name) if each.type == "local_function_statement"
    )
    return next((each for each in functions if _text(field(each, "name")) == _text(name)), None)
