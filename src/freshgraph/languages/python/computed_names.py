"""The lines that compute a name, which may be that of a given definition or module."""

import re
from collections.abc import Iterator

from freshgraph.languages.program import Program
from freshgraph.languages.target import Reference, Symbol
from freshgraph.outline import MODULE
from freshgraph.outline.model import SELF
from freshgraph.paths import base_name, distance, folder_of, within

_IMPORTERS = ("import_module", "__import__", "import_string")
_COMPUTED = r"""\s*(?![\s"']*["'][\w.]+["']\s*[,)\]])(?:f?["'](?P<start>[\w.]*))?"""
_GETATTR = re.compile(rf"\bgetattr\(\s*(?P<holder>[\w.]+|type\(self\))\s*,{_COMPUTED}")
_GLOBALS = re.compile(rf"\bglobals\(\)(?:\[|\.get\(){_COMPUTED}")
_IMPORT = re.compile(rf"\b(?:{'|'.join(_IMPORTERS)})\({_COMPUTED}")
_LINES_OF_A_CALL = 3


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
    for user, line, match in _matches(program, paths, "getattr", _GETATTR):
        start = match["start"] or ""
        if not name.startswith(start):
            continue
        holder = SELF if match["holder"] in ("cls", "type(self)") else match["holder"]
        target = program.value(user, holder)
        if owner:
            is_holder = any(target.holds(each) for each in family)
        else:
            is_holder = target.module is not None and path in target.module.files
        if is_holder or (start and target.kind in ("unknown", "missing")):
            yield Reference(user, symbol, line, "uses", "guess")
    for user, line, match in _matches(program, set() if owner else {path}, "globals", _GLOBALS):
        if name.startswith(match["start"] or ""):
            yield Reference(user, symbol, line, "uses", "guess")


def _imports(program: Program, module: Symbol) -> Iterator[Reference]:
    """An import with the start of its dotted name or, if no statement imports it, any above it."""
    dotted = "." + module.path.replace("/", ".")
    package = base_name(folder_of(module.path))
    for function in _IMPORTERS:
        paths = {
            path
            for path in program.mentions.using(function)
            if within(module.path, folder_of(path)) or program.mentions.uses(path, package)
        }
        for user, line, match in _matches(program, paths, function, _IMPORT):
            if start := (match["start"] or "").lstrip("."):
                may_fit = f".{start}" in dotted
            else:
                is_below = within(module.path, folder_of(user.path))
                may_fit = is_below and not _is_imported(program, module.path)
            if may_fit:
                yield Reference(user, module, line, "imports", "guess")


def _is_imported(program: Program, path: str) -> bool:
    others = program.mentions.using(program.language(path).module_name(path))
    return any(
        path in program.import_files(other, imported)
        for other in sorted(others, key=lambda other: distance(other, path))
        if not program.looks_like_test(other)
        for imported in program.outline(other).imports
    )


def _matches(
    program: Program, paths: set[str], function: str, pattern: re.Pattern[str]
) -> Iterator[tuple[Symbol, int, re.Match[str]]]:
    """Each call of a function in these files that fits a pattern, with its caller and line."""
    callers = sorted(
        path
        for path in paths
        if program.mentions.uses(path, function) and not program.looks_like_test(path)
    )
    program.load(callers)
    for path, text in zip(callers, program.texts(callers), strict=True):
        lines = text.split("\n")
        for definition, use in program.names(path).uses_of(function):
            call = "\n".join(lines[use.line - 1 : use.line - 1 + _LINES_OF_A_CALL])
            for match in pattern.finditer(call):
                if match.start() < len(lines[use.line - 1]):
                    yield Symbol(path, definition), use.line, match
