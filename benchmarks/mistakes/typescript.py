"""Mistakes in TypeScript, judged by tsc.

Options: `tsc`, the compiler; `config`, the tsconfig.json whose files get the mistakes; `modules`,
a node_modules folder with the project's dependencies; `exclude`, patterns with commas between, for
files that the compiler should leave out.
"""

import json
import os
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import tree_sitter_typescript
from mistakes.base import Mistake, Project, Verdict
from tree_sitter import Language, Node, Parser

CHECKER = "tsc"

_DIAGNOSTIC = re.compile(r"^(\S.*?)\((\d+),\d+\): error (TS\d+).*$", re.MULTILINE)
# A name that is left unused is no break.
_HARMLESS = ("TS6133", "TS6138", "TS6192", "TS6196", "TS6198")
_AGAINST_INDEX_SIGNATURE = "TS2411"  # it is about the type that a seed gave its own field
_TYPES = ("interface_declaration", "type_alias_declaration")
_CLASSES = ("class_declaration", "abstract_class_declaration")


class Judge:
    SLACK = 8

    def __init__(self, project: Project) -> None:
        self._project = project
        config = project.root / project.options["config"]
        if modules := project.options.get("modules"):
            config.with_name("node_modules").symlink_to(Path(modules).resolve())
        if patterns := project.options.get("exclude"):
            narrowed = {"extends": f"./{config.name}", "exclude": patterns.split(",")}
            config.with_name("tsconfig.judge.json").write_text(json.dumps(narrowed))
            project.options["config"] = str(config.with_name("tsconfig.judge.json"))
        self._known = Counter((path, code) for path, _, code in self._diagnostics())

    def judge(self, mistake: Mistake) -> Verdict:
        diagnostics = self._diagnostics()
        new = Counter((path, code) for path, _, code in diagnostics) - self._known
        errors = {(path, line) for path, line, code in diagnostics if (path, code) in new}
        # tsc names the class whose override is private, and we name the override.
        for path, line, code in diagnostics:
            if code == "TS2415" and (path, code) in new and mistake.files.get(path):
                lines = list(enumerate(mistake.files[path].split("\n"), 1))[line:]
                private = re.compile(rf"\bprivate .*\b{mistake.label.rpartition(' ')[2]}\b")
                errors.update([(path, n) for n, text in lines if private.search(text)][:1])
        return Verdict(errors)

    def _diagnostics(self) -> list[tuple[str, int, str]]:
        # After an incremental run, some errors depend on the order of the earlier ones.
        afresh = ("--incremental", "false", "--composite", "false")
        output = _tsc(self._project, "--noEmit", "--pretty", "false", *afresh)
        if output.startswith("error"):  # after an error in its settings, it checks nothing
            raise SystemExit(output)
        lines = (each for each in output.split("\n") if not self._project.is_about_a_library(each))
        rows = _DIAGNOSTIC.findall("\n".join(lines))
        ignored = (*_HARMLESS, _AGAINST_INDEX_SIGNATURE)
        return [(path, int(line), code) for path, line, code in rows if code not in ignored]


def _tsc(project: Project, *options: str) -> str:
    command = [project.options["tsc"], "-p", project.options["config"], *options]
    return subprocess.run(command, cwd=project.root, capture_output=True, text=True).stdout


@cache
def _trees(project: Project) -> dict[str, Node]:
    """The project's own files among those that the compiler reads."""
    listed = _tsc(project, "--listFilesOnly").split("\n")
    paths = {os.path.relpath(project.root / line, project.root) for line in listed}
    trees = {}
    for path in project.paths:
        if path in paths and path.endswith((".ts", ".tsx")) and ".test." not in path:
            grammar = tree_sitter_typescript.language_typescript
            if path.endswith(".tsx"):
                grammar = tree_sitter_typescript.language_tsx
            trees[path] = Parser(Language(grammar())).parse(project.text(path).encode()).root_node
    return trees


