"""The affected report. Its field names are the JSON keys, which are a contract."""

from dataclasses import dataclass, field
from typing import Literal

from freshgraph.impact.broken.model import Broken as Broken
from freshgraph.impact.broken.model import Unknown as Unknown
from freshgraph.json_form import UNLESS_EMPTY

Change = Literal["added", "removed", "renamed", "moved", "signature", "body", "docs"]
Reach = Literal["added", "removed", "changed", "affected"]
Evidence = Literal["resolved", "inferred", "name", "observed"]


@dataclass(frozen=True)
class Changed:
    """A symbol that the change edits."""

    name: str  # qualified inside its file, with no `()`
    path: str
    line: int  # in the head; for a removed symbol, in the base
    change: Change
    kind: str = ""  # function, method, class, constant, import, module, ...
    how: str = ""  # in words: "new required `ttl`"
    was: str | None = None  # `path::name` before a rename or move
    public: bool = False
    breaks_api: bool = False  # public, and a caller outside the repository could break
    callers: list[str] = field(default_factory=list)  # `path::name`, not touched by the change
    tests: list[str] = field(default_factory=list)  # the likeliest test files for this symbol
    may_be_tested: bool = False  # some selected test may run it, even if none stands out


@dataclass(frozen=True)
class Affected:
    """A symbol that depends on the change."""

    name: str
    path: str
    line: int
    depth: int
    evidence: Evidence  # the weakest link of the chain
    via: list[str]  # `path::name` of each step, from what this uses back to the changed symbol
    relation: str = "uses"  # to the first step: calls, imports, overrides, inherits, mentions, ...
    origin: str = ""  # `path:line` of the changed line where the chain ends


@dataclass(frozen=True)
class EntryPoint:
    """A route, command or task that the change reaches."""

    kind: Literal["http", "command", "task", "page"]
    label: str  # "PUT /api/items/{id}"; a prefix that cannot be worked out is "…"
    name: str  # of its handler
    path: str
    line: int  # in the head; for a removed one, in the base
    change: Reach
    via: list[str] = field(default_factory=list)  # as for `Affected`; empty unless affected


@dataclass(frozen=True)
class Package:
    """One of the repository's own packages."""

    name: str
    path: str  # its folder; "." for the root
    change: Reach
    via: list[str] = field(default_factory=list)  # packages, from what it uses to a changed one
    evidence: Literal["", "used", "declared"] = ""  # for an affected one: how it depends on that


@dataclass(frozen=True)
class Upgrade:
    """An outside package whose version changed."""

    name: str  # of a package from outside the repository
    old: str | None  # None if it is new
    new: str | None  # None if it was dropped
    path: str  # the lock file or manifest
    direct: bool = True  # a manifest asks for it, and not only another package
    importers: list[str] = field(default_factory=list)  # the files that import it
    through: list[str] = field(default_factory=list)  # imported packages that depend on it


@dataclass(frozen=True)
class Unused:
    """A private symbol whose last use was removed."""

    name: str
    path: str
    line: int


@dataclass(frozen=True)
class Blind:
    """A line at which a chain may go on unseen."""

    path: str
    line: int
    reason: str


@dataclass(frozen=True)
class SelectedTest:
    """A test file that may run the change."""

    path: str
    likely: bool
    why: str
    runner: str | None = None  # None if none is known, or its project's settings leave it out
    ids: list[str] = field(default_factory=list, metadata=UNLESS_EMPTY)  # if these tests are enough


@dataclass(frozen=True)
class Dependency:
    """A new import between two folders."""

    source: str  # a folder that did not import from `target` before
    target: str
    path: str  # with `line`, the import that makes it
    line: int


@dataclass(frozen=True)
class Owner:
    """A code owner of changed or affected files."""

    owner: str
    paths: list[str]


@dataclass(frozen=True)
class Report:
    """All that is known of one change."""

    base: str  # a commit
    head: str  # a commit, "staged" or "worktree"
    changed: list[Changed] = field(default_factory=list)
    broken: list[Broken] = field(default_factory=list)  # certain
    suspect: list[Broken] = field(default_factory=list)  # probable
    affected: list[Affected] = field(default_factory=list)
    tests: list[SelectedTest] = field(default_factory=list)  # the safe set, likeliest first
    unknown: list[Unknown] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)  # set when it answers "what if?"
    all_tests: str | None = None  # why every test is selected, when it is
    test_commands: list[list[str]] = field(default_factory=list)  # argv that run the selection
    levels: dict[str, str] = field(default_factory=dict)  # language: "full" or "basic"
    dependencies: list[Dependency] = field(default_factory=list)
    cycles: list[list[str]] = field(default_factory=list)  # new import cycles, as paths
    owners: list[Owner] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # fallbacks taken, and what was not checked
    entry_points: list[EntryPoint] = field(default_factory=list)
    packages: list[Package] = field(default_factory=list)  # of a repository that has several
    upgrades: list[Upgrade] = field(default_factory=list)
    unused: list[Unused] = field(default_factory=list)  # private, and the last use was removed
    blind: list[Blind] = field(default_factory=list)  # where a chain may go on unseen
    # Of each file in a row above that is no ordinary source: "test", "example", "generated",
    # "vendored" or "document".
    kinds: dict[str, str] = field(default_factory=dict)
