"""Mistakes in C#, judged by Roslyn, the compiler of the .NET SDK.

Options: `dotnet`, the folder that holds the SDK; `projects`, the folders to compile, with commas
between, each after those that it needs; `folder`, the one that gets the mistakes; `define`, the
symbols for `#if`, with semicolons between.
"""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from mistakes.base import Project
from mistakes.compiled import (
    CompilerJudge,
    Seeds,
    field,
    prepended,
    text_of,
    with_text,
    without_last,
)
from tree_sitter import Node

CHECKER = "Roslyn"


class Judge(CompilerJudge):
    ERROR = re.compile(r"^(\S+\.cs)\((\d+),\d+\): error (.*)", re.MULTILINE)

    def __init__(self, project: Project) -> None:
        home = Path(project.options["dotnet"])
        library = max(home.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*"))
        self._folder = tempfile.TemporaryDirectory()
        command = [home / "dotnet", _build(home, library, Path(self._folder.name)), library]
        command += [project.options.get("define", ""), *project.options["projects"].split(",")]
        pipe = subprocess.PIPE
        # It ends when this process does, which closes its input.
        self._process = subprocess.Popen(
            command, cwd=project.root, stdin=pipe, stdout=pipe, text=True
        )
        super().__init__(project)

    def output(self) -> str:
        print(file=self._process.stdin, flush=True)
        lines = []
        for line in self._process.stdout:
            if line == "\0\n":
                return "".join(lines)
            lines.append(line)
        raise RuntimeError("the compiler stopped")


def _build(home: Path, library: Path, folder: Path) -> Path:
    roslyn, program = max(home.glob("sdk/*/Roslyn/bincore")), folder / "Compiler.dll"
    parts = [Path(shutil.copy(each, folder)) for each in roslyn.glob("Microsoft.CodeAnalysis*.dll")]
    shutil.copy(roslyn / "csc.runtimeconfig.json", folder / "Compiler.runtimeconfig.json")
    references = (f"-r:{each}" for each in (*parts, *library.glob("*.dll")))
    command = [home / "dotnet", roslyn / "csc.dll", "-nologo", "-warn:0", f"-out:{program}"]
    subprocess.run([*command, *references, Path(__file__).with_name("Compiler.cs")], check=True)
    return program


_seeds = Seeds("c_sharp", r".*\.cs")
_name = field("name")


def _overload_name(node: Node) -> Node | None:
    names = [text_of(_name(each)) for each in node.parent.named_children if each.type == node.type]
    return _name(node) if names.count(text_of(_name(node))) > 1 else None


def _called_name(node: Node) -> Node | None:
    function = node.children[0]
    name = _name(function) or function
    return name if name.type == "identifier" else None


def _made_type(node: Node) -> Node | None:
    name = node.child_by_field_name("type")
    return name if name.type == "identifier" else None


def _add_parameter(node: Node) -> str | None:
    listed = node.child_by_field_name("parameters")
    first = listed.named_children[0] if listed.named_children else None
    if text_of(first).startswith("this "):
        return with_text(node, first, f"{text_of(first)}, System.Guid added")
    return prepended(node, listed, "System.Guid added")


def _add_abstract_method(node: Node) -> str | None:
    if node.type == "class_declaration" and "abstract" not in map(text_of, node.children):
        return None
    return prepended(node, node.child_by_field_name("body"), "public abstract void Added();", "")


def _make_private(node: Node) -> str | None:
    words = {text_of(each): each for each in node.children if each.type == "modifier"}
    if "public" not in words or words.keys() & {"abstract", "override", "virtual"}:
        return None
    return with_text(node, words["public"], "private")


def _make_async(node: Node) -> str | None:
    returns = node.child_by_field_name("returns")
    if re.match(r"void|\w*Task", text_of(returns)) or not node.child_by_field_name("body"):
        return None
    if re.search(r"\b(?:out|ref|in|yield) |Span<", text_of(node)):
        return None
    return with_text(node, returns, f"async System.Threading.Tasks.Task<{text_of(returns)}>")


_METHODS = "method_declaration", _name
_TYPES = "class_declaration interface_declaration struct_declaration enum_declaration", _name

KINDS = {
    "type renamed": _seeds.rename(*_TYPES),
    "method renamed": _seeds.rename(*_METHODS),
    "property renamed": _seeds.rename("property_declaration", _name),
    "enum member renamed": _seeds.rename("enum_member_declaration", _name),
    "file not added": _seeds.remove_file,
    "visibility narrowed": _seeds.edit(
        "method_declaration property_declaration", _name, _make_private
    ),
    "parameter added": _seeds.edit(*_METHODS, _add_parameter),
    "constructor's parameter added": _seeds.edit("constructor_declaration", _name, _add_parameter),
    "overload removed": _seeds.edit("method_declaration", _overload_name, lambda node: ""),
    "made async": _seeds.edit(*_METHODS, _make_async),
    "required member added": _seeds.edit(
        "interface_declaration class_declaration", _name, _add_abstract_method
    ),
    "new use of no such class": _seeds.misuse("object_creation_expression", _made_type, _TYPES),
    "new call of no such method": _seeds.misuse("invocation_expression", _called_name, _METHODS),
    "new call lacks an argument": _seeds.misuse(
        "invocation_expression",
        _called_name,
        _METHODS,
        lambda node: without_last(node, node.child_by_field_name("arguments")),
    ),
}
