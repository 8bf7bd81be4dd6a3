"""The interface that every language has. Its defaults describe a file that nothing is known of."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from freshgraph.outline import Definition, Import, Outline
from freshgraph.outline.draft import empty
from freshgraph.outline.model import Level
from freshgraph.paths import base_name, folder_of, stem_of
from freshgraph.text import decode

if TYPE_CHECKING:
    from freshgraph.languages.break_rules import BreakRules
    from freshgraph.languages.checks import Checks
    from freshgraph.languages.framework import Framework, Request
    from freshgraph.languages.packaging import Packaging
    from freshgraph.languages.program import Program
    from freshgraph.languages.resolver import Resolver
    from freshgraph.languages.runner import Runner
    from freshgraph.languages.selection_rules import SelectionRules
    from freshgraph.languages.target import Reference, Symbol


class Language:
    """A subclass imports its larger parts when they are asked for, so that commands start fast."""

    name = ""
    # The extensions of each dialect, with spaces between. Reports name the dialect.
    dialects: Mapping[str, str] = {}
    titles: Mapping[str, str] = {}  # of the dialects whose name is not just capitalised
    level: Level = "none"  # "none" has no outlines
    platform = ""  # languages that can call each other share one
    is_code = False
    is_document = False
    is_auxiliary = False  # projects in any language have a few such files, not worth a build
    runs_apart = False  # it is always a process of its own, which no other language links to
    is_native = False  # a program in any language may link to it
    uses_graph = False  # its references come from Graphify's edges

    # Reading

    def decode(self, data: bytes) -> str:
        return decode(data)

    def read(self, dialect: str, text: str) -> Outline:
        return empty("", "no parser for this kind of file")

    def implicit_words(self, definition: Definition) -> Iterable[str]:
        """Further words by which a definition may refer to other code."""
        return ()

    def implied_words(self, text: str) -> Iterable[str]:
        """Names that a file uses without spelling them, for a search of its text."""
        return ()

    # Modules

    index_stems: Sequence[str] = ()  # of the files that an import names by their folder
    doc_stems: Sequence[str] = ()  # of other files that document their folder
    package_scoped = False  # the files of a package see each other's names with no import
    folder_is_module = False  # an import names a folder, and a type's methods may be anywhere in it
    detached_members = False  # a type's methods may be defined in other files
    lists_exports = False  # what a file exports can change while its definitions do not
    cycles_hurt = False  # an import cycle can fail, so a new one is worth a warning

    def module_name(self, path: str) -> str:
        """What an import of the file calls it."""
        if self.folder_is_module or stem_of(path) in self.index_stems:
            return base_name(folder_of(path))
        return stem_of(path)

    def describes_folder(self, path: str) -> bool:
        """Whether the comment at the top of the file is about its whole folder."""
        return stem_of(path) in (*self.index_stems, *self.doc_stems, base_name(folder_of(path)))

    def module_identity(self, path: str, outline: Outline) -> Hashable:
        """What must stay the same for importers not to notice that a definition moved."""
        return path

    def outside_package(self, imported: Import) -> str:
        """The package that an import of foreign code asks for; "" if it names none."""
        return imported.module or imported.name

    def is_standard(self, package: str) -> bool:
        """Whether such a package comes with the language."""
        return False

    # References

    constructors: Sequence[str] = ()  # the names of methods that calling a class runs
    # Member names of several words that the language's own library has too. A call of one on a
    # value of unknown type is no sign that it means a member of ours.
    library_members: frozenset[str] = frozenset()

    def resolver(self, program: "Program") -> "Resolver":
        from freshgraph.languages.resolver import Resolver

        return Resolver(program)

    def frameworks(self) -> Sequence[type["Framework"]]:
        return ()

    def routers(self) -> Sequence[type["Framework"]]:
        """The frameworks that only add entry points. Most answers need not load them."""
        return ()

    makes_requests = False  # `requests` may find some

    def requests(self, dialect: str, text: str) -> Sequence["Request"]:
        """The HTTP requests of a file."""
        return ()

    def references_to(self, program: "Program", symbol: "Symbol") -> Iterable["Reference"]:
        """References that no resolver finds, to a symbol of any language on this platform."""
        return ()

    def is_constructor(self, definition: Definition) -> bool:
        if definition.kind != "method":
            return False
        return definition.short in self.constructors or definition.has("constructor")

    # Changes and breaks

    checks_types = True  # a changed type or a removed overload can break a caller
    blank_name = ""  # a definition of this name cannot be used, so it is the file's own code
    has_overloads = True  # if not, namesakes in one file are variants for a platform or trait
    decorator_format = "@{}"

    def checks_every_edit(self, path: str) -> bool:
        """Whether an edit that names nothing new can break the file: see `Checks.inside`."""
        return False

    def checks(self, program: "Program") -> "Checks":
        from freshgraph.languages.checks import Checks

        return Checks(program)

    def break_rules(self, base: "Program", head: "Program") -> "BreakRules":
        from freshgraph.languages.break_rules import BreakRules

        return BreakRules(base, head)

    # Files

    # The names of files that mark the root of a project. One may start with `*`.
    manifests: Sequence[str] = ()
    # Regular expressions for a whole file name. They are tried on files of every language.
    build_files = ""  # they set how code is built or tested
    project_files = ""  # for a basic language, they mark the root of a project
    lock_files = ""
    generated_files = ""

    # A regular expression for the last part of a path, or two: the files that `packaging` reads.
    package_files = ""
    workspace_files: Sequence[str] = ()  # they list a workspace's members, and are no manifests

    def is_manifest(self, path: str) -> bool:
        return any(fnmatchcase(base_name(path), name) for name in self.manifests)

    def packaging(self, program: "Program") -> "Packaging":
        from freshgraph.languages.packaging import Packaging

        return Packaging(program)

    def is_library_folder(self, program: "Program", folder: str) -> bool:
        """Whether a folder that is named like one of tests is shipped all the same."""
        return False

    # Tests

    inline_tests = False  # a source file may hold its own tests

    def names_test(self, name: str) -> bool:
        """Whether a file's name marks it as a test, or as a helper of tests."""
        return False

    def test_signs(self, outline: Outline) -> str:
        """ "tests" if the file defines tests, "maybe" if it may generate some, or else ""."""
        return "tests" if any(each.test for each in outline.definitions) else ""

    def find_tests(self, program: "Program", paths: Sequence[str]) -> Iterable[str]:
        """Which of this language's files its usual runners take for tests."""
        return (path for path in paths if self.names_test(base_name(path)))

    def selection_rules(self, program: "Program") -> "SelectionRules":
        from freshgraph.languages.selection_rules import SelectionRules

        return SelectionRules(program)

    def runners(self, program: "Program") -> Sequence["Runner"]:
        """The first that takes a test file runs it."""
        return ()
