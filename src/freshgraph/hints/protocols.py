"""Which files implement an interface, a protocol or a base class that another file defines."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from freshgraph.hints.model import Protocol
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.target import Symbol
from freshgraph.outline import Definition

_FEWEST_FILES = 2  # with one, it is no pattern to follow
_FEWEST_MEMBERS = 2  # one name in common is too often chance


def protocols(implemented: Iterable[Protocol], paths: Collection[str]) -> list[Protocol]:
    """Those that are defined and implemented among these files, the most implemented first."""
    bases: dict[str, Protocol] = {}
    files: dict[str, set[str]] = {}
    for base in implemented:
        if base.path in paths:
            key = f"{base.path}::{base.name}"
            bases[key] = base
            files.setdefault(key, set()).update(path for path in base.files if path in paths)
    return [
        replace(base, files=sorted(files[key]))
        for key, base in sorted(bases.items(), key=lambda item: (-len(files[item[0]]), item[0]))
        if len(files[key]) >= _FEWEST_FILES
    ]


def implementations(index: CodeIndex, path: str) -> Iterator[Protocol]:
    """The protocols that a file defines or implements, once for each implementing file."""
    for base, implementer in _implementations(index, path):
        if base.path != implementer and (methods := _methods(index, base)):
            yield Protocol(base.definition.name, base.path, methods, [implementer])


def _implementations(index: CodeIndex, path: str) -> Iterator[tuple[Symbol, str]]:
    """A file's bases, each with that file, and its interfaces, with each file that fits them."""
    if index.outline(path).level != "full":
        return
    for definition in index.outline(path).code():
        symbol = Symbol(path, definition)
        if definition.kind in ("class", "impl") and definition.bases and not definition.test:
            for target in index.bases(symbol):
                yield from ((base, path) for base in target.symbols[:1])
        if definition.kind == "interface" or _is_protocol(definition):
            yield from ((symbol, other) for other in _fitting(index, symbol))


def _is_protocol(definition: Definition) -> bool:
    return any(base.rpartition(".")[2] == "Protocol" for base in definition.bases)


def _fitting(index: CodeIndex, interface: Symbol) -> Iterator[str]:
    """The files that have all of its methods without naming it, at top level or in one type."""
    names = _methods(index, interface)
    if len(names) < _FEWEST_MEMBERS:
        return
    platform = index.language(interface.path).platform
    for path in sorted(set.intersection(*(set(index.mentions.defining(n)) for n in names))):
        holders = ({each.parent for each in index.names(path).called(name)} for name in names)
        if index.language(path).platform == platform and set.intersection(*holders):
            yield path


def _methods(index: CodeIndex, symbol: Symbol) -> list[str]:
    members = index.names(symbol.path).members(symbol.definition.name)
    names = (each.short for each in members if each.kind == "method" and each.exported)
    return [name for name in dict.fromkeys(names) if not name.startswith("_")]
