"""C#: the namespaces and usings in which a file looks a name up."""

from collections.abc import Iterator

from freshgraph.languages.csharp import declared
from freshgraph.languages.csharp.projects import Projects, listed
from freshgraph.languages.packaging import prefixes
from freshgraph.languages.resolver import TYPES
from freshgraph.languages.sources import Sources
from freshgraph.languages.target import Symbol
from freshgraph.outline import Definition, Import
from freshgraph.outline.model import UNKNOWN

ANY_FILE = "Any.cs"


def arity_of(definition: Definition) -> str:
    return definition.flags.partition("arity=")[2].partition(" ")[0]


class Namespaces:
    def __init__(self, sources: Sources, projects: Projects) -> None:
        self._sources, self._projects = sources, projects
        self._types: dict[str, dict[str, list[Symbol]]] = {}
        self._usings: dict[str, list[Import]] = {}
        self._project_wide: dict[str, list[str]] = {}

    def declaring(self, word: str) -> list[str]:
        """The files that offer one of the words of `declared`."""
        paths = self._sources.implying(word, ANY_FILE)
        self._sources.load(paths)
        return [path for path in paths if word in self._sources.outline(path).module.fields]

    def exists(self, namespace: str) -> bool:
        paths = self._sources.implying(declared.namespace_word(namespace), ANY_FILE)
        word = declared.namespace_word(namespace)
        return any(word in self._sources.outline(path).module.fields for path in paths)

    def types(self, name: str) -> dict[str, list[Symbol]]:
        """The top-level types of a name, by namespace."""
        if name not in self._types:
            table = self._types[name] = {}
            for path in self.declaring(declared.type_word(name)):
                for each in self._sources.names(path).definitions(name):
                    for namespace in self.of(Symbol(path, each)) if each.kind in TYPES else ():
                        table.setdefault(namespace, []).append(Symbol(path, each))
        return self._types[name]

    def is_hidden(self, name: str) -> bool:
        """Whether code that was not read, or the compiler, may declare a type of this name."""
        word = declared.type_word(name)
        for path in self._sources.implying(word, ANY_FILE):
            outline = self._sources.outline(path)
            if outline.problem or UNKNOWN in outline.module.fields.get(word, ""):
                return True
        return False

    def of(self, symbol: Symbol) -> list[str]:
        """The namespace of a definition. Namesakes in one file cannot be told apart."""
        outline = self._sources.outline(symbol.path)
        word = declared.type_word(symbol.definition.name.partition(".")[0])
        if word in (fields := outline.module.fields):
            return fields[word].split("|")
        return [""] if outline.module.has("statements") else outline.package.split() or [""]

    def around(self, symbol: Symbol) -> list[str]:
        """That namespace and those around it, innermost first."""
        every = (each for own in self.of(symbol) if own for each in prefixes(own, "."))
        return [*dict.fromkeys(every), ""]

    def usings(self, path: str) -> list[Import]:
        """Those of a file, and the global ones of its project."""
        if path not in self._usings:
            usings = self._usings[path] = list(self._sources.outline(path).imports)
            for other in self.project_wide(path):
                usings += (
                    each for each in self._sources.outline(other).imports if each.has("global")
                )
            usings += self.usings_in_settings(path)
        return self._usings[path]

    def project_wide(self, path: str) -> list[str]:
        """The files with global usings or attributes that may be compiled with this one."""
        project = self._projects.of(path)
        if project.path not in self._project_wide:
            links = project.links_files
            self._project_wide[project.path] = [
                other
                for other in self.declaring(declared.PROJECT_WIDE)
                if self._projects.of(other) is project
                or not project.path
                or (links and not self._projects.of(other).path)
            ]
        return self._project_wide[project.path]

    def usings_in_settings(self, path: str) -> Iterator[Import]:
        project = self._projects.of(path)
        yield from (
            Import(name, "*", "", 1, "", "global implicit") for name in project.implicit_usings
        )
        for element in project.items("Using"):
            for name in listed(element):
                if alias := element.get("Alias"):
                    module, _, last = name.partition("<")[0].rpartition(".")
                    yield Import(module, last, alias, 1, "", "global")
                else:
                    is_static = element.get("Static", "").lower() == "true"
                    yield Import(name, "*", "", 1, "", "global static" if is_static else "global")

    def opened(self, user: Symbol, using: Import) -> str:
        """The full name of what a using names. One inside a namespace may be relative to it."""
        path = using.module if using.name == "*" else ".".join(filter(None, using.origin))
        for outer in self.around(user)[:-1] if using.has("inner") else ():
            first = path.partition(".")[0]
            if self.exists(f"{outer}.{first}") or outer in self.types(first):
                return f"{outer}.{path}"
        return path

    def levels(self, user: Symbol) -> list[list[str]]:
        """The namespaces whose types a definition sees. An earlier group hides a later one."""
        stars = [e for e in self.usings(user.path) if e.name == "*" and not e.has("static")]
        inner = [self.opened(user, each) for each in stars if each.has("inner")]
        outer = [each.module for each in stars if not each.has("inner")]
        first, *rest = ([each] for each in self.around(user))
        return [first, inner, *rest, outer]
