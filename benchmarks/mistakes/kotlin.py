"""Mistakes in Kotlin, judged by kotlinc.

Options: `home`, the folder that holds the compiler's `lib`; `folder`, where the source sets lie;
`classpath`, their dependencies. The sets `main`, `commonMain` and `jvmMain` are compiled.
"""

import os
import re
import tempfile
from pathlib import Path

from mistakes.base import Project
from mistakes.compiled import (
    CompilerJudge,
    Finder,
    Seeds,
    WarmCompiler,
    field,
    prepended,
    text_of,
    with_text,
    without_last,
)
from tree_sitter import Node

from freshgraph.languages.kotlin.repair import repair

CHECKER = "kotlinc"


class Judge(CompilerJudge):
    ERROR = re.compile(r"^(\S+\.kt):(\d+):\d+: error: (.*)", re.MULTILINE)

    def __init__(self, project: Project) -> None:
        self._home = project.options["home"]
        jar = Path(self._home, "lib", "kotlin-compiler.jar")
        self._compiler = WarmCompiler(project.root, "kotlinc", str(jar))
        super().__init__(project)

    def output(self) -> str:
        project = self.project
        paths = [path for path in _seeds.paths(project) if (project.root / path).exists()]
        options = ["-kotlin-home", self._home, "-nowarn"]
        options += ["-cp", project.options.get("classpath", os.curdir)]
        if common := [path for path in paths if "/commonMain/" in path]:
            options += ["-Xmulti-platform", f"-Xcommon-sources={','.join(common)}"]
        with tempfile.TemporaryDirectory() as classes:
            return self._compiler.compile([*options, "-d", classes, *paths])


_seeds = Seeds("kotlin", r"(?:.*/)?src/(?:main|commonMain|jvmMain)/.*\.kt", repair)
_name = field("name")


def _child(node: Node | None, kind: str) -> Node | None:
    return next((each for each in node.children if each.type == kind), None) if node else None


def _is_private(node: Node) -> bool:
    return "private" in text_of(_child(node, "modifiers"))


def _function_name(is_member: bool) -> Finder:
    def find(node: Node) -> Node | None:
        place = "class_body" if is_member else "source_file"
        is_wanted = node.parent and node.parent.type == place and not _is_private(node)
        return _name(node) if is_wanted else None

    return find


def _property_name(node: Node) -> Node | None:
    is_member = node.parent and node.parent.type in ("class_body", "class_parameters")
    if not is_member or _is_private(node) or not (_child(node, "val") or _child(node, "var")):
        return None
    return _child(_child(node, "variable_declaration") or node, "identifier")


def _callee(node: Node) -> Node | None:
    function = node.children[0]
    name = function.children[-1] if function.type == "navigation_expression" else function
    return name if name.type == "identifier" else None


def _add_parameter(node: Node) -> str | None:
    listed = _child(node, "function_value_parameters")
    listed = listed or _child(_child(node, "primary_constructor"), "class_parameters")
    return prepended(node, listed, "added: Int") if text_of(listed).startswith("(") else None


def _add_abstract_member(node: Node) -> str | None:
    if not _child(node, "interface") and not re.search(
        "abstract|sealed", text_of(node.children[0])
    ):
        return None
    return prepended(node, _child(node, "class_body"), "abstract fun added();", "")


def _make_private(node: Node) -> str | None:
    visibility = _child(_child(node, "modifiers"), "visibility_modifier")
    return with_text(node, visibility, "private") if visibility else None


_FUNCTIONS = "function_declaration", _function_name(is_member=False)
_METHODS = "function_declaration", _function_name(is_member=True)

KINDS = {
    "class renamed": _seeds.rename("class_declaration object_declaration", _name),
    "function or extension renamed": _seeds.rename(*_FUNCTIONS),
    "method renamed": _seeds.rename(*_METHODS),
    "property renamed": _seeds.rename("property_declaration class_parameter", _property_name),
    "enum member renamed": _seeds.rename("enum_entry", lambda node: _child(node, "identifier")),
    "file not added": _seeds.remove_file,
    "visibility narrowed": _seeds.edit(*_METHODS, _make_private),
    "parameter added": _seeds.edit("function_declaration", _name, _add_parameter),
    "constructor's parameter added": _seeds.edit("class_declaration", _name, _add_parameter),
    "required member added": _seeds.edit("class_declaration", _name, _add_abstract_member),
    "new call of no such function": _seeds.misuse(
        "call_expression", _callee, ("function_declaration", _name)
    ),
    "new call lacks an argument": _seeds.misuse(
        "call_expression",
        _callee,
        ("function_declaration", _name),
        lambda node: without_last(node, _child(node, "value_arguments")),
    ),
}
