"""Installing and removing the hooks of all worktrees."""

import os
import re
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from freshgraph.files import lock
from freshgraph.git import hooks as git
from freshgraph.git.exclude import exclude
from freshgraph.git.repo import Repo
from freshgraph.hooks import config_hooks, folders, hook_files, migration, record, scripts
from freshgraph.hooks.folders import HooksFolder, Kind
from freshgraph.hooks.record import Record

_EXCLUDE_BLOCK = "hooks"
_OLDER_GIT_NOTE = (
    "The hooks are now in git's config. If a git older than 2.54 also works here, as an IDE's "
    "may, run `freshgraph init --hook-files`."
)


def install(
    repo: Repo, *, gate: bool, use_files: bool | None = None, edit_shared: bool = False
) -> list[str]:
    """Install or fix the hooks. Returns what the user should know.

    `gate` says that a broken reference is to stop a commit. With `use_files` left out, hook files
    are written if this git needs them or an earlier call wrote some.
    """
    with _lock(repo):
        previous = record.load(repo)
        is_upgrade = previous is None and (scripts.home(repo) / "run.sh").exists()
        installed = previous or Record()
        if use_files is None:
            is_old_git = git.version(repo) < config_hooks.FIRST_GIT
            use_files = is_old_git or installed.hook_files or edit_shared

        notes = []
        if previous is None or migration.has_relay(repo):
            migration.check_nothing_is_lost(repo)
            migration.remove_lefthook_setting(repo)
            notes += _remove_files(repo, installed, keep=[])
            notes += migration.remove_relay(repo)
        if is_upgrade and not use_files:
            notes.append(_OLDER_GIT_NOTE)

        scripts.install(repo)
        # Also for an older git, which ignores them: they take over the day that git is upgraded.
        config_hooks.install(repo)

        in_use = {}
        if use_files:
            in_use = {folders.current(each): each for each in git.worktrees(repo)}
        notes += _remove_files(repo, installed, keep=[folder.path for folder in in_use])
        installed.hook_files = use_files
        for folder, worktree in in_use.items():
            hook_files.give_way(folder)
            if names := _hooks_to_install(folder, gate=gate, edit_shared=edit_shared):
                _remember(installed, worktree, folder)
                record.save(repo, installed)  # first, so that a failure leaves no file forgotten
                notes += hook_files.install(worktree, folder, names)
        installed.ignored = _files_to_ignore(list(in_use))
        record.save(repo, installed)
        exclude(repo, _EXCLUDE_BLOCK, _exclude_patterns(installed.ignored))
        return notes


def uninstall(repo: Repo) -> list[str]:
    """Put back what would be there without us. Returns what the user should know."""
    with _lock(repo):
        config_hooks.remove(repo)
        migration.remove_lefthook_setting(repo)
        notes = _remove_files(repo, record.load(repo) or Record(), keep=[])
        notes += migration.remove_relay(repo)
        exclude(repo, _EXCLUDE_BLOCK, [])
        scripts.remove(repo)
    if not notes and scripts.kept_folder(repo).exists():
        notes.append(f"Hooks that others have since replaced are in {scripts.kept_folder(repo)}.")
    folder = folders.current(repo)
    if hook_files.scripts_with_our_line(folder.path):
        notes.append(
            f"Our lines in {folder.path} stay, since others use them. Here they do nothing."
        )
    return notes


def _lock(repo: Repo) -> AbstractContextManager[bool]:
    return lock(repo.common_dir / "freshgraph" / "hooks.lock")


def _hooks_to_install(folder: HooksFolder, *, gate: bool, edit_shared: bool) -> list[str]:
    names = hook_files.installable(folder, edit_shared=edit_shared)
    # Here our files have to be ignored, and `git add` would miss a hook that the user later writes
    # under the same name. That is likely for pre-commit, so only a gate is worth the risk.
    if folder.kind is Kind.VISIBLE and not gate and not edit_shared:
        return [name for name in names if name not in scripts.CHECK_HOOKS]
    return names


def _remember(installed: Record, worktree: Repo, folder: HooksFolder) -> None:
    if folder.kind in (Kind.DEFAULT, Kind.SHARED):
        return
    root = (folder.worktree or worktree).root.resolve()
    for path in (folder.path, *folder.path.parents):
        name = os.path.relpath(path, root)
        if not path.exists() and name not in installed.created:
            installed.created.append(name)
    installed.folders = sorted({*installed.folders, os.path.relpath(folder.path, root)})


def _remove_files(repo: Repo, installed: Record, keep: list[Path]) -> list[str]:
    """Leave every folder but those to keep, and those that other repositories share."""
    notes = []
    worktrees = git.worktrees(repo)
    paths = [repo.common_dir / "hooks"]
    paths += [each.root / name for each in worktrees for name in installed.folders]
    for path in sorted({path.resolve() for path in paths if path.is_dir()} - set(keep)):
        folder = folders.classify(repo, path)
        if folder.kind is not Kind.SHARED:
            notes += hook_files.remove(repo, folder)
    for worktree in worktrees:
        for name in installed.created:
            with suppress(OSError):  # it is not empty
                (worktree.root / name).rmdir()
    return notes


def _files_to_ignore(in_use: list[HooksFolder]) -> list[str]:
    """Our files that `git status` would show, from their worktree's root."""
    names = set()
    for folder in in_use:
        if folder.kind is Kind.VISIBLE and folder.worktree:
            root = folder.worktree.root.resolve()
            names |= {path.relative_to(root).as_posix() for path in hook_files.made_by_us(folder)}
    return sorted(names)


def _exclude_patterns(names: list[str]) -> list[str]:
    patterns = []
    for name in names:
        literal = re.sub(r"[][*?\\]", r"\\\g<0>", name)
        # prek and lefthook rename the script that they find.
        patterns += [f"/{literal}", f"/{literal}.legacy", f"/{literal}.old"]
    return patterns
