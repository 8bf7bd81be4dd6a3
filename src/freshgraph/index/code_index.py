"""One tree, with all that answers about it share. Each part loads when it is first needed."""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from functools import cached_property, partial
from typing import Self

from freshgraph import settings
from freshgraph.git.tree import Tree
from freshgraph.index import file_kinds
from freshgraph.index.documents import Documents
from freshgraph.index.graph_edges import GraphEdges
from freshgraph.index.imports import Imports
from freshgraph.index.links import LinkReferences, with_links
from freshgraph.index.name_cache import load_name_index
from freshgraph.index.packages import Packages
from freshgraph.index.references import OutlineReferences
from freshgraph.index.routes import Routes
from freshgraph.index.watching import MENTIONS, Inputs, Watching
from freshgraph.languages.base import Language
from freshgraph.languages.checks import Checks
from freshgraph.languages.framework import EntryPoint, Framework, Link
from freshgraph.languages.program import FileKind, Program
from freshgraph.languages.registry import LANGUAGES, dialect_of, language_of
from freshgraph.languages.resolver import Resolver
from freshgraph.languages.selection_rules import SelectionRules
from freshgraph.languages.target import Reference, Symbol
from freshgraph.outline import MODULE, Outline
from freshgraph.outline.draft import empty
from freshgraph.outline.name_index import NameIndex, longest_word, words_of
from freshgraph.workspace import Workspace


