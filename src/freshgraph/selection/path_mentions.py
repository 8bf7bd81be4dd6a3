"""The code that may open a file, as its strings show: by name, by folder or by a pattern."""

import re
from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum
from functools import cache, cached_property
from typing import NamedTuple

from freshgraph.index import file_kinds
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE
from freshgraph.outline.name_index import longest_word, words_of
from freshgraph.paths import ancestors, base_name, folder_of, stem_of
from freshgraph.selection.projects import Projects

_LEAD = re.compile(r"^(?:[\w-]+:|[@~$#]\w*/|\.*/)+")  # a scheme, an alias, or steps upwards
_WILDCARD = re.compile(r"\*\*/|\*+|\?|%[sd]|\{[^{}]*\}")


class Readers(NamedTuple):
    symbols: list[Symbol]
    # Whether they account for the file. If not, a library may find it by a convention.
    are_known: bool
    naming: list[Symbol]  # those that have its very name


class _Evidence(IntEnum):
    """That a site opens a file."""

    NONE = 0
    WEAK = 1  # enough to select its tests
    STRONG = 2  # also enough to account for the file


class _Site(NamedTuple):
    """A definition that may open files."""

    symbol: Symbol
    texts: list[str]  # its strings, without what leads up to a path
    patterns: list[str]  # those with a wildcard, and the ends of names, such as ".csv"
    lists: bool  # it calls a function that lists a folder


