"""The facts about each file."""

import hashlib
import re
from collections import Counter

from freshgraph.hints.links import Links, has_links, is_code
from freshgraph.hints.model import File
from freshgraph.hints.purpose import says_generated, sentence
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.file_kinds import is_fixture
from freshgraph.languages.registry import language_of
from freshgraph.languages.target import Target
from freshgraph.outline import MODULE, Outline
from freshgraph.paths import base_name, distance, folder_of, stem_of
from freshgraph.selection.likeness import likeness, name_words, subject
from freshgraph.selection.ranking import Ranking

_README = re.compile(r"readme(?:\.\w+)?", re.IGNORECASE)
_TITLE = re.compile(r"^# +(.+)|^(\S.*)\n={3,} *$", re.MULTILINE)
_START_STEMS = ("main", "__main__", "manage", "server", "wsgi", "asgi")
_MOST_SIGNATURES, _LONGEST_SIGNATURE = 3, 160


def surface(path: str, source: Outline) -> str:
    """A model's words about a file are kept through edits that leave its exports alone."""
    names = sorted(export.name for export in source.exports)
    return hashlib.sha256(ascii([path, names]).encode()).hexdigest()[:16]


class Files:
    def __init__(self, index: CodeIndex, links: Links) -> None:
        self.index, self._links = index, links
        self._demand: dict[str, Counter[str]] = {}
        self._ranking = Ranking(index, links.users)

    def demand(self, path: str) -> Counter[str]:
        """For each top-level name of a file, how many other files use it."""
        if path not in self._demand:
            defined = self.index.names(path).definitions
            used = (name for names in self._links.users(path).values() for name in names)
            self._demand[path] = Counter(name for name in used if "." not in name and defined(name))
        return self._demand[path]

    def file(self, path: str) -> File:
        """Without its entry points and requests, which `Facts` adds."""
        name = path.rpartition("/")[2]
        if not is_code(path):
            title = _title(self.index.text(path)) if has_title(path) else ""
            is_repeat = name_words(title) <= name_words(name)
            return File(path, name, purpose="" if is_repeat else title, fixture=is_fixture(path))
        source, demand = self.index.outline(path), self.demand(path)
        test = self._is_test(path)
        exports = [] if test else self._exports(path)
        answer = self._links.answer(path, surface(path, source))
        purpose, main = (answer.purpose, "") if answer else _purpose(path, source, exports, demand)
        generated = self.index.kind(path) == "generated" or says_generated(source.doc)
        dependents = self._dependents(path)
        is_used = any(map(self.index.is_shipped, dependents))
        packages = self._outside(path)
        standard = list(filter(language_of(path).is_standard, packages))
        covers = self._covers(path) if test else []
        return File(
            path,
            name,
            code=True,
            test=test,
            purpose=purpose,
            main=main,
            model_written=answer is not None,
            concepts=answer.concepts if answer else [],
            exports=exports,
            imports=self._imports(path),
            outside=[package for package in packages if package not in standard],
            standard=standard,
            dependents=dependents,
            tests=[] if test or not has_links(path) else self._ranking.of_file(path),
            covers=covers,
            namesake=next((used for used in covers[:1] if likeness(path, used)), ""),
            weight=len(self._links.users(path)),
            generated=generated,
            fixture=is_fixture(path),
            start=stem_of(path) in _START_STEMS and not is_used and self.index.is_shipped(path),
            signatures=[] if generated else self._signatures(path, exports),
        )

    def _signatures(self, path: str, exports: list[str]) -> list[str]:
        """Those of its functions that other files use most, where they say more than the name."""
        demand, names = self.demand(path), self.index.names(path)
        signatures = []
        for name in filter(demand.get, exports):
            for definition in names.named(name)[-1:]:
                if definition.kind == "function" and definition.parameters:
                    signatures.append(definition.signature)
        return [each for each in signatures if len(each) <= _LONGEST_SIGNATURE][:_MOST_SIGNATURES]

    def _exports(self, path: str) -> list[str]:
        """Its own before those that it passes on, and the most depended on first."""

        def worth(export: tuple[str, Target]) -> tuple[bool, int, bool]:
            if not export[1].symbols:
                return True, 0, True
            home, definition = export[1].symbols[0]
            return home != path, -self.demand(home)[definition.name], definition.kind == "variable"

        exports = sorted(self.index.exports(path).items(), key=worth)
        if not self.index.outline(path).lists_exports:
            exports = [each for each in exports if not self._is_incidental(each[1])] or exports
        names = (
            _name_of_default(target) if name == "default" else name for name, target in exports
        )
        return [name for name in dict.fromkeys(names) if name]

    def _is_incidental(self, export: Target) -> bool:
        """Whether it is an object that a file makes for its own use, such as a logger."""
        if not export.symbols:
            return False
        home, definition = export.symbols[0]
        if definition.kind != "variable" or not definition.makes_calls:
            return False
        users = (u for u, names in self._links.users(home).items() if definition.name in names)
        # The application object of a program's first file is used by a server, and by tests.
        return all(self._is_test(user) and stem_of(home) not in _START_STEMS for user in users)

    def _dependents(self, path: str) -> list[str]:
        users = (user for user in self._links.users(path) if not self._is_test(user))
        shipped = self.index.is_shipped
        return sorted(users, key=lambda user: (not shipped(user), distance(user, path), user))

    def _is_test(self, path: str) -> bool:
        """False for a source file that holds its own tests."""
        is_source = language_of(path).inline_tests and self.index.kind(path) != "test"
        return self.index.is_test(path) and not is_source

    def _imports(self, path: str) -> list[str]:
        """The files that it imports, and the packages, which end in a slash."""
        language = language_of(path)
        if language.level != "full":
            return sorted(self._links.uses(path))
        imports = set()
        for other, imported in self.index.imports.of(path):
            is_package = language.folder_is_module or (
                language.package_scoped and imported.name == "*"
            )
            imports.add(f"{folder_of(other) or '.'}/" if is_package else other)
        return sorted(imports)

    def _outside(self, path: str) -> list[str]:
        """The packages that it imports from outside the repository."""
        if language_of(path).level != "full":
            return []
        imports = self.index.outline(path).imports
        foreign = (each for each in imports if self.index.resolver(path).module(path, each) is None)
        return sorted({language_of(path).outside_package(each) for each in foreign} - {""})

    def _covers(self, test: str) -> list[str]:
        used = self._links.uses(test)
        return sorted(used, key=lambda path: (-likeness(test, path), -used[path], path))


