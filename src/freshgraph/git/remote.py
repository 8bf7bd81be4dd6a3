"""Talking to a remote: asking what it has, fetching what we lack, and pushing one ref."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import sleep

from freshgraph.errors import FreshgraphError
from freshgraph.git.repo import Repo, config_environment, decode_path

# Git sets no time-out of its own on a stalled transfer.
_PATIENCE = {"http.lowSpeedLimit": "1", "http.lowSpeedTime": "120"}
# A fetch of ours adds objects and nothing else: no ref, no tag, no FETCH_HEAD.
_ONLY_OBJECTS = (
    "--quiet",
    "--refmap=",
    "--no-tags",
    "--no-prune",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    "--no-auto-gc",
)
_PASSING = re.compile(rb"(error:|HTTP) (429|5\d\d)\b|timed out|too slow|reset by peer|early EOF")
_DEEPER = ("--deepen=32", "--deepen=256", "--deepen=2048", "--unshallow")


@dataclass(frozen=True)
class Remote:
    repo: Repo
    name: str
    url: str = field(default="", repr=False)  # used in place of the name, when set

    @classmethod
    def find(cls, repo: Repo, name: str | None = None) -> "Remote":
        """The remote of that name; by default `origin`, or the only one."""
        names = (repo.ask("remote") or "").split()
        wanted = name or (names[0] if len(names) == 1 else "origin")
        if wanted not in names:
            mend = "Name one of these:" if names else "Add one with `git remote add`."
            raise FreshgraphError(f"There is no remote called {wanted!r}.", mend, names)
        return cls(repo, wanted)

    def for_pushing(self) -> "Remote":
        """Asks the address that pushes go to, which need not be the one for fetches."""
        url = self.repo.ask("remote", "get-url", "--push", "--", self.name)
        same = url == self.repo.ask("remote", "get-url", "--", self.name)
        return self if same else Remote(self.repo, self.name, url or "")

    def refs(self, *patterns: str) -> dict[str, str]:
        """Ref name to object id, as the remote has them now."""
        rows = self._git("ls-remote", [], patterns).split("\n")[:-1]
        return {ref: target for target, _, ref in (row.partition("\t") for row in rows)}

    def fetch(self, *commits: str) -> None:
        """Get the commits that this clone lacks. A full clone stays full."""
        if lacking := [commit for commit in commits if self._lacks(commit)]:
            # Git offers only refs as common ground, and a detached checkout may have none.
            depth = ["--depth=1", "--negotiation-tip=HEAD"] if _boundary(self.repo) else []
            self._git("fetch", [*_ONLY_OBJECTS, *depth], lacking)

    def fetch_root(self, commit: str) -> None:
        """Get a commit that has no parent, without recording it as a shallow boundary."""
        if self._lacks(commit):
            self._git("fetch", _ONLY_OBJECTS, [commit])

    def merge_base(self, one: str, other: str) -> str | None:
        """The merge base of two commits, deepening a shallow clone until it is certain."""
        self.fetch(one, other)
        for deeper in _DEEPER:
            found = self.repo.ask("merge-base", one, other)
            if not self._cut_short(one, other, found):
                return found
            self._git("fetch", [*_ONLY_OBJECTS, deeper], [one, other])
        return self.repo.ask("merge-base", one, other)

    def has(self, commit: str) -> bool:
        """Whether a branch or tag on the remote leads to the commit."""
        tips = self.refs("refs/heads/*", "refs/tags/*")
        if commit in tips.values() or self._leads_to(commit, [*tips.values()]):
            return True
        # A branch that had it may have moved on since the last fetch.
        query = ("for-each-ref", "--format=%(refname)", "--contains", commit)
        prefix = f"refs/remotes/{self.name}/"
        tracked = (self.repo.ask(*query, prefix) or "").split("\n")
        names = (f"refs/heads/{ref.removeprefix(prefix)}" for ref in tracked)
        moved = [tips[name] for name in names if name in tips]
        if moved:
            self._git("fetch", _ONLY_OBJECTS, moved)
        return self._leads_to(commit, moved)

    def push(self, commit: str, ref: str, expected: str | None) -> None:
        """Point a ref at a commit, if it still points at what we saw (None: nothing)."""
        alone = ("--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no")
        lease = f"--force-with-lease={ref}:{expected or ''}"
        self._git("push", ["--quiet", *alone, lease], [f"{commit}:{ref}"])

    def _lacks(self, commit: str) -> bool:
        # Asked for a commit, a partial clone would fetch it by itself, with all its history.
        no_fetch = {"GIT_NO_LAZY_FETCH": "1"}
        return self.repo.run("cat-file", "-e", commit, env=no_fetch).returncode != 0

    def _cut_short(self, one: str, other: str, found: str | None) -> bool:
        """Whether a (better) merge base could hide behind a shallow boundary."""
        boundary = _boundary(self.repo)
        if not boundary:
            return False
        above = self.repo.git("rev-list", one, other, *([f"^{found}"] if found else []))
        return not boundary.isdisjoint(above.decode().split())

    def _leads_to(self, commit: str, tips: list[str]) -> bool:
        request = "".join([f"{commit}\n", *(f"^{tip}\n" for tip in tips)]).encode()
        return not self.repo.git("rev-list", "-1", "--ignore-missing", "--stdin", input=request)

    def _git(self, verb: str, options: Sequence[str], refs: Sequence[str]) -> str:
        argv = (verb, *options, "--", self.url or self.name, *refs)
        for wait in (1, 4, 0):  # our pushes hold a lease, so they too are safe to repeat
            done = self.repo.run(*argv, env=config_environment(_PATIENCE) | {"LC_ALL": "C"})
            if not (wait and done.returncode and _PASSING.search(done.stderr)):
                break
            sleep(wait)
        if done.returncode:
            lines = done.stderr.decode(errors="replace").strip().splitlines() or ["no reason given"]
            telling = [line for line in lines if "rejected]" in line or line.startswith("fatal: ")]
            said = " ".join((telling or lines)[0].removeprefix("fatal: ").split()).rstrip(".")
            raise FreshgraphError(
                f"git {verb} failed for {self.name}: {said}.",
                "Check the connection and your access to the remote.",
            )
        return decode_path(done.stdout)


@contextmanager
def configured(settings: Mapping[str, str]) -> Iterator[None]:
    """Give settings to every git that starts meanwhile, a partial clone's own fetches included.

    They go through the environment, because they may hold a token and arguments are public.
    """
    extra = config_environment(settings)
    before = {name: os.environ[name] for name in extra if name in os.environ}
    os.environ.update(extra)
    try:
        yield
    finally:
        for name in extra:
            del os.environ[name]
        os.environ.update(before)


def sends_authorization(repo: Repo, url: str) -> bool:
    """Whether git's settings already add an Authorization header to requests for this URL."""
    header = repo.ask("config", "--get-urlmatch", "http.extraheader", url) or ""
    return header.lower().startswith("authorization:")


def parents(repo: Repo, commit: str) -> list[str]:
    """A commit's parents, even those that a shallow clone hides from `HEAD^`."""
    head = repo.git("cat-file", "commit", commit).partition(b"\n\n")[0]
    return [row[7:].decode() for row in head.split(b"\n") if row.startswith(b"parent ")]


def _boundary(repo: Repo) -> set[str]:
    file = repo.common_dir / "shallow"
    return set(file.read_text(encoding="ascii").split()) if file.exists() else set()