class PathMentions:
    def __init__(self, index: CodeIndex) -> None:
        self._index = index
        self._projects = Projects(index)
        self._indexed: set[str] = set()
        self._searched: set[str] = set()
        self._by_last_name: dict[str, list[_Site]] = defaultdict(list)
        self._with_patterns: list[_Site] = []
        self._listing: list[_Site] = []

    def readers(self, path: str) -> Readers:
        """The definitions that may open a file that is not code."""
        name, folders = base_name(path), [base_name(each) for each in ancestors(path)]
        self._search([longest_word(name), *words_of(name), *map(longest_word, folders)])
        self._add_files(self._listing_files)
        keys = {name, stem_of(name), name.rpartition(".")[0], *folders} - {""}
        sites = [site for key in keys for site in self._by_last_name.get(key, ())]
        symbols, are_known, is_test_data = [], False, self._index.looks_like_test(path)
        naming = []
        for site in {id(s): s for s in (*sites, *self._with_patterns, *self._listing)}.values():
            by_name = self._names_file(site, path)
            evidence = max(by_name, self._finds_file(site, path))
            if by_name == _Evidence.STRONG:
                naming.append(site.symbol)
            if evidence:
                symbols.append(site.symbol)
            # That a test names one of the application's files says nothing of who else uses it.
            if evidence == _Evidence.STRONG and (is_test_data or not self._is_test(site)):
                are_known = True
        return Readers(symbols, are_known, naming)

    def listing(self, path: str) -> list[Symbol]:
        """The test code that finds a source file by listing folders, to check it or to run it."""
        self._add_files(filter(self._index.looks_like_test, self._listing_files))
        sites = (site for site in self._listing if self._is_test(site))
        return [site.symbol for site in sites if self._finds_file(site, path)]

    def _names_file(self, site: _Site, path: str) -> _Evidence:
        evidence = _Evidence.NONE
        for text in site.texts:
            if _ends_with(path, text) and ("." in text or "/" in text):
                return _Evidence.STRONG
            if base_name(text) == base_name(path):
                # Its folders may differ from those of the file, as in a URL.
                if _ends_with(path, text) or not self._is_some_file(text):
                    evidence = _Evidence.WEAK
            elif _ends_with(path.rpartition(".")[0], text) and not file_kinds.is_inert(path):
                evidence = _Evidence.WEAK
        return evidence

    def _finds_file(self, site: _Site, path: str) -> _Evidence:
        """Whether a site gets to a file by a pattern, by its folder, or by listing folders."""
        fitting = [pattern for pattern in site.patterns if _regex(pattern).search(f"/{path}")]
        folder = _named_folder(site.texts, path)
        if any(longest_word(folder_of(pattern)) for pattern in fitting) or (fitting and folder):
            return _Evidence.STRONG
        if site.lists and not fitting and any("*" in pattern for pattern in site.patterns):
            return _Evidence.NONE
        if folder:
            return self._opens_in_folder(site, path, folder)
        if site.lists or (fitting and not file_kinds.is_inert(path)):
            return self._opens_by_variables(site, path, bool(fitting))
        return _Evidence.NONE

    def _opens_in_folder(self, site: _Site, path: str, folder: str) -> _Evidence:
        # A package's name is in many strings that are no paths.
        is_package = any(map(file_kinds.is_code, self._index.folders.get(folder, ())))
        evidence = _Evidence.WEAK if is_package else _Evidence.STRONG
        if site.lists:
            return evidence
        if self._names_file_in(site, folder) or self._names_project(site, path, folder):
            return _Evidence.NONE
        is_parent = folder == folder_of(path)
        if file_kinds.is_inert(path):
            is_handed_on = is_parent and not is_package and self._is_test(site)
            return _Evidence.WEAK if is_handed_on else _Evidence.NONE
        if is_parent:
            return evidence
        return _Evidence.NONE if is_package else _Evidence.WEAK

    def _opens_by_variables(self, site: _Site, path: str, fits: bool) -> _Evidence:
        """For a site that names no folder of the file itself."""
        texts, starts_at_own_file = self._context(site)
        if _named_folder(texts, path):
            return _Evidence.STRONG if fits else _Evidence.WEAK
        if any(base_name(text) in self._folder_names for text in texts):
            return _Evidence.NONE
        if starts_at_own_file or (fits and not file_kinds.is_code(path)):
            return _Evidence.WEAK
        return _Evidence.NONE

    def _names_file_in(self, site: _Site, folder: str) -> bool:
        """Whether the folder is only a step on the way to one certain file."""
        paths = (path for text in site.texts for path in self._by_name.get(base_name(text), ()))
        return not site.patterns and any(path.startswith(f"{folder}/") for path in paths)

    def _names_project(self, site: _Site, path: str, folder: str) -> bool:
        """Shipped code may name a project, or serve it, but does not read how that is built.

        One that lies inside the code's own project may be its data, as a scaffold is.
        """
        is_settings = file_kinds.configured_language(path) or file_kinds.is_deployment(path)
        if not is_settings or self._is_test(site) or folder != self._projects.around(path):
            return False
        return self._projects.around(site.symbol.path) not in ancestors(folder)

    def _context(self, site: _Site) -> tuple[list[str], bool]:
        """The strings of a site and its variables, and whether one asks where its file lies."""
        path, definition = site.symbol
        symbols = [site.symbol]
        for name in definition.names:
            used = self._index.lookup(path, definition, name).symbols
            symbols += (each for each in used if each.definition.kind == "variable")
        own_place = self._index.selection_rules(path).OWN_PLACE_WORDS
        texts = [_trimmed(text) for _, each in symbols for text in each.strings]
        return texts, any(own_place.intersection(each.words) for _, each in symbols)

    def _is_test(self, site: _Site) -> bool:
        return self._index.is_test_code(site.symbol)

    def _is_some_file(self, text: str) -> bool:
        return any(_ends_with(path, text) for path in self._by_name.get(base_name(text), ()))

    # The sites, which are collected only from the files that have a word that is asked for

    def _search(self, words: Iterable[str]) -> None:
        new = set(words) - self._searched
        self._searched |= new
        self._add_files(path for word in new for path in self._index.mentions.using(word))

    def _add_files(self, paths: Iterable[str]) -> None:
        new = sorted(set(filter(file_kinds.is_code, paths)) - self._indexed)
        self._indexed.update(new)
        self._index.load(new)
        for path in new:
            for site in self._sites_in(path):
                for key in {base_name(text) for text in site.texts}:
                    self._by_last_name[key].append(site)
                if site.lists:
                    self._listing.append(site)
                elif site.patterns:
                    self._with_patterns.append(site)

    def _sites_in(self, path: str) -> Iterable[_Site]:
        outline, listing = self._index.outline(path), self._index.selection_rules(path).LISTING
        is_settings = file_kinds.configured_language(path) is not None
        imports = defaultdict(list)
        for each in outline.imports:
            if "/" in each.module:
                imports[each.scope or MODULE].append(each.module.partition("?")[0])
        for definition in outline.code():
            texts = [_trimmed(text) for text in definition.strings]
            lists = bool(listing.intersection([*definition.names, *definition.attributes]))
            if is_settings and not lists:  # its folders and patterns only say where the tests are
                texts = [text for text in texts if base_name(text) in self._by_name]
            patterns = [
                text for text in texts if _is_pattern(text) and text not in self._folder_names
            ]
            texts += (_trimmed(text) for text in imports[definition.name] if "." in text)
            if texts or lists:
                yield _Site(Symbol(path, definition), list(filter(None, texts)), patterns, lists)

    @cached_property
    def _listing_files(self) -> set[str]:
        index = self._index
        return {
            path
            for language, paths in index.languages.items()
            for word in index.selection_rules(paths[0]).LISTING
            for path in index.mentions.using(word)
            if index.language(path) is language
        }

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in self._index.files:
            paths.setdefault(base_name(path), []).append(path)
        return paths

    @cached_property
    def _folder_names(self) -> set[str]:
        return set(map(base_name, self._index.folders)) - {""}


def _trimmed(text: str) -> str:
    return _LEAD.sub("", text).rstrip("/")


def _ends_with(path: str, text: str) -> bool:
    return f"/{path}".endswith(f"/{text}")


def _named_folder(texts: list[str], path: str) -> str:
    """The innermost folder around a path that one of the texts may mean, or ""."""
    for folder in ancestors(path)[:-1]:
        if any(_ends_with(folder, text) for text in texts):
            return folder
    return ""


def _is_pattern(text: str) -> bool:
    return bool(_WILDCARD.search(text) or re.fullmatch(r"(?:[_-][\w-]*)?\.[\w.-]+", text))


@cache
def _regex(pattern: str) -> re.Pattern[str]:
    """It fits the end of a path, or of a folder around it."""
    if not _WILDCARD.search(pattern):
        return re.compile(f"{re.escape(pattern)}$")
    # A wildcard may cross folders, and many of them are read as one, which bounds backtracking.
    first, *middle, last = map(re.escape, _WILDCARD.split(pattern))
    return re.compile(".*".join([f"/{first}", *list(filter(None, middle))[-1:], last]) + "(?:$|/)")
