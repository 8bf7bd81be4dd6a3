"""The user's hooks that could not take a line of ours, and so moved out of `.git/hooks`."""

import os
from contextlib import suppress
from pathlib import Path

from freshgraph.git.repo import Repo
from freshgraph.hooks.scripts import HOOKS, kept_folder, set_aside


def move_out(repo: Repo, path: Path, name: str) -> list[str]:
    """Move a hook to where our wrapper calls it. Returns what the user should know."""
    notes = []
    kept = kept_folder(repo) / name
    if os.path.lexists(kept):
        notes.append(set_aside(repo, kept))
    kept.parent.mkdir(exist_ok=True)
    path.rename(kept)
    return notes


def move_back(repo: Repo, wrappers: list[Path]) -> None:
    """Put each hook where its wrapper was, which a hook manager may have renamed."""
    # Under its own name if someone has deleted the wrapper.
    for place in (*wrappers, *(repo.common_dir / "hooks" / name for name in HOOKS)):
        kept = kept_folder(repo) / place.name.partition(".")[0]
        if os.path.lexists(kept) and not os.path.lexists(place):
            kept.rename(place)
    with suppress(OSError):
        kept_folder(repo).rmdir()


def link_neighbours(repo: Repo) -> None:
    """Let a moved hook find the helpers and `<hook>.d` folders that lay beside it."""
    if not any(os.path.lexists(kept_folder(repo) / name) for name in HOOKS):
        return
    for path in (repo.common_dir / "hooks").iterdir():
        if path.suffix != ".sample":
            with suppress(OSError):  # it has moved itself, or there are no links here
                (kept_folder(repo) / path.name).symlink_to(_link_target(path))


def remove_links(repo: Repo) -> None:
    if not kept_folder(repo).is_dir():
        return
    for link in filter(Path.is_symlink, kept_folder(repo).iterdir()):
        if os.readlink(link) == _link_target(repo.common_dir / "hooks" / link.name):
            link.unlink()


def _link_target(path: Path) -> str:
    # A link to another hook has to reach the moved one: the wrapper would call itself.
    return os.readlink(path) if path.is_symlink() else f"../hooks/{path.name}"
