"""Whether git will call us. `status` asks, so this costs a few git calls and small reads."""

from typing import NamedTuple

from freshgraph.git import hooks as git
from freshgraph.git.repo import Repo
from freshgraph.git.tracked import staged_under
from freshgraph.hooks import config_hooks, folders, hook_files, managers, migration, record, scripts
from freshgraph.hooks.config_hooks import ConfigHook
from freshgraph.hooks.folders import HooksFolder, Kind
from freshgraph.hooks.scripts import CHECK_HOOKS, HOOKS

INIT = "freshgraph init"
_EDIT_SHARED = "freshgraph init --edit-shared-hooks"
_SYNC_STAGES = ("post-commit", "post-checkout", "post-merge", "post-rewrite")


class Health(NamedTuple):
    text: str
    fix: str = ""  # a command
    is_fault: bool = False  # and not a choice of the user's, or an extra that is absent
    is_off: bool = False  # by a git setting of the user's
    installed: bool = True


def describe(repo: Repo) -> str:
    """One line for `status` and `init`, with the fix if there is one."""
    state = health(repo)
    if state.fix:
        return f"{state.text}; run `{state.fix}`"
    return state.text


def health(repo: Repo) -> Health:
    if not (scripts.home(repo) / "run.sh").exists():
        return _through_pre_commit(repo)
    if migration.relay_blocks_lfs(repo):
        return _fault("from another version of freshgraph, and keeping Git LFS from uploading")
    if (python := scripts.lost_environment(repo)) is not None:
        return _fault(f"dead: freshgraph is no longer installed at {python}")
    installed = record.load(repo)
    if installed is None or not scripts.are_current(repo):
        return _fault("from another version of freshgraph")

    folder = folders.current(repo)
    if folder.kind is Kind.NONE:
        return Health("off: core.hooksPath names no folder", is_off=True)
    if folder.kind is Kind.VISIBLE and (hidden := _hidden_hooks(repo, installed.ignored)):
        return _fault(f"hiding {', '.join(hidden)} from git, which was ours and is now yours")
    if git.version(repo) >= config_hooks.FIRST_GIT:
        return _of_config_hooks(repo, folder, installed.hook_files)
    if not installed.hook_files:
        return _fault("not run: they are in git's config, which needs git 2.54")
    return _of_hook_files(folder)


def pre_commit_runs(repo: Repo, hook_id: str, stage: str) -> bool:
    """Whether git starts pre-commit or prek at this stage, with one of our hooks listed."""
    return managers.pre_commit_lists(repo, hook_id) and stage in _pre_commit_stages(repo)


def _fault(text: str, fix: str = INIT) -> Health:
    return Health(text, fix, is_fault=True)


def _hidden_hooks(repo: Repo, ignored: list[str]) -> list[str]:
    """The scripts that someone has put in place of one of ours, and that git still ignores."""
    hidden = []
    for name in ignored:
        text = scripts.content(repo.root / name)
        if text and scripts.HEADER not in text and not staged_under(repo, name):
            hidden.append(name)
    return hidden


def _of_config_hooks(repo: Repo, folder: HooksFolder, has_files: bool) -> Health:
    configured = config_hooks.read(repo)
    if missing := config_hooks.missing(configured):
        return _fault(f"missing: {', '.join(missing)}")
    if settings := config_hooks.disabled(configured):
        return Health(f"installed, but turned off by {', '.join(settings)}", is_off=True)
    if has_files and (for_older := _of_hook_files(folder)).is_fault:
        return Health(f"installed; for an older git, {for_older.text}", for_older.fix)
    return Health("installed")


def _of_hook_files(folder: HooksFolder) -> Health:
    missing = hook_files.missing(folder)
    if not missing:
        if hook_files.displaced_lfs_scripts(folder):
            return Health("installed, and running the hooks that Git LFS could not install", INIT)
        return Health("installed")

    installable = hook_files.installable(folder, edit_shared=False)
    if folder.kind is Kind.VISIBLE:  # `init` takes those names only for a gate
        installable = [name for name in installable if name not in CHECK_HOOKS]
    if any(name in installable for name in missing):
        if len(missing) == len(HOOKS) and folder.kind is not Kind.DEFAULT:
            return _fault(f"not run: git looks for hooks in {folder.path}")
        return _fault(f"missing: {', '.join(missing)}")

    editable = hook_files.installable(folder, edit_shared=True)
    if not any(name in editable for name in missing):
        return _fault(
            f"not run at {', '.join(missing)}: the hook in {folder.path} cannot take a line of "
            "ours, so have it run `freshgraph hook sync` (or `hook broken`), or use git 2.54",
            fix="",
        )
    reason = f"{folder.path} is shared with others, and git before 2.54 has no other place"
    if set(missing) <= set(CHECK_HOOKS):
        return Health(
            f"installed, without the check at {', '.join(missing)}: {reason}", _EDIT_SHARED
        )
    if len(missing) == len(HOOKS):
        return _fault(f"not run: {reason}", _EDIT_SHARED)
    return _fault(f"not run at {', '.join(missing)}: {reason}", _EDIT_SHARED)


def _through_pre_commit(repo: Repo) -> Health:
    not_installed = Health("not installed", INIT, installed=False)
    if not managers.pre_commit_lists(repo, "freshgraph-sync"):
        return not_installed
    stages = _pre_commit_stages(repo)
    program = "pre-commit"
    if "prek" in stages.values() or (repo.root / "prek.toml").exists():
        program = "prek"
    if program == "pre-commit" and not stages and git.hooks_paths(repo):
        return not_installed  # and pre-commit would refuse to

    wanted = list(_SYNC_STAGES)
    if managers.pre_commit_lists(repo, "freshgraph-broken"):
        wanted += CHECK_HOOKS
    missing = [name for name in wanted if name not in stages]
    if not missing:
        return Health(f"installed through {program}")
    fix = " ".join([f"{program} install", *(f"-t {name}" for name in missing)])
    if missing == ["pre-merge-commit"]:
        return Health(f"installed through {program}, without the check of merge commits", fix)
    return _fault(f"missing from {program}: {', '.join(missing)}", fix)


def _pre_commit_stages(repo: Repo) -> dict[str, str]:
    configured: dict[str, ConfigHook] = {}
    if git.version(repo) >= config_hooks.FIRST_GIT:
        configured = config_hooks.read(repo)
    return managers.pre_commit_stages(folders.current(repo).path, configured)