def _name_of_default(export: Target) -> str:
    """The name that a default export has in its own file; "" if it has none."""
    names = (definition.short for _, definition in export.symbols)
    return next((name for name in names if name not in ("default", MODULE)), "")


def is_product(index: CodeIndex, file: File) -> bool:
    is_written = not (file.generated or file.fixture)
    return file.code and is_written and index.kind(file.path) == "source"


def has_title(path: str) -> bool:
    return language_of(path).is_document or is_readme(path)


def is_readme(path: str) -> bool:
    return _README.fullmatch(base_name(path)) is not None and not is_code(path)


def _purpose(
    path: str, source: Outline, exports: list[str], demand: Counter[str]
) -> tuple[str, str]:
    """The file's own words, or else those of the one symbol that it is plainly about."""
    if text := sentence(source.doc):
        return text, ""
    namesakes = [name for name in exports if subject(f"{name}.") == subject(path)]
    chief = [name for name in exports if 2 * demand[name] > demand.total()]
    for name in exports if len(exports) == 1 else (*namesakes, *chief):
        for definition in source.named(name):
            # One busy function says little about the others beside it; a class does.
            minor = definition.kind == "function" and len(exports) > 1 and name not in namesakes
            if definition.kind != "variable" and not minor and (text := sentence(definition.doc)):
                return text, name
    return "", ""


def _title(text: str) -> str:
    found = _TITLE.search(text[:2000])
    return sentence(found[1] or found[2], 60) if found else ""
