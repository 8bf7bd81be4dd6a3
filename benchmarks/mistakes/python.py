"""Mistakes in Python, judged by ty and, where ty finds nothing, by the project's tests.

Options: `python`, an interpreter that has the project's dependencies, with `ty` beside it;
`tests`, "pytest" or "django"; `folder`, where the Python project lies.
"""

import ast
import os
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from mistakes.base import Mistake, Place, Project, Verdict, renamed

CHECKER = "ty"

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_DIAGNOSTIC = re.compile(r"^(\S+?):(\d+):\d+: (?:error|warning)(\[[\w-]+\].*)$", re.MULTILINE)
# A test that fails in another way shows changed behaviour, not code that does not fit together.
_MISFIT = re.compile(
    r"\b(?:Import|ModuleNotFound|Name|Attribute|Type|Field)Error\b|ImproperlyConfigured"
    r"|SystemCheckError|Template(?:NotFound|DoesNotExist)|fixture '\w+' not found"
)
_FRAME = re.compile(r"""[Ff]ile "?([^\s",]+)"?, line (\d+)|^([\w./-]+\.py):(\d+)""", re.MULTILINE)


class Judge:
    SLACK = 8

    def __init__(self, project: Project) -> None:
        self._project, self._python = project, Path(project.options["python"])
        self._folder = project.root / project.options.get("folder", "")
        known = self._diagnostics()
        self._messages = {(path, said) for path, _, said in known}
        self._places = {(path, line, said.partition("]")[0]) for path, line, said in known}

    def judge(self, mistake: Mistake) -> Verdict:
        diagnostics = [each for each in self._diagnostics() if self._is_new(*each)]
        errors = {(path, line) for path, line, _ in diagnostics}
        # ty names an incomplete class where it is called, and we where it is defined.
        for _, _, said in diagnostics:
            for name in re.findall(r"Cannot instantiate (?:abstract class )?`(\w+)`", said):
                for path in _trees(self._project):
                    text = mistake.files.get(path) or self._project.text(path)
                    lines = enumerate(text.split("\n"), 1)
                    errors.update((path, n) for n, x in lines if re.match(rf" *class {name}\b", x))
        if errors or not mistake.tests or "tests" not in self._project.options:
            return Verdict(errors)
        return Verdict(self._failures(mistake), by_checker=False)

    def _is_new(self, path: str, line: int, said: str) -> bool:
        rule = said.partition("]")[0]
        if (path, said) in self._messages or (path, line, rule) in self._places:
            return False
        if self._project.is_about_a_library(said):
            return False
        # An override that differs from its base, or a needless comment, fails nothing.
        return "override" not in rule and "ignore" not in rule

    def _diagnostics(self) -> list[tuple[str, int, str]]:
        ty = self._python.with_name("ty")
        output = self._run(ty, "check", "--python", self._python, "--output-format", "concise", ".")
        return [(self._path(p), int(line), said) for p, line, said in _DIAGNOSTIC.findall(output)]

    def _failures(self, mistake: Mistake) -> set[Place]:
        """The lines in the tracebacks of the tests that fail."""
        tests = [
            os.path.relpath(self._project.root / path, self._folder) for path in mistake.tests[:3]
        ]
        if self._project.options["tests"] == "django":
            labels = [path.removesuffix(".py").replace("/", ".") for path in tests]
            output = self._run(self._python, "manage.py", "test", "--failfast", *labels)
        else:
            options = ("-q", "--maxfail=3", "--tb=native", "-p", "no:cacheprovider")
            output = self._run(self._python, "-m", "pytest", *options, *tests)
        if not _MISFIT.search(output):
            return set()
        frames = ((a or c, b or d) for a, b, c, d in _FRAME.findall(output))
        places = {(self._path(path), int(line)) for path, line in frames}
        if f"fixture '{mistake.label}' not found" in output:
            # pytest names the test's first line, and the parameter may stand below it.
            places |= {(path, line + 1) for path, line in places}
        # A patch or a template that fails in a library's frame is at the line that names it.
        for path in self._project.paths:
            if path.endswith((".py", ".html")) and path not in mistake.files:
                for number, line in enumerate(self._project.text(path).split("\n"), 1):
                    texts = re.findall(r"""["']([\w./]{6,})["']""", line)
                    if any(
                        text.endswith(mistake.label) and mistake.label in output for text in texts
                    ):
                        places.add((path, number))
        return {place for place in places if not place[0].startswith("..")}

    def _path(self, written: str) -> str:
        return os.path.relpath(self._folder / written, self._project.root)

    def _run(self, *command: str | Path) -> str:
        env = {
            **os.environ,
            "PYTHONPATH": str(self._folder / "src"),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        done = subprocess.run(command, cwd=self._folder, env=env, capture_output=True, text=True)
        return done.stdout + done.stderr


# The project's code


@cache
def _trees(project: Project) -> dict[str, ast.Module]:
    skipped = re.compile(r"(?:^|/)(?:docs|examples|migrations|alembic|scripts)/")
    paths = (p for p in project.paths if p.endswith(".py") and not skipped.search(p))
    inside = project.options.get("folder", "")
    trees = {}
    for path in paths:
        with suppress(SyntaxError):  # it is written for a newer Python than this one
            if path.startswith(inside):
                trees[path] = ast.parse(project.text(path))
    return trees


def _is_test(path: str) -> bool:
    return "test" in path


def _nodes(project: Project, *kinds: type) -> Iterator[tuple[str, ast.AST]]:
    for path, tree in _trees(project).items():
        if not _is_test(path):
            yield from ((path, node) for node in ast.walk(tree) if isinstance(node, kinds))


@cache
def _uses(project: Project) -> dict[str, Counter[str]]:
    """For each name, how often each file reads it or passes it as a keyword."""
    uses: dict[str, Counter[str]] = {}
    for path, tree in _trees(project).items():
        for node in ast.walk(tree):
            name = getattr(node, "attr", None) or getattr(node, "id", None)
            if isinstance(node, ast.keyword):
                name = node.arg
            if name:
                uses.setdefault(name, Counter())[path] += 1
    return uses


def _used_elsewhere(project: Project, name: str, path: str) -> bool:
    return not name.startswith("__") and bool(_uses(project).get(name, Counter()).keys() - {path})


@cache
def _tests_with(project: Project, text: str) -> list[str]:
    tests = (path for path in _trees(project) if Path(path).name.startswith("test_"))
    return [path for path in tests if text in project.text(path)]


@cache
def _function_texts(project: Project) -> list[tuple[str, str, str]]:
    functions = _nodes(project, ast.FunctionDef)
    return [(path, node.name, ast.unparse(node)) for path, node in functions]


def _tests_near(project: Project, text: str) -> list[str]:
    """For each function that holds a text, the nearest test file that is named after it."""
    tests = []
    for path, name, source in _function_texts(project):
        if text in source:
            named = [each for each in _tests_with(project, "") if each.endswith(f"/test_{name}.py")]
            nearest = sorted((len(os.path.commonpath([each, path])), each) for each in named)
            tests += [each for _, each in nearest[-1:]]
    return tests


def _spliced(project: Project, path: str, line: int, column: int, new: str, drop: int = 0) -> str:
    lines = project.text(path).split("\n")
    raw = lines[line - 1].encode()
    lines[line - 1] = (raw[:column] + new.encode() + raw[column + drop :]).decode()
    return "\n".join(lines)


def _functions(project: Project) -> Iterator[tuple[str, _Function]]:
    for path, node in _nodes(project, ast.FunctionDef, ast.AsyncFunctionDef):
        is_property = re.search("property|setter", "".join(map(ast.unparse, node.decorator_list)))
        is_reachable = node.col_offset <= 4  # one that is nested deeper is a local function
        if _used_elsewhere(project, node.name, path) and is_reachable and not is_property:
            yield path, node


# Definitions that change, and leave their users behind


def _rename(
    project: Project, path: str, name: str, first: int = 1, last: int | None = None
) -> Mistake:
    text = renamed(project.text(path), name, f"{name}_v2", first, last)
    return Mistake(name, {path: text}, _tests_with(project, name))


def function_renamed(project: Project) -> Iterator[Mistake]:
    return (
        _rename(project, path, each.name)
        for path, each in _functions(project)
        if not each.col_offset
    )


def _members(project: Project) -> Iterator[tuple[str, ast.ClassDef, ast.stmt]]:
    for path, owner in _nodes(project, ast.ClassDef):
        yield from ((path, owner, member) for member in owner.body)


def method_renamed(project: Project) -> Iterator[Mistake]:
    for path, owner, member in _members(project):
        if isinstance(member, _Function) and _used_elsewhere(project, member.name, path):
            if f"super().{member.name}" in ast.unparse(owner):
                continue  # the rename would name a member of a library
            yield _rename(project, path, member.name, owner.lineno, owner.end_lineno)


def field_renamed(project: Project) -> Iterator[Mistake]:
    for path, _, member in _members(project):
        target = getattr(member, "target", None) or getattr(member, "targets", [None])[0]
        if isinstance(target, ast.Name) and _used_elsewhere(project, target.id, path):
            yield _rename(project, path, target.id, member.lineno, member.lineno)


def attribute_renamed(project: Project) -> Iterator[Mistake]:
    for path, owner, member in _members(project):
        if isinstance(member, _Function) and member.name == "__init__":
            own = (each for each in member.body if not isinstance(each, _Function))
            nodes = (node for statement in own for node in ast.walk(statement))
            targets = (node for node in nodes if isinstance(node, ast.Attribute))
            for name in sorted({each.attr for each in targets if isinstance(each.ctx, ast.Store)}):
                if _used_elsewhere(project, name, path):
                    lines = project.text(path).split("\n")
                    span = slice(owner.lineno - 1, owner.end_lineno)
                    lines[span] = [
                        re.sub(rf"\bself\.{name}\b", f"self.{name}_v2", x) for x in lines[span]
                    ]
                    yield Mistake(name, {path: "\n".join(lines)})


def parameter_added(project: Project) -> Iterator[Mistake]:
    for path, function in _functions(project):
        required = function.args.args[: len(function.args.args) - len(function.args.defaults)]
        if required:
            last = required[-1]
            text = _spliced(project, path, last.end_lineno, last.end_col_offset, ", extra_v2")
            yield Mistake(function.name, {path: text})


def keyword_renamed(project: Project) -> Iterator[Mistake]:
    calls = (node for tree in _trees(project).values() for node in ast.walk(tree))
    passed = {
        (ast.unparse(call.func).rpartition(".")[2], keyword.arg)
        for call in calls
        if isinstance(call, ast.Call)
        for keyword in call.keywords
    }
    for path, function in _nodes(project, ast.FunctionDef, ast.AsyncFunctionDef):
        if "overload" in "".join(map(ast.unparse, function.decorator_list)):
            continue  # only the implementation runs
        for each in (*function.args.args, *function.args.kwonlyargs):
            if (function.name, each.arg) in passed:
                lines = project.text(path).split("\n")
                span = slice(function.lineno - 1, function.end_lineno)
                word = re.compile(rf"(?<![\w.\"']){each.arg}\b(?!=[^=])")
                lines[span] = [word.sub(f"{each.arg}_v2", line) for line in lines[span]]
                if not re.search(rf"\b{each.arg}_v2\b", lines[each.lineno - 1]):
                    lines[each.lineno - 1] = renamed(
                        lines[each.lineno - 1], each.arg, f"{each.arg}_v2"
                    )
                yield Mistake(f"{function.name}({each.arg})", {path: "\n".join(lines)})


def made_async(project: Project) -> Iterator[Mistake]:
    for path, function in _functions(project):
        # A generator would become a syntax error, and overloads would hide the change.
        is_plain = not re.search(r"\byield\b", ast.unparse(function))
        is_plain = is_plain and f"overload\ndef {function.name}(" not in project.text(path)
        if isinstance(function, ast.FunctionDef) and not function.decorator_list and is_plain:
            text = _spliced(project, path, function.lineno, function.col_offset, "async ")
            yield Mistake(function.name, {path: text})


def abstract_method_added(project: Project) -> Iterator[Mistake]:
    """The class becomes an abstract one, if it was not."""
    classes = list(_nodes(project, ast.ClassDef))
    bases = {ast.unparse(base).rpartition(".")[2] for _, each in classes for base in each.bases}
    for path, owner in classes:
        if owner.name in bases and not owner.col_offset and not owner.decorator_list:
            lines = project.text(path).split("\n")
            header = lines[owner.lineno - 1]
            if not owner.bases:
                lines[owner.lineno - 1] = header.replace(":", "(abc.ABC):", 1)
            elif "ABC" not in header:
                continue
            lines.insert(owner.end_lineno, "    @abc.abstractmethod\n    def extra_v2(self): ...")
            imports = (
                each
                for each in _trees(project)[path].body
                if isinstance(each, ast.Import | ast.ImportFrom)
            )
            before = [each for each in imports if each.lineno < owner.lineno]
            if before:
                lines[before[-1].end_lineno - 1] += "; import abc"
                yield Mistake(owner.name, {path: "\n".join(lines)})


# New code that names what is not there


@cache
def _packages(project: Project) -> set[str]:
    return {Path(path).parent.name for path in _trees(project) if path.endswith("__init__.py")}


def _own_imports(project: Project) -> Iterator[tuple[str, ast.ImportFrom]]:
    for path, node in _nodes(project, ast.ImportFrom):
        if node.module and (node.level or node.module.partition(".")[0] in _packages(project)):
            yield path, node


def absent_name_imported(project: Project) -> Iterator[Mistake]:
    for path, node in _own_imports(project):
        first = node.names[0]
        text = _spliced(project, path, first.lineno, first.col_offset, "absent_v2, ")
        yield Mistake(f"{path}:{node.lineno}", {path: text})


def absent_module_imported(project: Project) -> Iterator[Mistake]:
    for path, node in _own_imports(project):
        lines = project.text(path).split("\n")
        lines[node.lineno - 1] = lines[node.lineno - 1].replace(" import", "s2 import", 1)
        yield Mistake(f"{path}:{node.lineno}", {path: "\n".join(lines)})


def _own_calls(project: Project) -> Iterator[tuple[str, ast.Call]]:
    """The calls of a function, a method or a constructor that the project defines."""
    functions = _nodes(project, ast.FunctionDef, ast.AsyncFunctionDef)
    methods = {m.name for _, _, m in _members(project) if isinstance(m, _Function)}
    classes = {node.name: node for _, node in _nodes(project, ast.ClassDef)}
    plain = {node.name for _, node in functions if not node.col_offset}
    plain.update(name for name in classes if _has_own_constructor(name, classes))
    foreign = {name for kind in (dict, list, set, str, bytes) for name in dir(kind)}
    for path, call in _nodes(project, ast.Call):
        receiver, _, name = ast.unparse(call.func).rpartition(".")
        is_imported = not receiver or re.search(
            rf"import .*\b{re.escape(receiver)}\b", project.text(path)
        )
        is_module = re.search(rf"(?m)^import {re.escape(receiver)}$", project.text(path))
        if is_module and receiver.partition(".")[0] not in _packages(project):
            continue  # a library's function that shares its name with one of the project's
        if name in (plain if is_imported else methods) - foreign and receiver != "super()":
            yield path, call


def _has_own_constructor(name: str, classes: dict[str, ast.ClassDef]) -> bool:
    """That of a model or a form counts too, since it takes the fields that the project lists."""
    if name not in classes:
        return name in ("BaseModel", "Form", "Model", "ModelForm", "NamedTuple", "SQLModel")
    bases = {ast.unparse(base).rpartition(".")[2] for base in classes[name].bases} - {name}
    if not bases or any(getattr(each, "name", "") == "__init__" for each in classes[name].body):
        return True
    return any(_has_own_constructor(base, classes) for base in bases)


def name_misspelt(project: Project) -> Iterator[Mistake]:
    for path, call in _own_calls(project):
        text = _spliced(project, path, call.func.end_lineno, call.func.end_col_offset, "_v2")
        yield Mistake(f"{path}:{call.lineno}", {path: text})


def unknown_keyword(project: Project) -> Iterator[Mistake]:
    for path, call in _own_calls(project):
        if given := [*call.args, *call.keywords]:
            last = max(given, key=lambda node: (node.end_lineno, node.end_col_offset))
            if not isinstance(last, ast.GeneratorExp):
                text = _spliced(project, path, last.end_lineno, last.end_col_offset, ", extra_v2=1")
                yield Mistake(f"{path}:{call.lineno}", {path: text})


# Names in strings


def patched_name_renamed(project: Project) -> Iterator[Mistake]:
    """A module's name is renamed in all of its code, but not in the strings that patch it."""
    texts = (project.text(path) for path in _trees(project) if _is_test(path))
    patched = {
        name
        for text in texts
        for name in re.findall(r"""(?:patch|setattr)\(\s*["']([\w.]+)["']""", text)
    }
    for dotted in sorted(patched):
        module, _, name = dotted.rpartition(".")
        for path in _trees(project):
            if f"/{path}".endswith(f"/{module.replace('.', '/')}.py"):
                text = re.sub(rf"(?<![\w.]){name}\b", f"{name}_v2", project.text(path))
                text = re.sub(
                    rf"(?m)^((?:from .*)?import .*|    )\b{name}_v2\b(?=,|$)",
                    rf"\1{name} as {name}_v2",
                    text,
                )
                yield Mistake(name, {path: text}, _tests_with(project, dotted))


def fixture_renamed(project: Project) -> Iterator[Mistake]:
    for path, tree in _trees(project).items():
        for each in tree.body:
            if isinstance(each, _Function) and "fixture" in "".join(
                map(ast.unparse, each.decorator_list)
            ):
                text = renamed(
                    project.text(path), each.name, f"{each.name}_v2", each.lineno, each.lineno
                )
                yield Mistake(each.name, {path: text}, _tests_with(project, f"{each.name}"))


def template_renamed(project: Project) -> Iterator[Mistake]:
    for path in project.paths:
        name = path.partition("templates/")[2]
        if name.endswith(".html") and (
            tests := _tests_near(project, name) or _tests_with(project, name)
        ):
            yield Mistake(name, {path: None, f"{path}.v2": project.text(path)}, tests)


def setting_renamed(project: Project) -> Iterator[Mistake]:
    for path, node in _nodes(project, ast.Assign):
        name = ast.unparse(node.targets[0])
        if path.endswith("settings.py") and (tests := _tests_near(project, f"settings.{name}")):
            yield _rename(project, path, name)._replace(tests=tests)


def dotted_setting_stale(project: Project) -> Iterator[Mistake]:
    settings = "".join(
        project.text(path) for path in _trees(project) if path.endswith("settings.py")
    )
    for path, node in _nodes(project, ast.ClassDef, ast.FunctionDef):
        if f"{path.removesuffix('.py').replace('/', '.')}.{node.name}" in settings:
            yield _rename(project, path, node.name)._replace(
                tests=_tests_with(project, "client.login")[:1]
            )


KINDS = {
    "Function renamed": function_renamed,
    "Method renamed": method_renamed,
    "Field renamed": field_renamed,
    "Attribute of __init__ renamed": attribute_renamed,
    "Required parameter added": parameter_added,
    "Keyword renamed": keyword_renamed,
    "Made async": made_async,
    "Abstract method added": abstract_method_added,
    "New import of an absent name": absent_name_imported,
    "New import of an absent module": absent_module_imported,
    "New call, misspelt": name_misspelt,
    "New call, unknown keyword": unknown_keyword,
    "Patched name renamed": patched_name_renamed,
    "Fixture renamed": fixture_renamed,
    "Template renamed": template_renamed,
    "Setting renamed": setting_renamed,
    "Dotted setting left stale": dotted_setting_stale,
}
