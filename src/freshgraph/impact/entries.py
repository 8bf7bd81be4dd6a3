"""Ways into a file other than an import statement: packages, runners, strings and processes."""

import re
from collections.abc import Iterator
from functools import cached_property

from freshgraph.impact.conventions import folders_above, nearest, sample_of, suggests_test
from freshgraph.impact.program import Symbol
from freshgraph.impact.project import Project
from freshgraph.outline import Definition, Import, family_of

_COMPONENTS = (".vue", ".svelte", ".astro", ".mdx", ".marko")
_ASSET = re.compile(r"\.(?!(?:[cm]?[jt]sx?|vue|svelte|astro)$)(?:s?css|less|json|svg|png|txt)\b")
_PROCESSES = re.compile(
    r"(?:subprocess|pexpect|(?:node:)?child_process|execa|os/exec|std\.process|assert_cmd|snapbox"
    r"|trycmd|java\.lang\.ProcessBuilder)\b"
)
# These find the application's code by scanning, or drive it from outside.
_FRAMEWORKS = re.compile(
    r"(?:django|pytest_django|selenium|playwright|@playwright/test|cypress|puppeteer"
    r"|org\.springframework|io\.quarkus|io\.micronaut|io\.cucumber|org\.jboss\.arquillian)\b"
)
_LOADERS = {
    "python": frozenset(
        (
            *("__import__", "import_module", "import_string", "entry_points", "run_module"),
            *("run_path", "spec_from_file_location", "resolve_name"),
        )
    ),
    "java": frozenset(("forName", "ServiceLoader")),
}
_LISTING = ("iter_modules", "walk_packages")
_SCRIPT = re.compile(r"""^if __name__ == ["']__main__["']:.*\n(?:(?:[ \t].*)?\n)*""", re.MULTILINE)
_OTHER_JVM = (".kt", ".scala", ".groovy")
_RUNNER_SETTINGS = re.compile(r"(?:vitest|vite|jest)\.(?:config|workspace)\.")
_SETUP = re.compile(r"""(?:setupFiles\w*|globalSetup|testEnvironment)["']?\s*:\s*(\[[^\]]*|.*)""")
_QUOTED = re.compile(r"""["']([\w<>./-]{3,200})["']""")
_APART = re.compile(r"^docs?/|(?:^|/)(?:__main__|setup|conftest|noxfile)\.py$")


def is_component(path: str) -> bool:
    """Whether it holds script that no outline shows."""
    return path.endswith(_COMPONENTS)


def is_runner_settings(path: str) -> bool:
    return _RUNNER_SETTINGS.match(path.rpartition("/")[2]) is not None


def starts_processes(imported: Import) -> bool:
    return _PROCESSES.match(f"{imported.module}.{imported.name}") is not None


def loads_by_name(path: str, definition: Definition) -> bool:
    loaders = _LOADERS.get(family_of(path) or "", frozenset())
    return not loaders.isdisjoint([*definition.names, *definition.attributes])


