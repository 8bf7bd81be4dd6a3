"""Code that runs though nothing names it: by a decorator, a base class or a convention."""

import builtins
import io
import re

from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import family_of
from freshgraph.languages.target import Symbol
from freshgraph.outline import Definition

_INERT_DECORATORS = frozenset(
    """abstractmethod asynccontextmanager cache cached_property classmethod contextmanager dataclass
    define deleter deprecated final fixture frozen getter lru_cache no_type_check overload override
    property runtime_checkable setter singledispatch singledispatchmethod staticmethod
    total_ordering unique wraps""".split()  # noqa: SIM905
)
_STORING = frozenset(("add", "append", "connect", "insert", "register", "setdefault", "update"))
# What the standard library calls on any object that it is handed.
_PROTOCOLS = frozenset(dir(io.TextIOWrapper) + dir(io.BufferedRandom) + dir(dict)) | {
    *("send", "throw", "filter", "format", "exec_module", "create_module", "find_spec"),
    *("utcoffset", "dst", "tzname", "acquire", "release", "put", "default"),
}
_QUIET_BASES = frozenset(("NamedTuple", "TypedDict", "Enum", "IntEnum", "StrEnum", "Flag"))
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


def is_automatic_fixture(definition: Definition) -> bool:
    return "autouse" in _fixture_decorator(definition)


def is_shared_fixture(definition: Definition) -> bool:
    """Whether one run of it serves several test files."""
    return _SHARED_SCOPE.search(_fixture_decorator(definition)) is not None


def is_memoised(definition: Definition) -> bool:
    return any(name.endswith(("cache", "cached", "memoize")) for name in definition.decorator_names)


def _fixture_decorator(definition: Definition) -> str:
    found = (text for text in definition.decorators if text.partition("(")[0].endswith("fixture"))
    return next(found, "")


def runs_on_import(program: CodeIndex, symbol: Symbol) -> bool:
    """Whether loading its file is enough to put a top-level definition to work."""
    path, definition = symbol
    family = family_of(path)
    if family == "go":
        return definition.short in ("init", "TestMain")
    if family != "python":
        return family == "javascript" and bool(definition.decorators)
    if definition.short.startswith("pytest_"):
        return True
    if is_automatic_fixture(definition):
        return True
    # What the file goes on to hand over itself was only built by its decorators.
    handed = any(
        use.kind == "read" for use in program.outline(path).module.uses_of(definition.name)
    )
    return not handed and _registers(program, symbol)


def collectors(program: CodeIndex, symbol: Symbol) -> list[Symbol]:
    """The ancestors of a Python class that may keep a list of their subclasses."""
    is_class = symbol.definition.kind == "class" and symbol.path.endswith(".py")
    ancestors = program.ancestors(symbol)[0] if is_class else []
    return [ancestor for ancestor in ancestors if _collects_heirs(program, ancestor)]


def _collects_heirs(program: CodeIndex, symbol: Symbol) -> bool:
    if program.mentions.using("__subclasses__"):
        return True
    return program.member(symbol, "__init_subclass__").found or symbol.definition.has("metaclass")


def comes_with_class(program: CodeIndex, owner: Symbol, member: Definition) -> bool:
    """Whether a member can run as soon as its class is in use, with no use of its name."""
    family = family_of(owner.path)
    if family == "rust":
        return member.kind != "method" or bool(member.bases)
    if family != "python":  # interfaces, reflection and computed names reach whatever is visible
        special = member.kind != "method" or member.decorators or member.has("constructor")
        return member.exported or bool(special) or member.short == "constructor"
    name = member.short
    if name in _PROTOCOLS or (name.startswith("__") and name.endswith("__")):
        return True
    if member.kind != "method" and (owner.definition.decorators or is_open(program, owner)):
        return True
    return is_automatic_fixture(member) or _registers(program, Symbol(owner.path, member))


def is_open(program: CodeIndex, owner: Symbol) -> bool:
    """Whether a Python class has a base or metaclass that may call any of its members."""
    for each in (owner, *program.ancestors(owner)[0]):
        if each.definition.has("metaclass"):
            return True
        for base in each.definition.bases:
            name = base.rpartition(".")[2]
            quiet = name in _QUIET_BASES or name in ("Generic", "ABC", "Protocol")
            known = quiet or hasattr(builtins, base)
            if not known and not program.lookup(each.path, each.definition, base).found:
                return True
    return False


def _registers(program: CodeIndex, symbol: Symbol) -> bool:
    path, definition = symbol
    for name in definition.decorator_names:
        if name.rpartition(".")[2] not in _INERT_DECORATORS and not _VIRTUAL_BASE.search(name):
            found = program.lookup(path, definition, name).symbols
            if not found or not all(_only_wraps(program, each) for each in found):
                return True
    return False


def _only_wraps(program: CodeIndex, decorator: Symbol) -> bool:
    """Whether a decorator of ours has nowhere to keep what it is given."""
    path, definition = decorator
    if definition.kind != "function" or _STORING.intersection(definition.attributes):
        return False
    for use in definition.uses:
        found = program.resolve(path, definition, use).symbols if use.kind != "type" else ()
        for _, used in found:
            typing = used.result.endswith(("TypeVar()", "ParamSpec()"))
            if used.kind == "variable" and not typing:
                return False
    return True
