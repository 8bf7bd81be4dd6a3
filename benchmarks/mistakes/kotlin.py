"""Mistakes in Kotlin, judged by kotlinc.

Options: `home`, the folder that holds the compiler's `lib`; `folder`, where the source sets lie;
`classpath`, their dependencies. The sets `main`, `commonMain` and `jvmMain` are compiled.

The compiler is slow, so one run judges a mistake of each kind. An error counts for those whose name
is in its message or in the lines around it.
"""

import os
import re
import tempfile
from contextlib import ExitStack
from pathlib import Path

from mistakes.base import Mistake, Project, Verdict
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

_TOP_LEVEL = re.compile(
    r"(?m)^(?:\w+ )*(?:class|interface|object|fun|val) (?:<.*> )?(?:\S+\.)?(\w+)"
)


class Judge(CompilerJudge):
    ERROR = re.compile(r"^(\S+\.kt):(\d+):\d+: error: (.*)", re.MULTILINE)

    def __init__(self, project: Project) -> None:
        self._home = project.options["home"]
        jar = Path(self._home, "lib", "kotlin-compiler.jar")
        self._compiler = WarmCompiler(project.root, "kotlinc", str(jar))
        self._pools: list[list[Mistake]] = []
        self._verdicts: dict[str, Verdict] = {}
        super().__init__(project)

    def expect(self, pools: list[list[Mistake]]) -> None:
        self._pools = pools

    def judge(self, mistake: Mistake) -> Verdict:
        if ascii(mistake) not in self._verdicts:
            batch = self._batch_with(mistake)
            with ExitStack() as stack:
                for each in batch[1:]:
                    stack.enter_context(self.project.changed(each))
                errors = self.new_errors()
            for each in batch:
                places = {error[:2] for error in errors if self._is_about(each, *error)}
                self._verdicts[ascii(each)] = Verdict(places)
        return self._verdicts[ascii(mistake)]

    def _batch_with(self, first: Mistake) -> list[Mistake]:
        batch = [first]
        for pool in (each for each in self._pools if first not in each):
            files = {path for each in batch for path in each.files}
            names = {name for each in batch for name in self._names(each)}
            for each in pool:
                is_apart = files.isdisjoint(each.files) and names.isdisjoint(self._names(each))
                if is_apart and ascii(each) not in self._verdicts:
                    batch.append(each)
                    break
        return batch

    def _names(self, mistake: Mistake) -> list[str]:
        if None in mistake.files.values():
            return _TOP_LEVEL.findall(self.project.text(mistake.label))
        return [mistake.label.rpartition(" ")[2]]

    def _is_about(self, mistake: Mistake, path: str, line: int, said: str) -> bool:
        around = self.project.text(path).split("\n")[max(0, line - self.SLACK) : line + 2]
        words = set(re.findall(r"\w+", " ".join([said, *around])))
        return not words.isdisjoint(self._names(mistake))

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
