"""What a hint template is given. docs/hints.md lists these names, so they are a contract."""

from dataclasses import dataclass, field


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


@dataclass(frozen=True)
class Folder:
    path: str  # "" for the root
    name: str
    purpose: str
    tags: list[str]
    weight: int  # how many files outside it depend on it
    files: list[File]
    folders: list["Folder"]
    symbols: list[Symbol]  # of all that it holds, the most depended on first
    workflows: list[Workflow]
    dependents: list[str]  # folders outside it, each ending in "/"
    dependencies: list[str]
    kinds: list[str]  # the endings of its files' names, commonest first
    tests_only: bool  # all of its code is tests and their helpers
