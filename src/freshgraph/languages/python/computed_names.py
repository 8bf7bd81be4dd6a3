"""The lines that compute a name, which may be that of a given definition or module."""

import re
from collections.abc import Iterator
from functools import cache, partial

from freshgraph.languages.program import Program
from freshgraph.languages.target import Reference, Symbol
from freshgraph.outline import MODULE
from freshgraph.outline.calls import Call
from freshgraph.outline.name_index import words_of
from freshgraph.paths import base_name, distance, folder_of, within

_IMPORTERS = ("import_module", "__import__", "import_string")
_COMPUTED = r"""\s*(?![\s"']*["'][\w.]+["']\s*[,)\]])(?:f?["'](?P<start>[\w.]*))?"""
_GETATTR = re.compile(rf"\bgetattr\((?:[^,()]|\([^()]*\))+,{_COMPUTED}")
_GLOBALS = re.compile(rf"\bglobals\(\)(?:\[|\.get\(){_COMPUTED}")
_IMPORT = re.compile(rf"\b(?:{'|'.join(_IMPORTERS)})\({_COMPUTED}")
_LINES_OF_A_CALL = 3

_Site = tuple[Symbol, Call]


def computed_uses(program: Program, symbol: Symbol) -> Iterator[Reference]:
    if symbol.definition.name == MODULE:
        return _imports(program, symbol)
    return _look_ups(program, symbol)


def _look_ups(program: Program, symbol: Symbol) -> Iterator[Reference]:
    """`getattr` on its class or module, or on any value with the start of its name."""
    path, definition = symbol
    name, owner = definition.short, program.owner(symbol) if definition.parent else None
    family = [owner, *program.ancestors(owner)[0]] if owner else []
    starts = [name[: match.end()] for match in re.finditer(r"(?<=[^_])_", name)]
    words = [*starts, owner.definition.short if owner else program.language(path).module_name(path)]
    paths = {path, *(each.path for each in family)}
    paths.update(other for word in words for other in program.mentions.using(word))

    def is_holder(user: Symbol, call: Call) -> bool:
        target = program.value(user, call.arguments[0].chain)
        if owner:
            return any(target.holds(each) for each in family)
        return target.module is not None and path in target.module.files

    def has_start(user: Symbol) -> bool:
        return any(start in user.definition.strings for start in starts)

    sites = [
        (user, call)
        for user, call in _calls(program, paths, "getattr")
        if _is_computed(call, 1) and (has_start(user) or is_holder(user, call))
    ]
    for user, call, start in _fixed_starts(program, sites, _GETATTR):
        is_unknown = not program.value(user, call.arguments[0].chain).found
        if name.startswith(start) and (is_holder(user, call) or (start and is_unknown)):
            yield Reference(user, symbol, call.line, "uses", "guess")
    sites = _calls(program, set() if owner else {path}, "globals")
    for user, call, start in _fixed_starts(program, sites, _GLOBALS):
        if name.startswith(start):
            yield Reference(user, symbol, call.line, "uses", "guess")


def _imports(program: Program, module: Symbol) -> Iterator[Reference]:
    """An import with the start of its dotted name or, if no statement imports it, any above it."""
    path, package = module.path, base_name(folder_of(module.path))
    is_imported = cache(partial(_is_imported, program, path))

    def is_only_way(loader: str) -> bool:
        return within(path, folder_of(loader)) and not is_imported()

    sites = []
    for function in _IMPORTERS:
        loaders = program.mentions.using(function)
        near = {p for p in loaders if program.mentions.uses(p, package) or is_only_way(p)}
        for user, call in _calls(program, near, function):
            names_package = package in words_of(" ".join(user.definition.strings))
            if _is_computed(call, 0) and (names_package or is_only_way(user.path)):
                sites.append((user, call))
    for user, call, start in _fixed_starts(program, sites, _IMPORT):
        if start.strip("."):
            may_fit = f".{start.lstrip('.')}" in f".{path.replace('/', '.')}"
        else:
            may_fit = is_only_way(user.path)
        if may_fit:
            yield Reference(user, module, call.line, "imports", "guess")


def _is_imported(program: Program, path: str) -> bool:
    others = program.mentions.using(program.language(path).module_name(path))
    return any(
        path in program.import_files(other, imported)
        for other in sorted(others, key=lambda other: distance(other, path))
        if not program.looks_like_test(other)
        for imported in program.outline(other).imports
    )


def _calls(program: Program, paths: set[str], function: str) -> list[_Site]:
    """The calls of a function in these files, tests aside."""
    using = (path for path in paths if program.mentions.uses(path, function))
    callers = sorted(path for path in using if not program.looks_like_test(path))
    program.load(callers)
    users = (Symbol(p, each) for p in callers for each, _ in program.names(p).uses_of(function))
    return [
        (user, call)
        for user in dict.fromkeys(users)
        for call in user.definition.calls
        if call.name == function
    ]


def _is_computed(call: Call, position: int) -> bool:
    argument = call.argument(position)
    return argument is not None and argument.text is None


def _fixed_starts(
    program: Program, sites: list[_Site], pattern: re.Pattern[str]
) -> Iterator[tuple[Symbol, Call, str]]:
    """Each call with the text that its computed name starts with, which no outline holds."""
    program.texts({user.path for user, _ in sites})  # one read for them all
    for user, call in sites:
        lines = program.text(user.path).split("\n")[call.line - 1 :][:_LINES_OF_A_CALL]
        if match := pattern.search("\n".join(lines)):
            yield user, call, match["start"] or ""
