"""C#'s rules for test selection.

A type that is in use can run all of its members, since interfaces, operators, serializers and
containers reach them unnamed. Where a look-up finds nothing, every namesake counts.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from freshgraph.languages.csharp import declared
from freshgraph.languages.csharp.checks import resolver_of
from freshgraph.languages.csharp.projects import elements
from freshgraph.languages.nodes import EVERY, SPAWNS, CallGraph, Node, blind, node_of
from freshgraph.languages.program import Program
from freshgraph.languages.resolver import TYPES
from freshgraph.languages.selection_rules import SelectionRules
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE, Definition, Import
from freshgraph.paths import stem_of
from freshgraph.text import word_set

# By these, a framework or the code itself finds types that nothing names.
_SCANS = re.compile(
    r"\w*Assembl(?:y|ies)(?!Name$|Qualified|Initialize|Cleanup)\w*(?<!Attribute)"
    r"|\w*WebApplicationFactory|AlbaHost|AppDomain|DistributedApplicationTestingBuilder|TestServer"
    r"|(?:Add|Map|Use)(?:Carter|Controller\w*|FastEndpoints|Mediator|Mvc\w*|Razor\w+|Wolverine)"
    r"|AddApplication(?:Async)?|Migrate(?:Async)?|UseOrleans|UseStartup"
    r"|HtmlRenderer|InitializeComponent|RazorLight\w*|\w*ViewEngine"  # they run markup
)
# The compiler calls extension methods of these names for loops, queries and the like.
_UNNAMED_EXTENSIONS = word_set("""
    Add Deconstruct GetAsyncEnumerator GetAwaiter GetEnumerator GetPinnableReference Select
    SelectMany Where
""")
_CLIENTS = word_set("FlurlClient GrpcChannel HttpClient RestClient RestService")
_PROCESSES = word_set("Cli Process ProcessStartInfo")
_FOREIGN_PROJECTS = (".fsproj", ".vbproj", ".vcxproj")
_DESCRIPTIVE = word_set("""
    Authors Company Copyright Description PackageIcon PackageLicenseExpression PackageProjectUrl
    PackageReadmeFile PackageReleaseNotes PackageTags RepositoryType RepositoryUrl Title
