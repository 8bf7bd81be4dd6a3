"""Mistakes in Go, judged by `go vet`. The project's dependencies must be at hand."""

import re
from collections.abc import Iterator

from mistakes.base import Mistake, Project, renamed
from mistakes.compiled import CompilerJudge, Seeds, field, prepended, text_of, without_last
from tree_sitter import Node

CHECKER = "go vet"


class Judge(CompilerJudge):
    ERROR = re.compile(r"^(?:vet: )?(\S+\.go):(\d+):\d+: (.*)", re.MULTILINE)

    def output(self) -> str:
        # vet stops at a package's first type error, and the compiler lists them all.
        built = self.run("go", "build", "-gcflags=-e -N -l", "./...")
        return built if self.ERROR.search(built) else self.run("go", "vet", "-assign", "./...")


_seeds = Seeds("go", r"(?!_|.*/_|.*_test\.go).*\.go")
_name = field("name")


def _interface_name(node: Node) -> Node | None:
    value = node.child_by_field_name("type")
    return _name(node) if value and value.type == "interface_type" else None


def _callee(node: Node) -> Node | None:
    function, file = node.child_by_field_name("function"), node
    while file.parent:
        file = file.parent
    package = text_of(function and function.child_by_field_name("operand"))
    if package.isidentifier() and re.search(rf'(?m)^\s+"(?:\w+/)*{package}"$', text_of(file)):
        return None  # it is the standard library's
    return function and (function.child_by_field_name("field") or function)


def _add_parameter(node: Node) -> str | None:
    listed = node.child_by_field_name("parameters")
    return prepended(node, listed, "added int")


def _add_method(node: Node) -> str:
    return text_of(node).replace("{", "{ Added();", 1)


def _unexport(project: Project) -> Iterator[Mistake]:
    for path, _, name in _seeds.shared(project, "function_declaration type_spec", _name):
        old = text_of(name)
        if old[0].isupper():
            yield Mistake(f"{path} {old}", {path: renamed(project.text(path), old, f"x{old}")})


_FUNCTIONS, _METHODS = ("function_declaration", _name), ("method_declaration method_elem", _name)
_CALLABLE = "function_declaration method_declaration", _name

KINDS = {
    "function renamed": _seeds.rename(*_FUNCTIONS),
    "type or constant renamed": _seeds.rename("type_spec const_spec", _name),
    "method renamed": _seeds.rename("method_declaration", _name),
    "field renamed": _seeds.rename("field_declaration", _name),
    "file not added": _seeds.remove_file,
    "visibility narrowed": _unexport,
    "parameter added": _seeds.edit(*_CALLABLE, _add_parameter),
    "required member added": _seeds.edit("type_spec", _interface_name, _add_method),
    "new call of no such function": _seeds.misuse("call_expression", _callee, _FUNCTIONS),
    "new call of no such method": _seeds.misuse("call_expression", _callee, _METHODS),
    "new call lacks an argument": _seeds.misuse(
        "call_expression",
        _callee,
        _CALLABLE,
        lambda node: without_last(node, node.child_by_field_name("arguments")),
    ),
}
