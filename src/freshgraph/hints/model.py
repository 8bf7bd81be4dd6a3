"""What a hint template is given. docs/hints.md lists these names, so they are a contract."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class EntryPoint:
    kind: str  # http, command, task or page
    label: str  # "PUT /api/items/{id}"
    name: str  # of its handler; "" for one without a name


@dataclass(frozen=True)
class Protocol:
    """An interface or a base class that several files implement."""

    name: str
    path: str
    members: list[str]  # its public methods
    files: list[str]


@dataclass(frozen=True)
class File:
    path: str
    name: str
    code: bool = False
    test: bool = False
    purpose: str = ""
    main: str = ""  # the symbol whose docstring is the purpose, when the file has none
    model_written: bool = False  # the purpose and the concepts
    concepts: list[str] = field(default_factory=list)
    exports: list[str] = field(default_factory=list)  # the most depended on first
    imports: list[str] = field(default_factory=list)  # paths
    outside: list[str] = field(default_factory=list)  # packages
    standard: list[str] = field(default_factory=list)  # packages that come with the language
    dependents: list[str] = field(default_factory=list)  # paths, without tests
    tests: list[str] = field(default_factory=list)  # paths, nearest first
    covers: list[str] = field(default_factory=list)  # of a test: the files that it uses
    namesake: str = ""  # of a test: the one of those that it is named after
    weight: int = 0  # how many files depend on it
    generated: bool = False
    fixture: bool = False  # material that tests work on
    start: bool = False  # it is named like a program's first file, and no shipped code uses it
    signatures: list[str] = field(default_factory=list)  # of the functions that are used most
    entry_points: list[EntryPoint] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)  # the files whose routes it calls over HTTP


@dataclass(frozen=True)
class Symbol:
    name: str
    path: str
    dependents: int  # files, tests included


@dataclass(frozen=True)
class Workflow:
    symbol: str
    path: str
    tests: list[str]
    command: str  # "" when no runner is known
    adds: str = ""  # a protocol, of which `path` is an example
    registry: str = ""  # the file that lists all of that protocol's implementations
    entry_points: list[str] = field(default_factory=list)  # the labels of those in `path`


@dataclass(frozen=True)
class Folder:
    path: str  # "" for the root
    name: str
    purpose: str
    tags: list[str]  # a model's concepts, then the outside packages that its code uses most
    weight: int  # how many files outside it depend on it
    files: list[File]
    folders: list["Folder"]
    symbols: list[Symbol]  # of all that it holds, the most depended on first
    workflows: list[Workflow]
    dependents: list[str]  # folders outside it, each ending in "/"
    dependencies: list[str]
    kinds: list[str]  # the endings of its files' names, commonest first
    tests_only: bool  # all of its code is tests and their helpers
    code: bool  # it holds some
    generated: bool  # all of its code is
    fixtures: bool
    contents: list[str]  # the names of its folders and files, the most important first
    starts: list[File]  # of all that it holds, those with entry points or that start a program
    protocols: list[Protocol]  # each with only the files in this folder
    tested_in: list[str]  # folders, each ending in "/"
    tests_of: str  # the folder, ending in "/", of the files that its tests are named after
    requests: list[str]  # folders outside it whose routes its code calls, each ending in "/"
    commands: list[str]  # for each runner and project below it, one that runs a test file
