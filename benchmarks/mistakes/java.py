"""Mistakes in Java, judged by javac.

Options: `folder`, where the sources to compile lie; `classpath`, their dependencies.
"""

import re
import tempfile

from mistakes.base import Mistake, Project, Verdict
from mistakes.compiled import (
    CompilerJudge,
    Seeds,
    WarmCompiler,
    field,
    prepended,
    text_of,
    without_last,
)
from tree_sitter import Node

CHECKER = "javac"


class Judge(CompilerJudge):
    ERROR = re.compile(
        r"^(\S+\.java):(\d+): error: (.*(?:\n.*\n.*\n +symbol.*\n +location.*)?)", re.MULTILINE
    )

    def __init__(self, project: Project) -> None:
        self._compiler = WarmCompiler(project.root, "javac")
        super().__init__(project)

    def judge(self, mistake: Mistake) -> Verdict:
        """javac names an annotation that does not hold, and we may name what it stands on."""
        errors = super().judge(mistake).errors
        for path, line in list(errors):
            text = mistake.files.get(path) or self.project.text(path)
            if text.split("\n")[line - 1].lstrip().startswith("@"):
                errors.update([(path, line + 1), (path, line + 2)])
        return Verdict(errors)

    def output(self) -> str:
        project = self.project
        paths = [path for path in _seeds.paths(project) if (project.root / path).exists()]
        options = ["-proc:none", "-nowarn", "-Xmaxerrs", "5000", "--should-stop=ifError=FLOW"]
        with tempfile.TemporaryDirectory() as classes:
            classpath = project.options.get("classpath", classes)
            return self._compiler.compile([*options, "-cp", classpath, "-d", classes, *paths])


_seeds = Seeds("java", r"(?!.*-info\.java).*\.java")
_name = field("name")


def _field_name(node: Node) -> Node | None:
    declarator = node.child_by_field_name("declarator")
    return _name(declarator) if declarator and "private" not in text_of(node) else None


def _overload_name(node: Node) -> Node | None:
    siblings = node.parent.named_children if node.parent else []
    names = [text_of(_name(each)) for each in siblings if each.type == node.type]
    return _name(node) if names.count(text_of(_name(node))) > 1 else None


def _add_parameter(node: Node) -> str | None:
    return prepended(node, node.child_by_field_name("parameters"), "int added")


def _add_abstract_method(node: Node) -> str | None:
    if node.type == "class_declaration" and "abstract" not in text_of(node.children[0]):
        return None
    return prepended(node, node.child_by_field_name("body"), "public abstract void added();", "")


def _make_private(node: Node) -> str | None:
    text, count = re.subn(r"^(public|protected) ", "private ", text_of(node))
    return text if count and "abstract" not in text.partition("(")[0] else None


_METHODS, _CLASSES = ("method_declaration", _name), ("class_declaration", _name)

KINDS = {
    "class renamed": _seeds.rename("class_declaration interface_declaration", _name),
    "method renamed": _seeds.rename(*_METHODS),
    "field renamed": _seeds.rename("field_declaration", _field_name),
    "enum member renamed": _seeds.rename("enum_constant", _name),
    "file not added": _seeds.remove_file,
    "visibility narrowed": _seeds.edit(*_METHODS, _make_private),
    "parameter added": _seeds.edit(*_METHODS, _add_parameter),
    "constructor's parameter added": _seeds.edit("constructor_declaration", _name, _add_parameter),
    "overload removed": _seeds.edit("method_declaration", _overload_name, lambda node: ""),
    "required member added": _seeds.edit(
        "interface_declaration class_declaration", _name, _add_abstract_method
    ),
    "new use of no such class": _seeds.misuse("type_identifier", lambda node: node, _CLASSES),
    "new call of no such method": _seeds.misuse("method_invocation", _name, _METHODS),
    "new call lacks an argument": _seeds.misuse(
        "method_invocation",
        _name,
        _METHODS,
        lambda node: without_last(node, node.child_by_field_name("arguments")),
    ),
}
