"""The facts about each folder, from those of its files."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from freshgraph.git.tree import Tree
from freshgraph.hints.config import MapSettings
from freshgraph.hints.facts import Facts
from freshgraph.hints.files import is_product
from freshgraph.hints.model import File, Folder, Protocol
from freshgraph.hints.protocols import protocols
from freshgraph.hints.purpose import shorten
from freshgraph.hints.workflows import Workflows
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.file_kinds import is_fixture, is_script, test_folder_of
from freshgraph.languages.registry import language_of
from freshgraph.paths import ancestors, folder_of, within
from freshgraph.settings import matcher
from freshgraph.workspace import Workspace

_MOST_SYMBOLS = 8
_MOST_PROTOCOLS = 3


def covered(ws: Workspace, tree: Tree, settings: MapSettings) -> list[str]:
    """The files that hints speak of."""
    ignored = matcher(settings.ignore_patterns)
    return sorted(path for path in ws.scoped(tree).files if not ignored(path))


def survey(index: CodeIndex, facts: Facts, settings: MapSettings) -> dict[str, Folder]:
    """Every folder that holds one of the files, by path. Children come before their parent."""
    return _Survey(index, facts, settings).all


class _Survey:
    def __init__(self, index: CodeIndex, facts: Facts, settings: MapSettings) -> None:
        self.index, self.links, self.settings = index, facts.links, settings
        self.facts = {each.file.path: each for each in facts}
        files = {path: each.file for path, each in self.facts.items()}
        self.product = {path for path, file in files.items() if is_product(index, file)}
        self.workflows = Workflows(index, files)
        self.below: dict[str, list[File]] = defaultdict(list, {"": []})
        for file in files.values():
            for folder in ancestors(file.path):
                self.below[folder].append(file)
        self.children: dict[str, list[str]] = defaultdict(list)
        for folder in sorted(filter(None, self.below)):
            self.children[folder_of(folder)].append(folder)
        self.protocols = self._protocols()
        self.leading: dict[str, list[Protocol]] = {}  # the one most implemented in each folder
        self.all: dict[str, Folder] = {}
        for folder in sorted(self.below, reverse=True):
            self.all[folder] = self._folder(folder)

    def _protocols(self) -> dict[str, list[Protocol]]:
        """By folder. A protocol is named where its implementations meet, and not further up."""
        by_folder: dict[str, list[Protocol]] = defaultdict(list)
        implemented = (each for facts in self.facts.values() for each in facts.implementations)
        for protocol in protocols(implemented, self.product):
            inside: dict[str, list[str]] = defaultdict(list)
            for path in protocol.files:
                for folder in ancestors(path):
                    inside[folder].append(path)
            for folder, files in inside.items():
                if files[1:] and all(inside.get(each) != files for each in self.children[folder]):
                    by_folder[folder].append(replace(protocol, files=files))
        return {f: sorted(each, key=lambda p: -len(p.files)) for f, each in by_folder.items()}

    def _folder(self, path: str) -> Folder:
        below, fixtures = self.below[path], is_fixture(f"{path}/")
        code = [file for file in below if file.code and not file.fixture]
        direct = [file for file in below if folder_of(file.path) == path]
        children = [self.all[child] for child in self.children[path]]
        tests_only = any(file.test for file in code) and all(
            file.test or test_folder_of(file.path) for file in code
        )
        own = [file for file in code if file.path in self.product] or code
        symbols = sorted(
            (symbol for file in own for symbol in self.facts[file.path].symbols),
            key=lambda symbol: (-symbol.dependents, symbol.path, symbol.name),
        )
        users = {user for file in code for user in self.links.users(file.path)}
        used = {target for file in code for target in self.links.uses(file.path)}
        outsiders = [user for user in users if not within(user, path)]
        implemented = self.protocols.get(path, [])[:_MOST_PROTOCOLS]
        # Adding an implementation is a task of the folders further up too.
        nearby = [*implemented, *(each for f in self.children[path] for each in self.leading[f])]
        self.leading[path] = sorted(nearby, key=lambda each: -len(each.files))[:1]
        cap = self.settings.workflow_hint_cap
        requested = [each for file in code if not file.test for each in file.requests]
        namesakes = [file.namesake for file in code if file.namesake]
        starts = [file for file in own if file.entry_points or file.start]
        starts.sort(key=lambda f: (is_script(f.path), not f.start, -len(f.entry_points)))
        return Folder(
            path,
            path.rpartition("/")[2],
            purpose=self._purpose(path, direct),
            tags=_tags(own)[: self.settings.tag_cap],
            weight=len(outsiders),
            files=direct,
            folders=children,
            symbols=symbols[:_MOST_SYMBOLS],
            workflows=self.workflows.of(path, code, self.leading[path], cap),
            dependents=_folders(user for user in outsiders if self.index.is_shipped(user)),
            dependencies=_folders(target for target in used if not within(target, path)),
            kinds=_commonest(posixpath.splitext(file.name)[1] for file in below),
            tests_only=tests_only,
            code=bool(code),
            generated=bool(code) and all(file.generated for file in code),
            fixtures=fixtures,
            contents=_contents(children, direct),
            starts=starts,
            protocols=implemented,
            tested_in=_folders(file.tests[0] for file in own if file.tests and not tests_only),
            tests_of=_common_folder([each for each in namesakes if not test_folder_of(each)]),
            requests=_folders(each for each in requested if not within(each, path)),
            commands=self.workflows.commands(path, code),
        )

    def _purpose(self, folder: str, files: list[File]) -> str:
        introductions = (self.facts[file.path].introduction for file in files)
        entries = (
            file.purpose
            for file in files
            if file.code and language_of(file.path).describes_folder(file.path)
            if not (file.main or file.model_written or file.test)
        )
        return next(filter(None, (*entries, *introductions)), "")


def _commonest(items: Iterable[str]) -> list[str]:
    counts = Counter(filter(None, items))
    return sorted(counts, key=lambda item: (-counts[item], item))


def _folders(paths: Iterable[str]) -> list[str]:
    return _commonest(f"{folder_of(path) or '.'}/" for path in paths)


def _common_folder(paths: list[str]) -> str:
    """With a slash at its end; "" if they have only the root in common."""
    shared = posixpath.commonpath([folder_of(path) for path in paths]) if paths else ""
    return shared and f"{shared}/"


def _contents(folders: list[Folder], files: list[File]) -> list[str]:
    """Folders of code, files of code, and then the rest. Each group has the most used first."""
    names = [
        (not each.code or each.tests_only, 0, -each.weight, f"{each.name}/") for each in folders
    ]
    for file in files:
        is_telling = file.code and bool(file.exports or file.start or file.test)
        if is_telling or not language_of(file.path).describes_folder(file.path):
            names.append((not is_telling, 1, -file.weight, file.name))
    return [name for *_, name in sorted(names)] or [file.name for file in files]


def _tags(code: list[File]) -> list[str]:
    concepts = _commonest(concept for file in code for concept in file.concepts)
    packages = _commonest(shorten(package) for file in code for package in file.outside)
    return list(dict.fromkeys([*concepts, *packages]))
