"""Code that starts other processes, and what those may run."""

import re
from collections.abc import Iterator

from freshgraph.languages import nodes
from freshgraph.languages.nodes import Node
from freshgraph.languages.program import Program
from freshgraph.languages.python.dynamic_imports import DynamicImports
from freshgraph.languages.target import Symbol
from freshgraph.outline.name_index import words_of

_SPAWNING = re.compile(
    r"subprocess\.(?:run|call|check_\w+|Popen|get\w+)|pexpect\..*|os\.(?:system|popen|exec\w+)"
    r"|.*\.(?:create_subprocess_\w+|runpytest\w*)"
)
_FORKING = frozenset(("multiprocessing", "ProcessPoolExecutor", "fork"))
_STRING = re.compile(r"""("{3}|'{3})(.*?)\1|(?:(["'])(?:\\.|(?!\3)[^\\\n])*\3\s*)+""", re.DOTALL)


def started_by(program: Program, symbol: Symbol) -> Iterator[Node]:
    if not _FORKING.isdisjoint([*symbol.definition.names, *symbol.definition.attributes]):
        yield nodes.FORKS
    if _starts_program(program, symbol):
        yield nodes.SPAWNS


def programs(program: Program, dynamic: DynamicImports) -> Iterator[Node]:
    """A new Python can import any module, run it as a script, or run code from a test's string."""
    yield from dynamic.declared_programs()
    for path in dynamic.modules:
        code = (Symbol(path, each) for each in program.outline(path).code())
        if not program.looks_like_test(path):
            if not dynamic.is_apart(path):
                yield path, nodes.SCRIPT
        elif any(_starts_program(program, each) for each in code):
            texts = (match[0] for match in _STRING.finditer(program.text(path)))
            inline = (text.replace("\\n", " ") for text in texts if "import " in text)
            for word in {word for text in inline for word in words_of(text)}:
                yield from (nodes.name_event(word), nodes.member_event(word))


def _starts_program(program: Program, symbol: Symbol) -> bool:
    """A test may start any program; other code is taken to start ours only as Python."""
    path, definition = symbol
    if not program.looks_like_test(path):
        return any(use.receiver == "sys" for use in definition.uses_of("executable"))
    names = program.names(path)
    for use in definition.uses:
        if use.kind == "call":
            root = use.receiver or use.name
            imports = [*names.imports(root), *names.imports(root, definition.name)]
            module = imports[0].module if imports else use.receiver
            if _SPAWNING.fullmatch(f"{module}.{use.name}"):
                return True
    return False