class Entries:
    def __init__(self, project: Project) -> None:
        self.project, self.program = project, project.program
        self._files = project.tree.files

    def package_of(self, path: str) -> str:
        """A name for the files that are compiled with this one, or ""."""
        if path.endswith(".go"):
            return folders_above(path)[0] + ("_test.go" if path.endswith("_test.go") else ".go")
        if path.endswith(".rs"):
            return nearest(self.project.tree, path, "Cargo.toml") or "Cargo.toml"
        return ""

    def package(self, name: str) -> list[str]:
        folder = folders_above(name)[0]
        if name.endswith(".go"):
            files = (p for p in self.program.folders[folder[:-1]] if p.endswith(".go"))
            return [p for p in files if name.endswith("_test.go") or not p.endswith("_test.go")]
        inside = (p for p in self._files if p.endswith(".rs") and p.startswith(folder))
        return [p for p in inside if self.package_of(p) == name and not suggests_test(p)]

    def loaded_with(self, path: str) -> list[str]:
        """Importing a Python module runs the `__init__.py` of each package around it."""
        inits = (f"{folder}__init__.py" for folder in folders_above(path))
        return [init for init in inits if init in self._files] if path.endswith(".py") else []

    def script_lines(self, path: str) -> range:
        """The lines under `if __name__ == "__main__"`, which an import does not run."""
        if not path.endswith(".py") or "__main__" not in self.program.outline(path).module.strings:
            return range(0)
        text = self.program.text(path)
        match = _SCRIPT.search(text)
        first = text.count("\n", 0, match.start()) + 1 if match else 0
        return range(first, first + match[0].count("\n")) if match else range(0)

    def has_loader(self, path: str) -> bool:
        return any(self.project.mentions.uses(path, word) for word in _LOADERS["python"])

    def hides_our_code(self, path: str, imported: Import) -> bool:
        """Whether an import that names no file of ours may still run our code."""
        if _FRAMEWORKS.match(imported.module):
            return suggests_test(path) or imported.module.startswith("django")
        if path.endswith(".java"):
            return self._mixes_jvm_languages
        if family_of(path) != "script" or imported.type_only or _ASSET.search(imported.module):
            return False
        return self.program.imported(path, imported).kind == "unknown"

    @cached_property
    def _mixes_jvm_languages(self) -> bool:
        return any(path.endswith(_OTHER_JVM) and "src/" in path for path in self._files)

    def named_by(self, path: str, text: str) -> Iterator[tuple[str, str]]:
        """The files that a string names by path or dotted name, each with a definition or ""."""
        if "." not in text and ":" not in text and "/" not in text:
            return
        yield from ((other, "") for other in self._files_at(path, text))
        parts = text.replace(":", ".").split(".")
        if family_of(path) in ("python", None) and all(map(str.isidentifier, parts)):
            yield from self._dotted(path if family_of(path) else f"{path}.py", parts)
        elif path.endswith(".java"):
            yield from ((other, "") for other in self._by_base_name.get(parts[-1], ()))

    def _files_at(self, path: str, text: str) -> Iterator[str]:
        """From any folder around the file; a test may also mean one of its own fixtures."""
        ending = text.replace("<rootDir>", "").lstrip("./")
        folders = folders_above(path)
        for other in self._by_base_name.get(ending.rpartition("/")[2], ()):
            start, found, rest = f"/{other}".rpartition(f"/{ending}")
            if found and rest[:1] in ("", ".") and not other.endswith("__init__.py"):
                own = suggests_test(path) and other.startswith(folders[0]) and bool(folders[0])
                if own or f"{start}/"[1:] in folders:
                    yield other

    def _dotted(self, path: str, parts: list[str]) -> Iterator[tuple[str, str]]:
        for end in range(len(parts), 0, -1):
            name = parts[end] if end < len(parts) else ""
            imported = Import(".".join(parts[:end]), name, name, 0, "", "")
            if files := self.program.import_files(path, imported):
                target = self.program.imported(path, imported)
                yield from ((found.path, found.definition.name) for found in target.symbols)
                yield from ((other, "") for other in files if target.kind == "module")
                return

    @cached_property
    def _by_base_name(self) -> dict[str, list[str]]:
        """Code by its file's name, with and without the extension."""
        found: dict[str, list[str]] = {}
        for path in self._files:
            if family_of(path) not in (None, "markdown"):
                name = path.rpartition("/")[2]
                for key in (name, name.rpartition(".")[0]):
                    found.setdefault(key, []).append(path)
        return found

    def loadable(self) -> Iterator[tuple[str, str]]:
        """What a computed import can load, each with the word that some string must hold.

        A module that no import statement names needs no word: there is no other way into it.
        """
        self.program.load(self._modules)
        imports = ((p, each) for p in self._modules for each in self.program.outline(p).imports)
        named = {other for pair in imports for other in self.program.import_files(*pair)}
        named.update([init for path in named for init in self.loaded_with(path)])
        for path in self._modules:
            if not self.project.is_test(path) and not sample_of(path):
                word = path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
                alone = path not in named and not suggests_test(path) and not _APART.search(path)
                if alone or path not in named or not path.endswith("__init__.py"):
                    yield path, "" if alone else word

    def discovered_by(self, symbol: Symbol) -> list[str]:
        """The modules that code finds by listing a package, or by adding to a package's name."""
        path, definition = symbol
        if not path.endswith(".py"):
            return []
        if "entry_points" in (*definition.names, *definition.attributes):
            return list(self._declared())
        if any(self.project.mentions.uses(path, word) for word in _LISTING):
            return [other for other in self._modules if not self.project.is_test(other)]
        starts = (text.rstrip(".") or "." for text in definition.strings if text.endswith("."))
        imports = (Import(start, "", "", 0, "", "") for start in starts)
        folders = tuple(
            folders_above(f)[0] for i in imports for f in self.program.import_files(path, i)
        )
        return [other for other in self._modules if other.startswith(folders)]

    @cached_property
    def _modules(self) -> list[str]:
        return [path for path in self.project.visible.files if path.endswith(".py")]

    def around_test(self, path: str) -> Iterator[str]:
        """The files that a runner loads before a test file."""
        for folder in folders_above(path):
            if path.endswith(".py"):
                yield from (p for p in (f"{folder}conftest.py",) if p in self._files)
                yield from self._plugins(folder)
            elif family_of(path) == "script":
                for other in self.program.folders[folder[:-1]]:
                    if is_runner_settings(other) or other == f"{folder}package.json":
                        yield from self._setup_files(other)
                    if is_runner_settings(other) or other.startswith(f"{folder}setupTests."):
                        yield other

    def _plugins(self, folder: str) -> list[str]:
        """Modules that a project gives pytest through an entry point or `-p`."""
        found = []
        for name in ("pyproject.toml", "setup.cfg", "setup.py", "pytest.ini", "tox.ini"):
            text = self.program.text(folder + name)
            modules = (
                re.findall(r"""(?<![\w-])-p["', ]+([\w.]+)""", text) if "pytest" in text else []
            )
            for section in text.split("pytest11")[1:]:
                modules += re.findall(r"""= *["']?([\w.]+)""", section.partition("\n\n")[0])
            for module in modules:
                imported = Import(module, "", "", 0, "", "")
                found += self.program.import_files(f"{folder}conftest.py", imported)
        return found

    def _setup_files(self, settings: str) -> Iterator[str]:
        for value in _SETUP.findall(self.program.text(settings)):
            for name in _QUOTED.findall(value):
                yield from self._files_at(settings, name)

    def programs(self) -> Iterator[tuple[str, str]]:
        """Where a new Python process can start: declared scripts and `__main__.py` files."""
        yield from ((path, "") for path in self._modules if path.endswith("__main__.py"))
        for path in self._manifests:
            for text in re.findall(r"[\w.]{1,200}:[\w.]+", self.program.text(path)):
                yield from self.named_by(path, text)

    def _declared(self) -> Iterator[str]:
        """The modules that a project offers as plug-ins."""
        for path in self._manifests:
            for section in re.split(r"entry[-_]points", self.program.text(path))[1:]:
                for text in re.findall(r"""= *["']?([\w.:]+)""", section.partition("\n\n")[0]):
                    yield from (other for other, _ in self.named_by(path, text))

    @cached_property
    def _manifests(self) -> list[str]:
        names = ("/pyproject.toml", "/setup.cfg", "/setup.py")
        return [
            p for p in self.project.visible.files if f"/{p}".endswith(names) and not sample_of(p)
        ]
