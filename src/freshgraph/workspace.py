"""One worktree with its settings and store: where every operation starts."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from freshgraph import engine, settings
from freshgraph.errors import FreshgraphError
from freshgraph.files import lock
from freshgraph.git import tree as trees
from freshgraph.git.repo import Repo, encode_path
from freshgraph.git.tree import Tree
from freshgraph.git.worktree import of_worktree
from freshgraph.limits import MIB
from freshgraph.store.snapshot import Snapshot
from freshgraph.store.state import State
from freshgraph.store.store import Store

if TYPE_CHECKING:
    from freshgraph.outline.model import Outline

Progress = Callable[[str], None]


def _silent(message: str) -> None:
    """Progress that nobody watches."""


class Workspace:
    """Good for one command or request: open a new one to see new settings."""

    def __init__(self, repo: Repo, cwd: Path, progress: Progress = _silent) -> None:
        self.repo = repo
        self.root = repo.root
        self.cwd = cwd  # where the user stands; relative paths start here
        self.progress = progress
        home = repo.common_dir / "freshgraph"
        moved = os.environ.get("FRESHGRAPH_STORE")
        self.store = Store(Path(moved).expanduser().absolute() if moved else home / "store")
        self.keep = home / "keep"  # what cannot be rebuilt; nothing of ours deletes it
        self.state = State(repo.git_dir / "freshgraph" / "state")
        self.output = repo.root / trees.OUTPUT_FOLDER
        self.graph_file = self.output / "graph.json"

    @classmethod
    def open(cls, folder: Path | str = ".", progress: Progress = _silent) -> Self:
        return cls(Repo.discover(Path(folder)), Path(folder).resolve(), progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.store.close()

    @cached_property
    def settings(self) -> settings.Settings:
        return settings.load(self.root)

    def tree(self, rev: str) -> Tree:
        return trees.of_commit(self.repo, rev)

    def head(self) -> Tree:
        """HEAD; empty before the first commit."""
        return trees.of_head(self.repo)

    def staged(self) -> Tree:
        return trees.of_index(self.repo)

    def worktree(self) -> Tree:
        return of_worktree(self.repo)

    def scoped(self, tree: Tree) -> Tree:
        """Only the files that the user's `scope` and `exclude` let in."""
        if not self.settings.narrows:
            return tree
        return tree.only(filter(self.settings.in_scope, tree.files))

    def relative(self, path: str | Path) -> str:
        """A path that the user typed, from the root and with slashes; "" for the root itself."""
        full = Path(os.path.normpath(self.cwd / path))
        for candidate in (full, full.resolve()):
            if candidate.is_relative_to(self.root):
                return "/".join(candidate.relative_to(self.root).parts)
        raise FreshgraphError(f"{path} is outside the repository.", f"Name a path in {self.root}.")

    def engine_input(self, tree: Tree) -> tuple[Tree, list[str]]:
        """What the engine sees, and which of that lies out of scope and only helps resolution."""
        inside = self.scoped(tree)
        if inside is tree:
            return tree, []
        outside = (path for path in tree.files if path not in inside.files)
        support = sorted(filter(engine.is_resolution_input, outside))
        return tree.only([*inside.files, *support]), support

    def key(self, tree: Tree) -> str:
        """The key of the snapshot of a whole, unscoped tree. It is the same in every clone."""
        given, support = self.engine_input(tree)
        text = "\0".join([engine.identity(), given.id, *support])
        return hashlib.sha256(encode_path(text)).hexdigest()[:32]

    def known(self, tree: Tree) -> Snapshot | None:
        """The tree's snapshot, if that takes no build."""
        if snapshot := self.store.find(self.key(tree)):
            self.store.touch(snapshot.key)
        return snapshot

    def snapshot(self, tree: Tree) -> Snapshot:
        """The tree's snapshot, built if need be. Pass a whole tree: the scope is applied here."""
        if snapshot := self.known(tree):
            return snapshot
        # Only a build of this very tree is worth waiting for.
        turn = self.store.locks / self.key(tree)
        with lock(turn):
            try:
                return self.known(tree) or self._build(tree)
            finally:
                with suppress(OSError):
                    turn.unlink()

    def latest(self) -> Snapshot | None:
        """The snapshot that is likeliest to be near the working tree. Nothing is built."""
        snapshot = self.known(self.head()) or self.store.find(self.state.published().key)
        return snapshot or self.store.find(next(iter(self.store.keys()), ""))

    def outlines(self, tree: Tree, paths: Iterable[str] | None = None) -> Mapping[str, "Outline"]:
        """The outline of each file that has a language and is within the size limit."""
        from freshgraph.store.outlines import Outlines

        return Outlines(self.store.cache, tree, tree.files if paths is None else paths)

    def _build(self, tree: Tree) -> Snapshot:
        from freshgraph.store.building import build_snapshot  # most commands build nothing

        given, support = self.engine_input(tree)
        snapshot = build_snapshot(self.store, self.key(tree), given, support, self.progress)
        self.store.trim(self.settings.store_max_mb * MIB, {self.state.published().key})
        return snapshot