def _inside(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        pending += node.named_children
        yield node


def _nodes(project: Project, *kinds: str) -> Iterator[tuple[str, Node]]:
    for path, root in _trees(project).items():
        for node in _inside(root):
            if node.type in kinds and not node.has_error:
                yield path, node


def _written_by_hand(project: Project, kind: str) -> Iterator[tuple[str, Node]]:
    """Nobody puts new code into a generated file."""
    for path, node in _nodes(project, kind):
        if not re.search(r"(?i)generated", project.text(path)[:300]):
            yield path, node


def _text(node: Node | None) -> str:
    return node.text.decode() if node else ""


def _name(node: Node) -> str:
    return _text(node.child_by_field_name("name"))


def _spliced(project: Project, path: str, label: str, start: int, end: int, new: str) -> Mistake:
    source = project.text(path).encode()
    text = (source[:start] + new.encode() + source[end:]).decode()
    return Mistake(f"{path}: {label}", {path: text})


def _inserted(project: Project, path: str, label: str, texts: dict[int, str]) -> Mistake:
    source = project.text(path).encode()
    for offset, text in sorted(texts.items(), reverse=True):
        source = source[:offset] + text.encode() + source[offset:]
    return Mistake(f"{path}: {label}", {path: source.decode()})


def _namesakes(member: Node) -> list[Node]:
    """A member with its overloads, or a getter with its setter."""
    return [each for each in member.parent.named_children if _name(each) == _name(member)]


def _member_renamed(project: Project, path: str, member: Node) -> Mistake:
    """The member is renamed with its uses through `this`, and no others."""
    name = _name(member)
    nodes = [each.child_by_field_name("name") for each in _namesakes(member)]
    nodes += (each for each in _inside(member.parent) if _text(each) == f"this.{name}")
    return _inserted(project, path, name, {node.end_byte: "Next" for node in nodes})


@cache
def _word_counts(project: Project) -> Counter[str]:
    """In how many files each word stands."""
    texts = map(project.text, _trees(project))
    return Counter(word for text in texts for word in set(re.findall(r"[\w$]+", text)))


def _is_used_outside(project: Project, path: str, name: str, scope: Node) -> bool:
    rest = project.text(path).replace(_text(scope), "")
    return _word_counts(project)[name] > 1 or name in re.findall(r"[\w$]+", rest)


def _functions(project: Project) -> Iterator[tuple[str, str, Node]]:
    """Exported functions and the methods of classes, if other code names them."""
    kinds = ("function_declaration", "arrow_function", "method_definition")
    for path, node in _nodes(project, *kinds):
        named = node.parent if node.type == "arrow_function" else node
        statement = named.parent if named.type == "variable_declarator" else named
        is_offered = statement.parent.type in ("export_statement", "class_body")
        is_accessor = any(child.type in ("get", "set") for child in node.children)
        name = _name(named)
        # A change to the implementation behind overloads is one that its callers do not see.
        before = (
            statement if node.type == "method_definition" else statement.parent
        ).prev_named_sibling
        while before and before.type == "comment":
            before = before.prev_named_sibling
        if re.match(rf"(?:\w+ )*{re.escape(name)}[(<]", _text(before)):
            continue
        if is_offered and not is_accessor and _is_used_outside(project, path, name, node):
            yield path, name, node


def _members(project: Project, owners: tuple[str, ...], *kinds: str) -> Iterator[tuple]:
    for path, node in _nodes(project, *kinds):
        owner, name = node.parent.parent, _name(node)
        is_named = name.isidentifier() and name != "constructor"
        if owner.type in owners and is_named and _is_used_outside(project, path, name, owner):
            yield path, node, owner


def export_renamed(project: Project) -> Iterator[Mistake]:
    for path, node in _nodes(project, "export_statement"):
        declaration = node.child_by_field_name("declaration")
        if declaration and declaration.type == "lexical_declaration":
            declaration = declaration.named_children[0]
        if declaration and _word_counts(project)[name := _name(declaration)] > 1:
            endings = {"identifier": "Next", "type_identifier": "Next"}
            endings["shorthand_property_identifier"] = f": {name}Next"
            nodes = (each for each in _inside(_trees(project)[path]) if each.type in endings)
            texts = {each.end_byte: endings[each.type] for each in nodes if _text(each) == name}
            yield _inserted(project, path, name, texts)


def file_removed(project: Project) -> Iterator[Mistake]:
    return (Mistake(path, {path: None}) for path in _trees(project))


def method_renamed(project: Project) -> Iterator[Mistake]:
    for path, node, _ in _members(project, _CLASSES, "method_definition"):
        yield _member_renamed(project, path, node)


def field_renamed(project: Project) -> Iterator[Mistake]:
    for path, node, _ in _members(project, _TYPES, "property_signature"):
        yield _member_renamed(project, path, node)


def enum_member_renamed(project: Project) -> Iterator[Mistake]:
    for path, node, _ in _members(project, ("enum_declaration",), "enum_assignment"):
        yield _member_renamed(project, path, node)


def made_private(project: Project) -> Iterator[Mistake]:
    kinds = ("method_definition", "public_field_definition")
    for path, node, _ in _members(project, _CLASSES, *kinds):
        if not any(child.type == "accessibility_modifier" for child in node.children):
            texts = {each.start_byte: "private " for each in _namesakes(node)}
            yield _inserted(project, path, _name(node), texts)


def parameter_added(project: Project) -> Iterator[Mistake]:
    for path, name, node in _functions(project):
        listed = node.child_by_field_name("parameters")
        if listed and not re.search(r"\?:|=[^>]|\.\.\.", _text(listed)):
            text = _text(listed)[:-1].rstrip().rstrip(",")
            text += ", extra: symbol)" if listed.named_children else "extra: symbol)"
            yield _spliced(project, path, name, listed.start_byte, listed.end_byte, text)


def made_async(project: Project) -> Iterator[Mistake]:
    for path, name, node in _functions(project):
        words = [child.type for child in node.children]
        returns = node.child_by_field_name("return_type")
        if "async" in words or name == "constructor" or re.search(r"Promise| is ", _text(returns)):
            continue
        start = node.child_by_field_name("name") if node.type == "method_definition" else node
        end = returns or node.child_by_field_name("parameters") or node.children[0]
        head = project.text(path).encode()[start.start_byte : end.end_byte].decode()
        if returns:
            head = f"{head.removesuffix(_text(returns))}: Promise<{_text(returns)[1:]}>"
        yield _spliced(project, path, name, start.start_byte, end.end_byte, f"async {head}")


def required_member_added(project: Project) -> Iterator[Mistake]:
    """To a type that a class implements or extends."""
    clauses = _nodes(project, "implements_clause", "extends_clause")
    bases = {word for _, node in clauses for word in re.findall(r"[\w$]+", _text(node))}
    for path, node in _nodes(project, "interface_declaration", "abstract_class_declaration"):
        if _name(node) in bases:
            at = node.child_by_field_name("body").start_byte + 1
            word = "abstract" if node.type == "abstract_class_declaration" else ""
            yield _spliced(project, path, _name(node), at, at, f" {word} flushAll(): void;")


def required_field_added(project: Project) -> Iterator[Mistake]:
    for path, node in _nodes(project, "interface_body", "object_type"):
        is_mapped = any(each.type == "mapped_type_clause" for each in _inside(node))
        if node.parent.type in _TYPES and not is_mapped:
            at = node.start_byte + 1
            yield _spliced(project, path, _name(node.parent), at, at, " tenantId: string;")


def _own_imports(project: Project) -> Iterator[tuple[str, Node, Node]]:
    for path, node in _written_by_hand(project, "import_statement"):
        source = node.child_by_field_name("source")
        if _text(source)[1:].startswith((".", "@/")) and " from " in _text(node):
            yield path, node, source


def absent_name_imported(project: Project) -> Iterator[Mistake]:
    for path, node, source in _own_imports(project):
        line = f"import {{ loadEverything }} from {_text(source)};\n"
        yield _spliced(project, path, _text(source), node.start_byte, node.start_byte, line)


def absent_module_imported(project: Project) -> Iterator[Mistake]:
    for path, node, source in _own_imports(project):
        folder = _text(source)[1:-1].rpartition("/")[0] or "."
        line = f'import {{ loadEverything }} from "{folder}/loaders.js";\n'
        yield _spliced(project, path, folder, node.start_byte, node.start_byte, line)


def import_dropped(project: Project) -> Iterator[Mistake]:
    for path, node, source in _own_imports(project):
        yield _spliced(project, path, _text(source), node.start_byte, node.end_byte, "")


def _own_calls(project: Project) -> Iterator[tuple[str, Node, Node]]:
    """The calls of a name that the project defines, each with the node of that name."""
    names = {name for _, name, _ in _functions(project)} - {"toString", "valueOf"}
    for path, node in _written_by_hand(project, "call_expression"):
        function = node.child_by_field_name("function")
        name = function.child_by_field_name("property") or function
        if _text(name) in names and node.child_by_field_name("arguments").type == "arguments":
            yield path, node, name


def name_misspelt(project: Project) -> Iterator[Mistake]:
    for path, _, name in _own_calls(project):
        # A short name, such as `get`, is far more often a method of the language's library.
        if re.search("[a-z][A-Z]", _text(name)):
            yield _spliced(project, path, _text(name), name.end_byte, name.end_byte, "Now")


def arguments_dropped(project: Project) -> Iterator[Mistake]:
    for path, call, name in _own_calls(project):
        listed = call.child_by_field_name("arguments")
        if listed.named_children and re.search("[a-z][A-Z]", _text(name)):
            yield _spliced(project, path, _text(name), listed.start_byte, listed.end_byte, "()")


KINDS = {
    "Export renamed": export_renamed,
    "File removed": file_removed,
    "Method renamed": method_renamed,
    "Field of a type renamed": field_renamed,
    "Enum member renamed": enum_member_renamed,
    "Member made private": made_private,
    "Required parameter added": parameter_added,
    "Made async": made_async,
    "Interface or abstract method added": required_member_added,
    "Required field added": required_field_added,
    "New import of an absent name": absent_name_imported,
    "New import of an absent module": absent_module_imported,
    "Import dropped": import_dropped,
    "New call, misspelt": name_misspelt,
    "New call, arguments missing": arguments_dropped,
}
