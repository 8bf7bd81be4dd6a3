"""The facts about each folder, from those of its files."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from freshgraph.git.tree import Tree
from freshgraph.hints.answers import Answer
from freshgraph.hints.config import MapSettings
from freshgraph.hints.files import Files, is_readme
from freshgraph.hints.model import File, Folder, Symbol, Workflow
from freshgraph.hints.purpose import sentence
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.file_kinds import sample_of, test_folder_of
from freshgraph.languages.registry import language_of
from freshgraph.paths import ancestors, folder_of, within
from freshgraph.selection.likeness import likeness, name_words
from freshgraph.selection.runners import Runners
from freshgraph.settings import matcher
from freshgraph.shell import shell_line
from freshgraph.text import word_set
from freshgraph.workspace import Workspace

_FILLER = word_set(
    "add all and base default for from get has index init main new set test the util"
)
_MOST_SYMBOLS = 8


def covered(ws: Workspace, tree: Tree, settings: MapSettings) -> list[str]:
    """The files that hints speak of."""
    ignored = matcher(settings.ignore_patterns)
    return sorted(path for path in ws.scoped(tree).files if not ignored(path))


def survey(
    ws: Workspace, tree: Tree, settings: MapSettings, answers: Mapping[str, Answer]
) -> dict[str, Folder]:
    """Every folder that holds a covered file, by path."""
    paths = covered(ws, tree, settings)
    return _Survey(Files(CodeIndex(ws, tree), paths, answers), paths, settings).all


class _Survey:
    def __init__(self, files: Files, paths: list[str], settings: MapSettings) -> None:
        self.files, self.settings = files, settings
        self.below: dict[str, list[File]] = defaultdict(list, {"": []})
        self.children: dict[str, list[str]] = defaultdict(list)
        self.symbols: dict[str, list[Symbol]] = {}
        self.commands: dict[tuple[str, ...], str] = {}
        self.runners = Runners(self.files.index)
        for path in paths:
            self._enter(files.file(path))
        for folder in sorted(filter(None, self.below)):
            self.children[folder_of(folder)].append(folder)
        self.all: dict[str, Folder] = {}
        for folder in sorted(self.below, reverse=True):  # children before their parent
            self.all[folder] = self._folder(folder)

    def _enter(self, file: File) -> None:
        for folder in ancestors(file.path):
            self.below[folder].append(file)
        if file.code:
            demand = self.files.demand(file.path).items()
            self.symbols[file.path] = [Symbol(name, file.path, users) for name, users in demand]

    def _folder(self, path: str) -> Folder:
        below = self.below[path]
        code = [file for file in below if file.code]
        direct = [file for file in below if folder_of(file.path) == path]
        symbols = sorted(
            (symbol for file in code for symbol in self.symbols[file.path]),
            key=lambda symbol: (-symbol.dependents, symbol.path, symbol.name),
        )
        known = self.files.users
        users = {user for file in code for user in known.get(file.path, ())}
        used = {target for file in code for target in self.files.uses.get(file.path, ())}
        outsiders = [user for user in users if not within(user, path)]
        return Folder(
            path,
            path.rpartition("/")[2],
            purpose=self._purpose(path, direct),
            tags=_tags(code, symbols)[: self.settings.tag_cap],
            weight=len(outsiders),
            files=direct,
            folders=[self.all[child] for child in self.children[path]],
            symbols=symbols[:_MOST_SYMBOLS],
            workflows=self._workflows(path, code, symbols),
            dependents=_folders(user for user in outsiders if self.files.index.is_shipped(user)),
            dependencies=_folders(target for target in used if not within(target, path)),
            kinds=_commonest(os.path.splitext(file.name)[1] for file in below),
            tests_only=any(file.test for file in code)
            and all(file.test or test_folder_of(file.path) for file in code),
        )

    def _purpose(self, folder: str, files: list[File]) -> str:
        readmes = (sentence(self.files.texts[file.path]) for file in files if is_readme(file.path))
        entries = (
            file.purpose
            for file in files
            if file.code and language_of(file.path).describes_folder(file.path)
            if not (file.main or file.model_written or file.test)
        )
        return next(filter(None, (*entries, *readmes)), "")

    def _workflows(self, folder: str, code: list[File], symbols: list[Symbol]) -> list[Workflow]:
        """Return what to edit and run, for each of the files that most code depends on."""
        files = {file.path: file for file in code}
        found: dict[str, Workflow] = {}
        for symbol in symbols:
            if len(found) == self.settings.workflow_hint_cap:
                break
            path = symbol.path
            aside = test_folder_of(path.removeprefix(folder)) or sample_of(path) != sample_of(
                f"{folder}/"
            )
            if path not in found and files[path].tests and not aside:
                tests = _first_tests(files[path])
                found[path] = Workflow(symbol.name, path, tests, self._command(tuple(tests)))
        return list(found.values())

    def _command(self, tests: tuple[str, ...]) -> str:
        if tests not in self.commands:
            found = self.runners.commands(tests)
            self.commands[tests] = shell_line(found[0]) if found else ""
        return self.commands[tests]


def _first_tests(file: File) -> list[str]:
    """Return the test named after the file, or else up to two tests of one folder."""
    first, *rest = file.tests
    if likeness(first, file.path) == 1:
        return [first]
    beside = [test for test in rest if folder_of(test) == folder_of(first)]
    return [first, *beside[:1]]


def _commonest(items: Iterable[str]) -> list[str]:
    counts = Counter(filter(None, items))
    return sorted(counts, key=lambda item: (-counts[item], item))


def _folders(paths: Iterable[str]) -> list[str]:
    return _commonest(f"{folder_of(path) or '.'}/" for path in paths)


def tag_words(name: str) -> list[str]:
    return [word for word in name_words(name) if word[2:] and word not in _FILLER]


def _tags(code: list[File], symbols: list[Symbol]) -> list[str]:
    """The words of the names that other files depend on, and then those of the files' names."""
    weights: Counter[str] = Counter()
    for symbol in symbols:
        weights.update(dict.fromkeys(tag_words(symbol.name), symbol.dependents))
    for file in code:
        weights.update(dict.fromkeys(tag_words(file.name.partition(".")[0]), 1))
    chosen: dict[str, str] = {}
    for word in sorted(weights, key=lambda word: (-weights[word], word)):
        chosen.setdefault(word.removesuffix("s"), word)
    return list(chosen.values())
