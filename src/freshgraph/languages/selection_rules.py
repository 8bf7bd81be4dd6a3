"""What a language adds to test selection: the ways in which code runs though no use names it."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import ClassVar

from freshgraph.languages.nodes import EVERY, SPAWNS, CallGraph, Node, blind
from freshgraph.languages.program import Program
from freshgraph.languages.target import Reference, Symbol
from freshgraph.outline import Definition, Import, Use
from freshgraph.paths import ancestors, base_name, folder_of, within


class SelectionRules:
    """The defaults add nothing. A rule that is in doubt must let more code run, never less."""

    # Regular expressions for the start of an import from outside, when test code makes it.
    PROCESS_MODULES: ClassVar[str] = ""  # they start other programs
    BROWSER_MODULES: ClassVar[str] = ""  # they drive the application from outside
    CONTAINER_MODULES: ClassVar[str] = ""  # they find the application's code by scanning

    # Regular expressions for the whole name of an outside package.
    TEST_TOOLS: ClassVar[str] = ""  # they take part in tests that do not import them
    OTHER_TOOLS: ClassVar[str] = ""  # linters and the like, which take part in none
    LOADS_PACKAGES_BY_NAME: ClassVar[bool] = False  # one that nothing imports may run all the same

    LISTING: ClassVar[frozenset[str]] = frozenset()  # the functions that list a folder
    OWN_PLACE_WORDS: ClassVar[frozenset[str]] = frozenset()  # by them, code finds where it lies
    ENVIRONMENT_LOADERS: ClassVar[frozenset[str]] = frozenset()  # they read `.env` files unasked

    MODULES_ARE_VALUES: ClassVar[bool] = False  # code that holds a module can get at all its names
    IMPLICIT_RECEIVER: ClassVar[bool] = False  # a bare name may be a member
    TYPES_ARE_HINTS: ClassVar[bool] = False  # an annotation neither loads nor picks what it names
    EXPORTS_EVERY_NAME: ClassVar[bool] = False  # so an export adds nothing to its definition
    FOLLOWS_PROCESSES: ClassVar[bool] = False  # `programs` covers all that a new process can run

    def __init__(self, program: Program) -> None:
        self.program = program

    # Where tests start

    def test_roots(self, test: str) -> Iterable[Node]:
        """What running a test file runs of that file."""
        return [(test, EVERY)]

    def harness(self, folder: str) -> Iterable[Node]:
        """What a runner loads before each test file in or below a folder."""
        return ()

    def is_harness(self, path: str) -> bool:
        """Whether a runner loads it for all the tests of its folder, by its name alone."""
        return False

    def is_mock(self, path: str) -> bool:
        """Whether a runner may load it in the place of another module."""
        return False

    def is_shared_setup(self, definition: Definition) -> bool:
        """Whether one run of this part of a harness serves several test files."""
        return False

    def isolated_folder(self, test: str) -> str:
        """The folder outside which no change concerns this test, or ""."""
        return ""

    def add_tree_edges(self, graph: CallGraph) -> None:
        """Add the edges that start at this language's own events."""

    def programs(self) -> Iterable[Node]:
        """What a process that a test starts may run."""
        return ()

    def test_settings(self, name: str, text: str) -> object:
        """What a manifest or a build file says that can change the result of a test.

        The packages that `Packaging.read` finds, and their versions, are left out.
        """
        return text

    # Loading a file

    def loaded_with(self, path: str) -> Iterable[Node]:
        """What loading a file sets off, beside its imports and its own code."""
        return ()

    def compiled_with(self, path: str) -> Sequence[str]:
        """The files that are built with this one. The first must give the same list."""
        return ()

    def joins_folder(self, path: str) -> bool:
        """Whether a new file runs whenever another file of its folder is loaded."""
        return False

    def script_lines(self, path: str) -> range:
        """The lines that run only when the file is started as a program."""
        return range(0)

    def holders(self, symbol: Symbol) -> dict[int, Node]:
        """For lines of a file's own code that only store a value: the node that keeps it."""
        return {}

    def loadable(self) -> Iterable[tuple[str, str]]:
        """The files that a computed import can load, each with a word that a string must hold."""
        return ()

    def is_loadable(self, path: str) -> bool:
        """Whether the imports of `loadable` could load a new file."""
        return False

    def loaders_of(self, path: str) -> Iterable[Symbol]:
        """The definitions whose computed imports fit a file."""
        return ()

    def computed_uses(self, symbol: Symbol) -> Iterable[Reference]:
        """The lines that compute a name which may be that of a definition, or of a module."""
        return ()

    def concerned_by(self, added: Symbol) -> Iterable[Symbol]:
        """The code whose meaning a new definition may change, beside the users of its name."""
        return ()

    # When a definition runs

    def runs_on_import(self, symbol: Symbol) -> bool:
        """Whether loading its file is enough to put a top-level definition to work."""
        return False

    def triggers(self, symbol: Symbol) -> Iterable[Node]:
        """The nodes that put a definition to work once its file is loaded."""
        return ()

    def comes_with_class(self, owner: Symbol, member: Definition) -> bool:
        """Whether a member can run as soon as its class is in use, with no use of its name."""
        # Interfaces, reflection and computed names reach whatever is visible.
        if member.exported or member.kind != "method" or member.decorators:
            return True
        return self.program.language(owner.path).is_constructor(member)

    def fixture_name(self, definition: Definition) -> str | None:
        """The name by which tests ask their runner for its result, if they can."""
        return None

    def is_memoised(self, definition: Definition) -> bool:
        """Whether a later call may get the result of an earlier one without running it."""
        return False

    def active_doc(self, symbol: Symbol) -> str | None:
        """Its documentation, if that is surely a part of what it does, as a command's help is."""
        return None

    def readable_doc(self, definition: Definition) -> str:
        """What running code can read of its documentation."""
        return ""

    # What a definition runs

    def uses_and_strings(self, symbol: Symbol) -> tuple[list[Use], list[str]]:
        """Those of its uses and strings that can lead to other code at run time."""
        return symbol.definition.uses, symbol.definition.strings

    def add_edges(self, graph: CallGraph, symbol: Symbol) -> None:
        """Add what a definition sets off by reflection, by a convention or in another process."""

    def of_import(self, path: str, imported: Import, files: list[str]) -> Iterator[Node]:
        """What an import sets off, beside loading the `files` of ours that it names."""
        if files or not self.program.looks_like_test(path):
            return
        if _starts_with(self.PROCESS_MODULES, f"{imported.module}.{imported.name}"):
            yield SPAWNS
        if _starts_with(self.BROWSER_MODULES, imported.module):
            yield blind(path, imported.line, "a browser may reach any served code", "servers")
        if _starts_with(self.CONTAINER_MODULES, imported.module):
            yield blind(path, imported.line, "a framework finds the code to run by scanning")

    def of_unresolved(self, symbol: Symbol, use: Use) -> Iterable[Node] | None:
        """What a name that was not found may run; None for any definition of that name."""
        return None

    def of_string(self, symbol: Symbol, text: str) -> Iterator[Node]:
        """The code that a string may name."""
        return ((other, EVERY) for other in self.files_at(symbol.path, text))

    def files_at(self, path: str, text: str) -> Iterator[str]:
        """The code files that a string in `path` may be the path of, from any folder around it."""
        if "." not in text and "/" not in text:
            return
        program, ending, folder = self.program, text.lstrip("./"), folder_of(path)
        for other in self.code_named(base_name(ending)):
            start, matched, extension = f"/{other}".rpartition(f"/{ending}")
            if not matched or (extension and extension[0] != "."):
                continue
            if extension and program.language(other) is not program.language(path):
                continue
            # A test may also join the string to a folder of its fixtures.
            is_fixture = folder and within(other, folder) and program.looks_like_test(path)
            if is_fixture or start[1:] in ancestors(path):
                yield other

    def code_named(self, name: str) -> Iterator[str]:
        """The code files that have a name, with or without their extension."""
        paths = self.program.from_paths(_by_name).get(name, ())
        return (path for path in paths if self.program.language(path).is_code)


def _by_name(paths: Collection[str]) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    for path in paths:
        name = base_name(path)
        for key in (name, name.rpartition(".")[0]):
            files.setdefault(key, []).append(path)
    return files


def _starts_with(modules: str, name: str) -> bool:
    return bool(modules and re.match(rf"(?:{modules})\b", name))
