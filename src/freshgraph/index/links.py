"""The references that frameworks make. Both directions read the same links, so they agree."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Protocol

from freshgraph.languages.base import Language
from freshgraph.languages.framework import Framework, Link
from freshgraph.languages.registry import language_of
from freshgraph.languages.target import Reference, Symbol


class Index(Protocol):
    """The part of `CodeIndex` that links need."""

    @property
    def languages(self) -> Mapping[Language, list[str]]: ...

    @property
    def data_files(self) -> Mapping[str, list[Framework]]: ...

    def frameworks(self, language: Language) -> list[Framework]: ...

    def links(self, symbol: Symbol) -> list[Link]: ...


class LinkReferences:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._to: dict[str, list[Reference]] = {}
        self._made: dict[tuple[Framework, str, int], list[Reference]] = {}

    def to(self, symbol: Symbol) -> list[Reference]:
        if symbol.key not in self._to:
            self._to[symbol.key] = [
                reference._replace(target=symbol)
                for framework in self._frameworks_that_reach(symbol.path)
                for source in dict.fromkeys(framework.link_sources(symbol))
                for reference in self._made_by(framework, source)
                if reference.target.key == symbol.key
            ]
        return self._to[symbol.key]

    def starting_at(self, symbol: Symbol) -> list[Reference]:
        return list(_references(symbol, self._index.links(symbol)))

    def _frameworks_that_reach(self, path: str) -> list[Framework]:
        """Code is reached from its own platform, and a template or a data file from any."""
        target = language_of(path)
        return [
            framework
            for language in self._index.languages
            if target.level != "full" or language.platform == target.platform
            for framework in self._index.frameworks(language)
        ]

    def _made_by(self, framework: Framework, source: Symbol) -> list[Reference]:
        key = framework, source.key, source.definition.line
        if key not in self._made:
            language = language_of(source.path)
            links: Iterable[Link] = ()
            if framework in self._index.frameworks(language):
                links = framework.links(source)
            elif framework in self._index.data_files.get(source.path, ()):
                links = framework.data_links(source.path)
            self._made[key] = list(_references(source, links))
        return self._made[key]


def _references(source: Symbol, links: Iterable[Link]) -> Iterator[Reference]:
    for link in links:
        for target in link.target.symbols if link.kind else ():
            yield Reference(source, target, link.line, link.kind, link.confidence)


def with_links(plain: list[Reference], linked: list[Reference]) -> list[Reference]:
    """Where both have the same use, the framework knows better what it does."""
    if not linked:
        return plain
    by_place = {(each.source.key, each.target.key, each.line): each for each in (*plain, *linked)}
    return list(by_place.values())
