"""MSBuild's projects: which files each compiles, which others it sees, and what it may generate."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from xml.etree import ElementTree

from freshgraph.languages.csharp.library import IMPLICIT_USINGS
from freshgraph.languages.sources import Sources
from freshgraph.paths import ancestors, base_name, folder_of, join, within
from freshgraph.text import word_set

PROJECT_FILE = "*.csproj"

_SHARED_SETTINGS = ("Directory.Build.props", "Directory.Build.targets")
_HERE = re.compile(r"\$\((?:MSBuildThisFileDirectory|MSBuildProjectDirectory)\)/?")
# A build turns these into classes.
_GENERATOR_INPUTS = tuple(
    word_set(".aspx .axaml .cshtml .feature .g4 .graphql .proto .razor .resx .tt .xaml .xsd")
)
_GENERATING_ITEMS = ("AdditionalFiles", "Analyzer", "Exec", "OpenApiReference", "Protobuf")
_GENERATOR = re.compile(r"Generat|Grpc|Mediator|NSwag|Refit|Source(?!Link|$)|Vogen", re.IGNORECASE)


def elements(text: str) -> list[ElementTree.Element]:
    """All those of an MSBuild file. Raises ValueError if it is invalid."""
    try:
        root = ElementTree.fromstring(re.sub(r"^\s*<\?xml.*?\?>", "", text))
    except ElementTree.ParseError as error:
        raise ValueError(f"not valid XML: {error}") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return list(root.iter())


def listed(element: ElementTree.Element, attribute: str = "Include") -> list[str]:
    words = element.get(attribute, "").replace("\\", "/").split(";")
    return [word.strip() for word in words if word.strip()]


class Project:
    """Conditions are not evaluated: what any configuration has counts."""

    def __init__(self, sources: Sources, path: str) -> None:
        self._sources, self.path, self.folder = sources, path, folder_of(path)
        self.is_readable = True
        self._elements: list[tuple[str, ElementTree.Element]] = []  # each with its file's folder
        shared = [join(each, name) for each in ancestors(path) for name in _SHARED_SETTINGS]
        files = [path, *shared] if path else []
        for file in files:  # it grows by those that are imported
            if file not in sources.files:
                continue
            try:
                own = elements(sources.text(file))
            except ValueError:
                own, self.is_readable = [], False
            self._elements += [(folder_of(file), each) for each in own]
            for each in (each for each in own if each.tag == "Import"):
                imported = join(folder_of(file), _HERE.sub("", "".join(listed(each, "Project"))))
                files += [] if imported in files else [imported]

    def items(self, *tags: str) -> list[ElementTree.Element]:
        return [each for _, each in self._elements if each.tag in tags]

    def paths(self, tag: str, attribute: str = "Include") -> Iterator[str]:
        for folder, each in self._elements:
            for written in listed(each, attribute) if each.tag == tag else ():
                start = folder if "ThisFileDirectory" in written else self.folder
                yield join(start, _HERE.sub("", written))

    @cached_property
    def packages(self) -> list[str]:
        """The packages and the loose assemblies that it asks for."""
        tags = "PackageReference", "GlobalPackageReference", "Reference"
        return [name for each in self.items(*tags) for name in listed(each)]

    @cached_property
    def sdk(self) -> str:
        return "".join(each.get("Sdk", "") for each in self.items("Project")[:1])

    @property
    def names(self) -> list[str]:
        given = self.items("AssemblyName", "PackageId", "RootNamespace")
        return [self.path, *(each.text or "" for each in given)]

    @cached_property
    def frameworks(self) -> list[str]:
        targets = (each.text or "" for each in self.items("TargetFramework", "TargetFrameworks"))
        return re.findall(r"[^\s;]+", ";".join(targets))

    @cached_property
    def implicit_usings(self) -> list[str]:
        switches = ((each.text or "").strip().lower() for each in self.items("ImplicitUsings"))
        if next(switches, "") not in ("enable", "true"):
            return []
        removed = {name for each in self.items("Using") for name in listed(each, "Remove")}
        own = (names for ending, names in IMPLICIT_USINGS.items() if self.sdk.endswith(ending))
        return sorted({name for names in own for name in names} - removed)

    @cached_property
    def links_files(self) -> bool:
        """Whether it compiles files from outside its folder."""
        paths = self.paths("Compile")
        if any("$(" in each or not within(each, self.folder) for each in paths):
            return True
        return any(each.endswith(".projitems") for each in self.paths("Import", "Project"))

    def may_take(self, path: str) -> bool:
        """Whether it may use a file of ours that its references to projects do not lead to."""
        if not self.path or not self.is_readable:
            return True
        if any("*" in each or "@(" in each for each in self.paths("ProjectReference")):
            return True
        if any(each.endswith(".projitems") for each in self.paths("Import", "Project")):
            return True
        return any(_matches(path, re.sub(r".*\)", "*", each)) for each in self.paths("Compile"))

    def meets(self, conditions: list[str]) -> bool:
        """Whether some build surely compiles what lies inside these directives."""
        return all(self.defines(each.removeprefix("if ").strip()) for each in conditions)

    def defines(self, symbol: str) -> bool:
        """Whether some build of it surely defines a symbol for `#if`."""
        constants = " ".join(each.text or "" for each in self.items("DefineConstants"))
        if symbol == "DEBUG" or symbol in re.split(r"[\s;]", constants):
            return True
        versions = map(int, re.findall(r"\bnet(\d+)\.0", " ".join(self.frameworks)))
        least = re.fullmatch(r"NET(?:(\d+)_0_OR_GREATER)?", symbol)
        return least is not None and any(each >= int(least[1] or 0) for each in versions)

    def compiles(self, path: str) -> bool:
        inside = path.removeprefix(f"{self.folder}/")
        if self.path and inside.startswith(("bin/", "obj/")):
            return False
        if any(_matches(path, each) for each in self.paths("Compile")):
            return True
        if any(_matches(path, each) for each in self.paths("Compile", "Remove")):
            return False
        switches = self.items("EnableDefaultCompileItems", "EnableDefaultItems")
        if any((each.text or "").strip().lower() == "false" for each in switches):
            return False
        is_modern = any(each.get("Sdk") for each in self.items("Project", "Import"))
        return is_modern or bool(self.items("Sdk")) or not self.path

    @cached_property
    def may_generate(self) -> bool:
        """Whether its build may add types that the repository does not show."""
        if not self.path or not self.is_readable or self.items(*_GENERATING_ITEMS):
            return True
        if self.links_files or any(map(_GENERATOR.search, self.packages)):
            return True
        if any(each.get("OutputItemType") for each in self.items("ProjectReference")):
            return True
        if any(each not in self._sources.files for each in self.paths("ProjectReference")):
            return True  # it may be in a submodule
        inputs = (path for path in self._sources.files if path.endswith(_GENERATOR_INPUTS))
        return any(within(path, self.folder) for path in inputs)


class Projects:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._projects: dict[str, Project] = {}
        self._by_folder: dict[str, Project] = {}
        self._seen_from: dict[str, dict[str, Project]] = {}

    def of(self, path: str) -> Project:
        """The project of a file. Files that have none share one whose path is ""."""
        folder = folder_of(path)
        if folder not in self._by_folder:
            self._by_folder[folder] = self.at(self._sources.nearest(path, PROJECT_FILE) or "")
        return self._by_folder[folder]

    def at(self, manifest: str) -> Project:
        if manifest not in self._projects:
            self._projects[manifest] = Project(self._sources, manifest)
        return self._projects[manifest]

    def every(self) -> list[Project]:
        return [self.at(path) for path in self._all]

    def seen_from(self, path: str) -> dict[str, Project]:
        """A file's project and those that it refers to, directly or not, by their folders."""
        own = self.of(path)
        if own.path not in self._seen_from:
            seen, pending = {own.folder: own}, [own]
            for project in pending:  # it grows
                beside = self._sources.manifests_in(project.folder, PROJECT_FILE)
                written = (each for m in beside for each in self.at(m).paths("ProjectReference"))
                for other in (self.at(each) for path in written for each in self._named(path)):
                    if other.folder not in seen:
                        seen[other.folder] = other
                        pending.append(other)
            self._seen_from[own.path] = seen
        return self._seen_from[own.path]

    def _named(self, written: str) -> list[str]:
        """A path with a property in it, or in another case, is taken by its last part."""
        if written in self._sources.files:
            return [written]
        name = base_name(written).rpartition(")")[2].lower()
        return [path for path in self._all if base_name(path).lower() == name]

    @cached_property
    def _all(self) -> list[str]:
        return [path for path in self._sources.files if path.endswith("proj")]

    def hold_all_of(self, path: str, namespace: str) -> bool:
        """Whether no package and no generator adds to a namespace, as a file sees it."""
        projects, root = self.seen_from(path).values(), namespace.partition(".")[0].lower()
        if not root or any(project.may_generate for project in projects):
            return False
        if any(root in name.lower() for project in projects for name in project.packages):
            return False
        # One that no project is named after may be that of a package which another brings.
        return any(root in name.lower() for project in projects for name in project.names)

    def sees(self, path: str, other: str) -> bool:
        """Whether one file may use the types of another."""
        project = self.of(other)
        if not project.path or not self.of(path).path:  # a project may link such a file
            return True
        return project.folder in self.seen_from(path)

    def may_see(self, path: str, other: str) -> bool:
        """The same, or through a link or a computed reference."""
        if self.sees(path, other):
            return True
        return any(each.may_take(other) for each in self.seen_from(path).values())


def _matches(path: str, pattern: str) -> bool:
    return fnmatchcase(path.lower(), pattern.replace("**/", "*").lower())