""")


class CSharpSelection(SelectionRules):
    BROWSER_MODULES = "Microsoft.Playwright|OpenQA.Selenium|PuppeteerSharp"
    CONTAINER_MODULES = "Aspire.Hosting|Bunit|Reqnroll|TechTalk.SpecFlow|Volo.Abp"
    TEST_TOOLS = ".*"  # a package's namespaces are not known, and it may rewrite the build
    LISTING = word_set("EnumerateFiles EnumerateFileSystemEntries GetFiles GetFileSystemEntries")
    IMPLICIT_RECEIVER = True
    EXPORTS_EVERY_NAME = True

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._resolver = resolver_of(program)
        self._namespaces = self._resolver.namespaces
        self._shared: dict[str, list[Node]] = {}

    def test_settings(self, name: str, text: str) -> object:
        try:
            every = elements(text)
        except ValueError:
            return text
        kept = (each for each in every if each.tag not in _DESCRIPTIVE)
        return [(each.tag, each.attrib, (each.text or "").strip()) for each in kept]

    def comes_with_class(self, owner: Symbol, member: Definition) -> bool:
        return True

    def loaded_with(self, path: str) -> Iterable[Node]:
        project = self._resolver.projects.of(path)
        if project.path not in self._shared:
            self._shared[project.path] = list(self._with_project(path))
        return self._shared[project.path]

    def _with_project(self, path: str) -> Iterator[Node]:
        """What takes part whenever any code of a project runs."""
        projects = self._resolver.projects
        yield from ((other, MODULE) for other in self._namespaces.project_wide(path))
        for other in self._namespaces.declaring(declared.RUNS_UNASKED):
            if projects.sees(path, other):
                yield other, EVERY
        for name in _UNNAMED_EXTENSIONS:
            methods = self._resolver.extension_methods(name)
            yield from (node_of(each) for each in methods if projects.sees(path, each.path))
        own = projects.of(path)
        if any("Xunit.DependencyInjection" in name for name in own.packages):
            yield from self._types_named("Startup")
        for project in projects.seen_from(path).values():
            if project.path.endswith(_FOREIGN_PROJECTS):
                yield blind(path, 1, f"it may run `{project.path}`, which is not followed")

    @cached_property
    def _components(self) -> set[str]:
        """The classes that a build makes of Razor files."""
        return {stem_of(path) for path in self.program.files if path.endswith(".razor")}

    def add_edges(self, graph: CallGraph, symbol: Symbol) -> None:
        node, definition = node_of(symbol), symbol.definition
        for target in self._targets(symbol):
            graph.edge(node, target)
        for word in filter(_SCANS.fullmatch, {*definition.names, *definition.attributes}):
            uses = definition.uses_of(word)
            if uses and not self.program.resolve(*symbol, uses[0]).found:
                graph.edge(node, blind(symbol.path, uses[0].line, f"`{word}` may load any type"))
        for word in self._components.intersection((*definition.names, definition.short)):
            reason = f"the markup of `{word}` may run any code"
            graph.edge(node, blind(symbol.path, definition.line, reason))
        for call in definition.calls if "GetType" in definition.attributes else ():
            if call.name == "GetType" and call.arguments and call.arguments[0].text is None:
                graph.edge(node, blind(symbol.path, call.line, "`GetType` may load any type"))
        if self.program.looks_like_test(symbol.path) and _PROCESSES.intersection(definition.names):
            graph.edge(node, SPAWNS)
        if self.program.looks_like_test(symbol.path) and _CLIENTS.intersection(definition.names):
            reason = "a client may reach any served code"
            graph.edge(node, blind(symbol.path, definition.line, reason, "servers"))

    def _targets(self, symbol: Symbol) -> Iterator[Node]:
        resolver, definition = self._resolver, symbol.definition
        if definition.kind in TYPES:
            yield from map(node_of, resolver.parts(symbol))
        for name in definition.names:
            # With an arity or as a member, the name may mean something else than it does alone.
            types = resolver.top_level(symbol, name, "").symbols
            yield from map(node_of, types) if types else self._types_named(name)
        for name in definition.attributes:
            if any(
                not self.program.resolve(*symbol, use).found for use in definition.uses_of(name)
            ):
                yield from self._types_named(name)
        for name in {*definition.names, *definition.attributes}:
            for other in self._namespaces.declaring(declared.extension_word(name)):
                if resolver.projects.may_see(symbol.path, other):
                    yield other, EVERY

    def _types_named(self, name: str) -> Iterator[Node]:
        for each in {name, name.removesuffix("Attribute")}:
            word = declared.type_word(each)
            yield from ((path, EVERY) for path in self._namespaces.declaring(word))

    def of_import(self, path: str, imported: Import, files: list[str]) -> Iterator[Node]:
        yield from super().of_import(path, imported, files)
        yield from map(node_of, self.program.imported(path, imported).symbols)

    def of_string(self, symbol: Symbol, text: str) -> Iterator[Node]:
        yield from super().of_string(symbol, text)
        if "." in text:
            yield from self._types_named(text.rpartition(".")[2])

    # New code that matters though nothing new names it

    def loaders_of(self, path: str) -> Iterator[Symbol]:
        if declared.PROJECT_WIDE in self.program.outline(path).module.fields:
            yield from self._modules_seeing(path)

    def concerned_by(self, added: Symbol) -> Iterator[Symbol]:
        path, definition = added
        if definition.has("unasked"):
            yield from self._modules_seeing(path)
        if definition.kind in TYPES:
            yield from self._resolver.parts(added)
        if definition.has("extension") and definition.short in _UNNAMED_EXTENSIONS:
            yield from self._modules_seeing(path)
        elif definition.has("extension"):  # it may be a better fit for a call that was there
            for other in self.program.mentioning([definition.short], path):
                uses = self.program.names(other).uses_of(definition.short)
                yield from (Symbol(other, user) for user, _ in uses)

    def _modules_seeing(self, path: str) -> Iterator[Symbol]:
        language, projects = self.program.language(path), self._resolver.projects
        for other in self.program.files:
            if self.program.language(other) is language and projects.sees(other, path):
                yield Symbol(other, self.program.outline(other).module)
