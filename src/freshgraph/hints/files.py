"""The facts about each file."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from freshgraph.hints.answers import Answer
from freshgraph.hints.links import Links, needs_graph
from freshgraph.hints.model import File
from freshgraph.hints.names import is_standard, likeness, subject
from freshgraph.hints.nearest import Nearest, distance
from freshgraph.hints.purpose import sentence
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import family_of, language_of
from freshgraph.languages.target import Target
from freshgraph.outline import Outline

_DOCUMENTS = (".md", ".mdx", ".markdown", ".rst")
_TITLE = re.compile(r"^# +(.+)|^(\S.*)\n={3,} *$", re.MULTILINE)


def is_code(path: str) -> bool:
    return family_of(path) not in (None, "markdown") or needs_graph(path)


def surface(path: str, source: Outline) -> str:
    """A model's words about a file are kept through edits that leave its exports alone."""
    names = sorted(export.name for export in source.exports)
    return hashlib.sha256(ascii([path, names]).encode()).hexdigest()[:16]


class Files:
    def __init__(self, project: CodeIndex, paths: list[str], answers: Mapping[str, Answer]) -> None:
        self.project, self._answers = project, answers
        self.program = program = project
        self._demand: dict[str, Counter[str]] = {}
        self._by_surface = {answer.surface: answer for answer in answers.values()}
        code = list(filter(is_code, paths))
        program.load(code)
        self.links = Links(program, code)
        self._test_files = {path for path in code if project.is_test(path) and not _inline(path)}
        self._nearest = Nearest(program, self.links, self._test_files)
        self.uses: dict[str, dict[str, int]] = defaultdict(dict)  # user: file: how many names
        for path, users in self.links.users.items():
            for user, names in users.items():
                self.uses[user][path] = len(names)
        wanted = [path for path in paths if path.endswith(_DOCUMENTS) or is_readme(path)]
        self.texts = {
            path: language_of(path).decode(data or b"") for path, data in program.tree.read(wanted)
        }

    def demand(self, path: str) -> Counter[str]:
        """For each top-level name of a file, how many other files use it."""
        if path not in self._demand:
            defined = self.program.names(path).defined
            used = (name for names in self.links.users.get(path, {}).values() for name in names)
            self._demand[path] = Counter(name for name in used if name in defined)
        return self._demand[path]

    def file(self, path: str) -> File:
        name = path.rpartition("/")[2]
        if not is_code(path):
            return File(path, name, purpose=_title(self.texts.get(path, "")))
        source, demand = self.program.outline(path), self.demand(path)
        test = path in self._test_files
        exports = [] if test else self._exports(path)
        blob = self.program.files[path]
        answer = self._answers.get(blob) or self._by_surface.get(surface(path, source))
        purpose, main = (answer.purpose, "") if answer else _purpose(path, source, exports, demand)
        packages = sorted(self.links.outside.get(path, ()))
        standard = [package for package in packages if is_standard(family_of(path), package)]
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
            imports=sorted(self.links.imports.get(path, ())),
            outside=[package for package in packages if package not in standard],
            standard=standard,
            dependents=self._dependents(path),
            tests=[] if test else self._tests(path),
            covers=covers,
            namesake=next((used for used in covers[:1] if likeness(path, used)), ""),
            weight=len(self.links.users.get(path, ())),
        )

    def _exports(self, path: str) -> list[str]:
        """Its own before those that it passes on, and the most depended on first."""

        def worth(export: tuple[str, Target]) -> tuple[bool, int, bool]:
            if not export[1].symbols:
                return True, 0, True
            home, definition = export[1].symbols[0]
            return home != path, -self.demand(home)[definition.name], definition.kind == "variable"

        return [name for name, _ in sorted(self.program.exports(path).items(), key=worth)]

    def _dependents(self, path: str) -> list[str]:
        users = (user for user in self.links.users.get(path, ()) if user not in self._test_files)
        shipped = self.program.is_shipped
        return sorted(users, key=lambda user: (not shipped(user), distance(user, path), user))

    def _tests(self, path: str) -> list[str]:
        own = [path] if self.project.is_test(path) else []
        return own + self._nearest.tests(path)

    def _covers(self, test: str) -> list[str]:
        used = self.uses.get(test, {})
        return sorted(used, key=lambda path: (-likeness(test, path), -used[path], path))


def _inline(path: str) -> bool:
    """A Rust file holds its own tests, and is source all the same."""
    return family_of(path) == "rust" and "/tests/" not in f"/{path}"


def is_readme(path: str) -> bool:
    return path.rpartition("/")[2].lower() in ("readme", "readme.md", "readme.rst", "readme.txt")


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