class CodeIndex(Program):
    """Give it a whole tree: the user's scope narrows who is listed, never what a name can reach.

    With `share`, the files that two trees have in common are decoded once.
    """

    def __init__(self, ws: Workspace, tree: Tree, share: "CodeIndex | None" = None) -> None:
        super().__init__(tree, share)
        self.ws = ws
        self._name_indexes: list[tuple[Tree, NameIndex]] = share._name_indexes if share else []
        self.outline_references = OutlineReferences(self)
        self.link_references = LinkReferences(self)
        self.routes = Routes(ws, self, self._watch_entry_points)
        self.graph = GraphEdges(ws, self)
        self.documents = Documents(self)
        self.imports = Imports(self)
        self.packages = Packages(self)
        self._resolvers: dict[str, Resolver] = {}
        self._implied: dict[Language, dict[str, list[str]]] = {}
        self._checks: dict[str, Checks] = {}
        self._frameworks: dict[str, list[Framework]] = {}
        self._selection_rules: dict[str, SelectionRules] = {}
        self._unresolved: dict[tuple[Symbol, bool], list[Reference]] = {}

    @classmethod
    def pair(cls, ws: Workspace, base: Tree, head: Tree) -> tuple[Self, Self]:
        """The two sides of a change. The head may answer from the base's graph."""
        old = cls(ws, base)
        new = cls(ws, head, old)
        new.graph.base = old
        return old, new

    # References

    def references_to(
        self,
        symbol: Symbol,
        *,
        guesses: bool = False,
        imports: bool = False,
        graph: bool = True,
        links: bool = True,
    ) -> list[Reference]:
        """Each use of a symbol; for a file's own code, each import of the file.

        `guesses` adds uses of its name that may as well mean something else, and `imports` the
        imports that bind it. Without `graph`, uses in the languages that only Graphify resolves
        are left out, and nothing is built. Without `links`, so is what only a framework connects.
        """
        references = []
        if language_of(symbol.path).level == "full":
            references += self.outline_references.to(symbol, guesses)
            if imports:
                references += self.outline_references.imports_of(symbol)
        elif not language_of(symbol.path).name:
            references += self.outline_references.to_data(symbol)
        references += self._unresolved_references_to(symbol, graph)
        if links:
            references = with_links(references, self.link_references.to(symbol))
            references += self.routes.references_to(symbol)
        return [each for each in references if each.source.key != symbol.key]

    def references_from(self, symbol: Symbol, *, overrides: bool = True) -> list[Reference]:
        """What a definition uses and imports: the other direction of `references_to`."""
        path, definition = symbol
        references = self.unresolved_references_in(path)
        if language_of(path).level == "full":
            references += self.outline_references.imports_in(path, definition.name)
            for each in self.names(path).named(definition.name):
                references += self.outline_references.starting_at(Symbol(path, each), each.uses)
            if overrides:
                references += self.outline_references.overridden_by(symbol)
        for each in self.names(path).named(definition.name):
            linked = self.link_references.starting_at(Symbol(path, each))
            references = with_links(references, linked)
            references += self.routes.references_from(Symbol(path, each))
        own = (each for each in references if each.source.key == symbol.key != each.target.key)
        return list(dict.fromkeys(own))

    def symbols_in(self, path: str) -> list[Symbol]:
        """All of a file that other code can refer to, the file itself first."""
        symbols = [Symbol(path, each) for each in self.outline(path).code()]
        if language_of(path).level == "none" and language_of(path).uses_graph:
            symbols += self.graph.symbols_in(path)
        return list({symbol.key: symbol for symbol in symbols}.values())

    def unresolved_references_in(self, path: str) -> list[Reference]:
        """The references that a file makes where either end is not fully analysed.

        Those can only be looked up by their target, so each likely target is asked.
        """
        platform = language_of(path).platform
        if platform not in self._platforms_unresolved or language_of(path).is_document:
            return []
        targets = {Symbol(other, self.outline(other).module) for other in self.imports.files(path)}
        if self.needs_graph(path):
            targets.update(self.graph.targets_in(path))
        if not language_of(path).uses_graph or path in self.graph.unseen:
            targets.update(self._named_in(path))
        references = (r for t in sorted(targets) for r in self._unresolved_references_to(t, True))
        return [each for each in references if each.source.path == path]

    def _named_in(self, path: str) -> Iterator[Symbol]:
        """The definitions and files on a file's platform that have a name which it uses."""
        outline, platform = self.outline(path), language_of(path).platform
        names = {name for each in outline.code() for name in (*each.names, *each.attributes)}
        for imported in outline.imports:
            names.add(imported.name)
            names.update(words_of(imported.module))
            yield from self.imported(path, imported).symbols
        for name in names:
            for other in self._platforms_unresolved[platform].get(name, ()):
                yield from self.symbols_in(other)
            for other in self.mentions.defining(name):
                if language_of(other).platform == platform:
                    yield from (Symbol(other, each) for each in self.names(other).called(name))

    def _unresolved_references_to(self, symbol: Symbol, graph: bool) -> list[Reference]:
        platform = language_of(symbol.path).platform
        if (symbol, graph) not in self._unresolved:
            references = self._unresolved[symbol, graph] = []
            for language in self.languages:
                if language.platform == platform:
                    references += language.references_to(self, symbol)
            if graph and self.needs_graph(symbol.path):
                references += self.graph.references_to(symbol)
        return self._unresolved[symbol, graph]

    @cached_property
    def _platforms_unresolved(self) -> dict[str, dict[str, list[str]]]:
        """For each platform, its code files that are not fully analysed, by module name."""
        return self.from_paths(_unresolved_by_platform)

    def build_graph(self) -> None:
        """Answer from this very tree's graph from now on."""
        self.graph.build()
        self._unresolved.clear()

    def needs_graph(self, path: str) -> bool:
        """Whether some references to or from this file are known only to Graphify."""
        language = language_of(path)
        return language.uses_graph or language.platform in self._platforms_in_graph

    @cached_property
    def _platforms_in_graph(self) -> set[str]:
        paths = (path for path in self.visible.files if language_of(path).uses_graph)
        return {language_of(p).platform for p in paths if not file_kinds.is_configuration(p)}

    # Languages

    def language(self, path: str) -> Language:
        return language_of(path)

    @cached_property
    def languages(self) -> dict[Language, list[str]]:
        """The languages of the visible files, each with its files."""
        files: dict[Language, list[str]] = {}
        for path in self.visible.files:
            files.setdefault(language_of(path), []).append(path)
        return files

    def resolver(self, path: str) -> Resolver:
        language = language_of(path)
        if language.name not in self._resolvers:
            self._resolvers[language.name] = resolver = language.resolver(self)
            resolver.frameworks = partial(self.frameworks, language)
        return self._resolvers[language.name]

    def unreadable_settings(self, changed: Iterable[str]) -> dict[str, str]:
        """The settings files that cannot be read, and so may hide users of the changed files.

        Each has its reason. One that steers only fixtures or examples does not count.
        """
        touched = set(changed)
        platforms = {language_of(path).platform for path in touched}
        problems: dict[str, str] = {}
        for language, paths in self.languages.items():
            if language.is_code and language.platform in platforms:
                users = (
                    p for p in paths if p in touched or self.kind(p) == "source" or self.is_test(p)
                )
                problems |= self.resolver(paths[0]).unreadable_settings(users)
        return {
            path: f"{problem}, so imports that rely on it were not followed"
            for path, problem in sorted(problems.items())
        }

    def checks(self, path: str) -> Checks:
        language = language_of(path)
        if language.name not in self._checks:
            self._checks[language.name] = language.checks(self)
        return self._checks[language.name]

    # Frameworks

    def frameworks(self, language: Language) -> list[Framework]:
        if language.name not in self._frameworks:
            self._frameworks[language.name] = [each(self) for each in language.frameworks()]
        return self._frameworks[language.name]

    def links(self, symbol: Symbol, *, can_break: bool = False) -> list[Link]:
        """The references that a definition, or a data file, makes through frameworks.

        `can_break` leaves out those that a check for breaks need not look at.
        """
        language = language_of(symbol.path)
        frameworks = (each for each in self.frameworks(language) if each.CAN_BREAK or not can_break)
        links = [link for each in frameworks for link in each.links(symbol)]
        if language.level != "full" or file_kinds.is_configuration(symbol.path):
            readers = (
                self.data_files.get(symbol.path, ()) if symbol.definition.name == MODULE else ()
            )
            links += (link for each in readers for link in each.data_links(symbol.path))
        return links

    @cached_property
    def data_files(self) -> dict[str, list[Framework]]:
        """The files without an outline that have links, each with the frameworks that read it."""
        files: dict[str, list[Framework]] = {}
        for language in self.languages:
            for framework in self.frameworks(language):
                for path in framework.data_files():
                    files.setdefault(path, []).append(framework)
        return files

    @cached_property
    def entry_points(self) -> list[EntryPoint]:
        """The routes, commands and tasks of the shipped code, by kind and label.

        `routes.entries` has the same from the store.
        """
        distinct: dict[tuple[str, str, str, int], EntryPoint] = {}
        for language in self.languages:
            for framework in (*self.frameworks(language), *(r(self) for r in language.routers())):
                for entry in framework.entry_points():
                    distinct.setdefault(
                        (entry.kind, entry.label, entry.handler.key, entry.line), entry
                    )
        return [distinct[key] for key in sorted(distinct)]

    def _watch_entry_points(self) -> tuple[list[EntryPoint], Inputs]:
        watched = self.watched(own=self.files)
        return watched.entry_points, watched.inputs()

    def selection_rules(self, path: str) -> SelectionRules:
        language = language_of(path)
        if language.name not in self._selection_rules:
            self._selection_rules[language.name] = language.selection_rules(self)
        return self._selection_rules[language.name]

    def all_selection_rules(self) -> list[SelectionRules]:
        """Those of each language in the tree."""
        return [self.selection_rules(paths[0]) for paths in self.languages.values()]

    # Kinds of files

    def kind(self, path: str) -> FileKind:
        kind = file_kinds.kind_of(path)
        if kind == "test" and (folder := file_kinds.test_folder_of(path)):
            is_library = language_of(path).is_library_folder(self, folder)
            if is_library and file_kinds.kind_of(path.removeprefix(f"{folder}/")) == "source":
                return "source"
        return kind

    def is_shipped(self, path: str) -> bool:
        """False for tests, examples, documents, vendored code and build scripts."""
        return self.kind(path) in ("source", "generated") and not file_kinds.is_configuration(path)

    def is_test(self, path: str) -> bool:
        return path in self._test_set

    def looks_like_test(self, path: str) -> bool:
        return file_kinds.kind_of(path) == "test"

    def sample_of(self, path: str) -> str:
        return file_kinds.sample_of(path)

    def is_test_code(self, symbol: Symbol) -> bool:
        if self.kind(symbol.path) == "test":
            return True
        if language_of(symbol.path).inline_tests:
            return symbol.definition.test
        # A module that is run only for the examples in its documentation is no test code.
        return self.is_test(symbol.path) and not self.mentions.may_generate_tests(symbol.path)

    @cached_property
    def tests(self) -> list[str]:
        """The test files, sorted."""
        tests: set[str] = set()
        for language, paths in self.languages.items():
            tests.update(language.find_tests(self, paths))
        if patterns := self.ws.settings.test_patterns:
            tests.update(filter(settings.matcher(patterns), self.visible.files))
        return sorted(tests)

    @cached_property
    def _test_set(self) -> set[str]:
        return set(self.tests)

    @cached_property
    def visible(self) -> Tree:
        inside = self.ws.scoped(self.tree)
        if not self.ws.settings.scope:
            return inside
        manifests = [name for language in LANGUAGES for name in language.manifests]
        projects = {self.nearest(path, *manifests) for path in inside.files}
        tests = [
            path
            for path in self.files
            if self.kind(path) == "test" and self.nearest(path, *manifests) in projects
        ]
        return self.tree.only({*inside.files, *tests})

    def is_published(self, path: str) -> bool:
        """Whether others can depend on a file's package. A setting overrides the guess."""
        chosen = self.ws.settings.is_published(path)
        return self.packages.is_published(path) if chosen is None else chosen

    def is_public(self, symbol: Symbol) -> bool:
        """Whether code outside the repository is meant to use it."""
        path, definition = symbol
        if definition.name == MODULE or definition.local or definition.test:
            return False
        if not self.is_shipped(path) or not self.is_published(path):
            return False
        resolver = self.resolver(path)
        if resolver.is_public(symbol):
            return True
        if not (resolver.INHERITS_PUBLICLY and definition.exported and definition.parent):
            return False
        owner = self.owner(symbol)
        if owner is None or owner == symbol:
            return False
        heirs = self.descendants(owner)
        return any(self.is_shipped(heir.path) and resolver.is_public(heir) for heir in heirs)

    # Reading

    @cached_property
    def mentions(self) -> NameIndex:
        index = load_name_index(self.ws, self.visible, next(iter(self._name_indexes), None))
        self._name_indexes.append((self.visible, index))
        return index

    def mentioning(self, names: Iterable[str], like: str | None = None) -> list[str]:
        paths = sorted(self._holding({longest_word(name) for name in names} - {""}))
        if like is not None:
            platform = language_of(like).platform
            languages = ((path, language_of(path)) for path in paths)
            paths = [
                p for p, each in languages if (each.platform, each.level) == (platform, "full")
            ]
        self.load(paths)
        return paths

    def implying(self, word: str, like: str) -> list[str]:
        if self._indexes_every_file:
            return self.mentions.using(word)
        language = language_of(like)
        if language not in self._implied:
            table = self._implied[language] = {}
            paths = [path for path in self.files if language_of(path) is language]
            for path, text in zip(paths, self.texts(paths), strict=True):
                for each in set(language.implied_words(text)):
                    table.setdefault(each, []).append(path)
        return self._implied[language].get(word, [])

    @cached_property
    def _indexes_every_file(self) -> bool:
        return len(self.visible.files) == len(self.files)

    def _holding(self, words: set[str]) -> set[str]:
        mentions = self.mentions
        return {path for w in words for path in (*mentions.using(w), *mentions.defining(w))}

    def watched(self, own: Container[str]) -> "WatchedIndex":
        """Another index of this tree, which has worked nothing out yet and notes what it reads."""
        return WatchedIndex(self, own)

    def _read_outlines(self, paths: list[str]) -> Mapping[str, Outline]:
        outlines = self.ws.outlines(self.tree, (path for path in paths if path not in self.absent))
        return {path: outlines.get(path) or empty("", self._why_unread(path)) for path in paths}

    def _why_unread(self, path: str) -> str:
        if path not in self.files:
            return "no such file"
        if path in self.absent:
            return "not in this partial clone"
        return "too large to read" if dialect_of(path) else "no parser for it"

    def _read_texts(self, paths: list[str]) -> Iterator[tuple[str, str]]:
        for path, data in self.tree.read(path for path in paths if path not in self.absent):
            yield path, language_of(path).decode(data or b"")


class WatchedIndex(Watching, CodeIndex):
    def __init__(self, index: CodeIndex, own: Container[str]) -> None:
        CodeIndex.__init__(self, index.ws, index.tree, index)
        Watching.__init__(self, own)
        self.visible, self.languages, self.absent = index.visible, index.languages, index.absent
        self._platforms_in_graph = index._platforms_in_graph
        self.graph.may_build = index.graph.may_build
        self.mentions = self.watch(MENTIONS, index.mentions)


def _unresolved_by_platform(paths: Collection[str]) -> dict[str, dict[str, list[str]]]:
    platforms: dict[str, dict[str, list[str]]] = {}
    for path in paths:
        language = language_of(path)
        if language.level != "full" and (language.is_code or language.uses_graph):
            modules = platforms.setdefault(language.platform, {})
            if not file_kinds.is_configuration(path):  # no code names a build script
                modules.setdefault(longest_word(language.module_name(path)), []).append(path)
    return platforms
