"""Code that runs though nothing names it: by a decorator, a base class or a convention."""

import builtins
import io
import re

from freshgraph.languages.nodes import Node, node_of
from freshgraph.languages.program import Program
from freshgraph.languages.target import Symbol
from freshgraph.outline import Definition, Use
from freshgraph.text import word_set

_INERT_DECORATORS = word_set("""
    abstractmethod asynccontextmanager cache cached_property classmethod contextmanager dataclass
    define deleter deprecated final fixture frozen getter lru_cache no_type_check overload override
    property runtime_checkable setter singledispatch singledispatchmethod staticmethod
    total_ordering unique wraps
""")
_STORING = word_set("add append connect insert register setdefault update")
# What the standard library calls on any object that it is handed.
_PROTOCOLS = frozenset(dir(io.TextIOWrapper) + dir(io.BufferedRandom) + dir(dict)) | {
    *("send", "throw", "filter", "format", "exec_module", "create_module", "find_spec"),
    *("utcoffset", "dst", "tzname", "acquire", "release", "put", "default"),
}
_QUIET_BASES = word_set("ABC Enum Flag Generic IntEnum NamedTuple Protocol StrEnum TypedDict")
# `register` of an abstract base class only changes what `isinstance` says, and calls nothing.
_VIRTUAL_BASE = re.compile(r"\b(?:abc\.\w+|(?:Mutable)?(?:Mapping|Sequence|Set))\.register$")
_FIXTURE_NAME = re.compile(r"""\bname ?= ?["'](\w+)""")
_SHARED_SCOPE = re.compile(r"""\bscope ?= ?(?!["'](?:function|class|module))""")


def is_registered(definition: Definition) -> bool:
    """Whether a decorator may hand it to code that calls it later."""
    names = definition.decorator_names
    return any(name.rpartition(".")[2] not in _INERT_DECORATORS for name in names)


def fixture_of(definition: Definition) -> str | None:
    """The name under which pytest offers a function as a fixture."""
    text = _fixture_decorator(definition)
    named = _FIXTURE_NAME.search(text)
    return (named[1] if named else definition.short) if text else None


def _is_automatic_fixture(definition: Definition) -> bool:
    return "autouse" in _fixture_decorator(definition)


def is_shared_fixture(definition: Definition) -> bool:
    """Whether one run of it serves several test files."""
    return _SHARED_SCOPE.search(_fixture_decorator(definition)) is not None


def _fixture_decorator(definition: Definition) -> str:
    texts = (text for text in definition.decorators if text.partition("(")[0].endswith("fixture"))
    return next(texts, "")


def runs_on_import(program: Program, symbol: Symbol) -> bool:
    """Whether loading its file is enough to put a top-level definition to work."""
    path, definition = symbol
    if definition.short.startswith("pytest_") or _is_automatic_fixture(definition):
        return True
    # If the file goes on to pass it somewhere, its decorators only built it, as `@command` does
    # before `group.add_command(f)`.
    uses = program.outline(path).module.uses_of(definition.name)
    return not any(use.kind == "read" for use in uses) and _registers(program, symbol)


def annotations_are_read(program: Program, symbol: Symbol) -> bool:
    """Whether a framework may build values from its annotations, as for fields and handlers."""
    definition = symbol.definition
    if definition.kind == "attribute" and (owner := program.owner(symbol)):
        return is_open(program, owner) or bool(owner.definition.decorators)
    return definition.kind == "type" or runs_on_import(program, symbol)


def holders(program: Program, module: Symbol) -> dict[int, Node]:
    """The lines such as `table.add(f)` or `Class.hook = f`, each with `table` or `Class`."""
    lines: dict[int, Node] = {}
    for use in module.definition.uses:
        if use.kind in ("call", "write") and use.receiver and "(" not in use.receiver:
            for holder in program.lookup(*module, use.receiver.partition(".")[0]).symbols:
                if _only_stores(program, holder, use):
                    lines.setdefault(use.line, node_of(holder))
    return lines


def _only_stores(program: Program, holder: Symbol, use: Use) -> bool:
    if holder.definition.kind != "variable":
        return use.kind == "write" or holder.definition.kind == "function"
    # By convention, methods with these names keep their argument. Any other may call it at once.
    is_ours = program.lookup(*holder, holder.definition.result).instance
    return is_ours and use.name.startswith(("add", "append", "register"))


def collectors(program: Program, symbol: Symbol) -> list[Symbol]:
    """The ancestors of a class that may keep a list of their subclasses."""
    if symbol.definition.kind != "class":
        return []
    return [each for each in program.ancestors(symbol)[0] if _collects_heirs(program, each)]


def _collects_heirs(program: Program, symbol: Symbol) -> bool:
    if program.mentions.using("__subclasses__"):
        return True
    return program.member(symbol, "__init_subclass__").found or symbol.definition.has("metaclass")


def comes_with_class(program: Program, owner: Symbol, member: Definition) -> bool:
    """Whether a member can run as soon as its class is in use, with no use of its name."""
    name = member.short
    if name in _PROTOCOLS or (name.startswith("__") and name.endswith("__")):
        return True
    if member.kind != "method" and (owner.definition.decorators or is_open(program, owner)):
        return True
    return _is_automatic_fixture(member) or _registers(program, Symbol(owner.path, member))


def is_open(program: Program, owner: Symbol) -> bool:
    """Whether a class has a base or metaclass that may call any of its members."""
    for each in (owner, *program.ancestors(owner)[0]):
        if each.definition.has("metaclass"):
            return True
        for base in each.definition.bases:
            known = base.rpartition(".")[2] in _QUIET_BASES or hasattr(builtins, base)
            if not known and not program.lookup(each.path, each.definition, base).found:
                return True
    return False


def _registers(program: Program, symbol: Symbol) -> bool:
    path, definition = symbol
    for name in definition.decorator_names:
        if name.rpartition(".")[2] not in _INERT_DECORATORS and not _VIRTUAL_BASE.search(name):
            ours = program.lookup(path, definition, name).symbols
            if not ours or not all(_only_wraps(program, each) for each in ours):
                return True
    return False


def _only_wraps(program: Program, decorator: Symbol) -> bool:
    """Whether a decorator of ours has nowhere to keep what it is given."""
    path, definition = decorator
    if definition.kind != "function" or _STORING.intersection(definition.attributes):
        return False
    for use in definition.uses:
        if use.kind == "type":
            continue
        for _, used in program.resolve(path, definition, use).symbols:
            typing = used.result.endswith(("TypeVar()", "ParamSpec()"))
            if used.kind == "variable" and not typing:
                return False
    return True
