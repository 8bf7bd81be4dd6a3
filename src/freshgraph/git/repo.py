"""Finding a repository and running git in it."""

import os
import re
import subprocess
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from freshgraph.errors import FreshgraphError
from freshgraph.process import find_program

# Git hands these to hooks. They describe the caller's repository, which may not be ours.
_LOCAL_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
)
# Reading must neither run a configured program nor refresh the user's index.
_QUIET = ("--no-optional-locks", "-c", "core.fsmonitor=")


def git_command(*args: str) -> list[str]:
    """Return the argument list that runs git, naming the program by its full path."""
    program = find_program("git")
    if program is None:
        raise FreshgraphError("git was not found.", "Install it and put it on PATH.")
    return [str(program), *_QUIET, *args]


# Git's advice for a repository of another user. It is the same in every language that git speaks.
_SAFE_DIRECTORY = re.compile(r"git config --global --add safe\.directory .+")


def clean_environment() -> dict[str, str]:
    """Our environment, fit for running git in any folder."""
    kept = {key: value for key, value in os.environ.items() if key not in _LOCAL_VARIABLES}
    return {**kept, "GIT_TERMINAL_PROMPT": "0"}


def decode_path(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def encode_path(path: str) -> bytes:
    return path.encode(errors="surrogateescape")


@dataclass(frozen=True)
class Repo:
    root: Path
    git_dir: Path  # this worktree's
    common_dir: Path  # shared by linked worktrees
    index: Path | None = None  # GIT_INDEX_FILE, when it is meant for this worktree

    @classmethod
    def discover(cls, folder: Path, trusted_root: Path | None = None) -> "Repo":
        """Return the repository around a folder. Any user may own the one at `trusted_root`."""
        if not folder.is_dir():
            raise FreshgraphError(f"{folder} is not a folder.", "Pass a repository to -C.")
        env = clean_environment()
        work_tree = os.environ.get("GIT_WORK_TREE")
        if work_tree and folder.resolve().is_relative_to(Path(work_tree).resolve()):
            named = {"GIT_DIR", "GIT_WORK_TREE"} & os.environ.keys()
            env |= {name: os.path.abspath(os.environ[name]) for name in named}
        elif trusted_root:  # git checks the owner only of a repository that it has to search for
            env |= {"GIT_DIR": str(trusted_root / ".git"), "GIT_WORK_TREE": str(trusted_root)}
        query = ("--show-toplevel", "--git-dir", "--git-common-dir")
        done = _run(["rev-parse", "--path-format=absolute", *query], folder, env)
        paths = decode_path(done.stdout).removesuffix("\n").split("\n")
        if done.returncode and (advice := _SAFE_DIRECTORY.search(decode_path(done.stderr))):
            raise FreshgraphError(
                f"The repository at {folder.resolve()} belongs to another user, so git refuses it.",
                f"If you trust that user, run `{advice[0].strip()}`.",
            )
        if done.returncode:
            raise FreshgraphError(
                f"{folder.resolve()} is not in a git working tree ({_complaint(done)}).",
                "Run `git init` there, or name a repository with -C.",
            )
        if len(paths) != len(query):
            raise FreshgraphError(
                "git did not say where the repository is.",
                "Use git 2.31 or newer, in a folder with no line break in its name.",
            )
        root, git_dir, common_dir = map(Path, paths)
        return cls(root, git_dir, common_dir, _index_override(git_dir))

    @cached_property
    def objects_seen(self) -> set[str]:
        """What a partial clone is known to have, since listing its objects is slow."""
        return set()

    def run(
        self, *args: str, input: bytes = b"", env: Mapping[str, str] | None = None
    ) -> "subprocess.CompletedProcess[bytes]":
        """Run git and hand back its result, whatever its exit code."""
        return _run(list(args), self.root, self.environment(env), input)

    def git(self, *args: str, input: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        """The output of a git command that has to succeed."""
        done = self.run(*args, input=input, env=env)
        if done.returncode:
            raise FreshgraphError(
                f"git {args[0]} failed: {_complaint(done)}.",
                "Fix what git names (`git fsck` checks the repository) and try again.",
            )
        return done.stdout

    def ask(self, *args: str) -> str | None:
        """The one-line answer of a git command, or None when it has none."""
        done = self.run(*args)
        return None if done.returncode else decode_path(done.stdout).removesuffix("\n")

    def stream(self, *args: str, env: Mapping[str, str] | None = None) -> "subprocess.Popen[bytes]":
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        options = {"cwd": self.root, "env": self.environment(env), **pipes}
        return subprocess.Popen(git_command(*args), stderr=subprocess.DEVNULL, **options)

    def environment(self, extra: Mapping[str, str] | None = None) -> dict[str, str]:
        own = {"GIT_DIR": str(self.git_dir), "GIT_WORK_TREE": str(self.root)}
        if self.index:
            own["GIT_INDEX_FILE"] = str(self.index)
        return {**clean_environment(), **own, **(extra or {})}

    def resolve(self, rev: str) -> str | None:
        """The commit that `rev` names, if any."""
        if "\0" in rev or rev.startswith(("-", "^")):
            return None
        if rev.startswith(":/"):  # a search of messages would swallow the suffix
            return self.ask("rev-parse", "--verify", "--quiet", rev)
        return self.ask("rev-parse", "--verify", "--quiet", f"{rev}^{{commit}}")

    def commit(self, rev: str) -> str:
        found = self.resolve(rev)
        if found:
            return found
        if self.resolve("HEAD") is None and rev.startswith("HEAD"):
            raise FreshgraphError("There is no commit yet.", "Make one, or use the working tree.")
        shallow = (self.common_dir / "shallow").exists()
        fetch = "git fetch --unshallow" if shallow else "git fetch"
        raise FreshgraphError(
            f"Unknown revision {rev!r}.", f"Check its spelling, or run `{fetch}`."
        )

    def config(self, pattern: str) -> dict[str, str]:
        """The settings whose names match a regular expression."""
        found = decode_path(self.run("config", "-z", "--get-regexp", pattern).stdout)
        return dict(entry.partition("\n")[::2] for entry in found.split("\0") if entry)

    @cached_property
    def private_objects(self) -> Path:
        """A folder for the blobs of uncommitted files, which lasts as long as this object."""
        import tempfile

        # Git's objects are read-only. On Windows `cleanup` removes those, and `rmtree` does not.
        folder = tempfile.TemporaryDirectory("", "freshgraph-objects-", ignore_cleanup_errors=True)
        weakref.finalize(self, folder.cleanup)
        return Path(folder.name)

    @cached_property
    def filters_off(self) -> dict[str, str]:
        """Environment that keeps git from running filter drivers; empty if there are none."""
        drivers = sorted({key.rpartition(".")[0] for key in self.config(r"^filter\.")})
        off = {"clean": "", "smudge": "", "process": "", "required": "false"}
        return config_environment({f"{d}.{k}": v for d in drivers for k, v in off.items()})


def config_environment(settings: Mapping[str, str]) -> dict[str, str]:
    """Git settings as environment variables, on top of those that the caller passed that way."""
    given = os.environ.get("GIT_CONFIG_COUNT", "")
    first = int(given) if given.isdecimal() else 0
    env = {}
    for number, (key, value) in enumerate(settings.items(), first):
        env[f"GIT_CONFIG_KEY_{number}"], env[f"GIT_CONFIG_VALUE_{number}"] = key, value
        env["GIT_CONFIG_COUNT"] = str(number + 1)
    return env


def _index_override(git_dir: Path) -> Path | None:
    named = os.environ.get("GIT_INDEX_FILE")
    if not named:
        return None
    index = Path(named).resolve()
    of_another_repository = (index.parent / "HEAD").exists() and index.parent != git_dir.resolve()
    return None if of_another_repository or not index.parent.is_dir() else index


def _run(
    args: list[str], folder: Path, env: Mapping[str, str], input: bytes = b""
) -> "subprocess.CompletedProcess[bytes]":
    return subprocess.run(git_command(*args), cwd=folder, env=env, input=input, capture_output=True)


def _complaint(done: "subprocess.CompletedProcess[bytes]") -> str:
    lines = done.stderr.decode(errors="replace").strip().splitlines()
    fatal = [line.removeprefix("fatal: ") for line in lines if line.startswith("fatal: ")]
    return (fatal or lines or [f"exit code {done.returncode}"])[0].rstrip(".")
