"""Writing profiles: a voice guide and samples, the repository's over the user's."""

import os
import re
from pathlib import Path
from typing import NamedTuple

import platformdirs

from freshgraph import limits
from freshgraph.errors import FreshgraphError
from freshgraph.settings import read_small

DEFAULT = "default"
GUIDE, SAMPLES = "voice.md", "samples"

_STARTER = """\
# Voice

Say here how the text should sound: who speaks, how formally, which words to use and to avoid.

- Put the point first.
- Prefer short sentences and plain words.
"""


class Profile(NamedTuple):
    guide: str
    guide_file: Path | None
    samples: list[Path]


def folder(root: Path, name: str, *, local: bool) -> Path:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise FreshgraphError(f"{name!r} is no profile name.", "Use letters, digits and dashes.")
    if not local:
        return platformdirs.user_config_path("freshgraph", appauthor=False) / "prose" / name
    place = root / ".freshgraph" / "prose" / name
    # A repository could point these at any file of the user's.
    for path in (place / GUIDE, place / SAMPLES):
        if path.resolve() != root.resolve() / path.relative_to(root):
            raise FreshgraphError(f"{path} is behind a symbolic link.", "Put a copy there.")
    return place


def load(root: Path, name: str) -> Profile:
    layers = [folder(root, name, local=local) for local in (True, False)]
    if name != DEFAULT and not any(layer.is_dir() for layer in layers):
        raise FreshgraphError(
            f"There is no profile {name}.", f"Run `freshgraph prose init {name}`."
        )
    guide = next((layer / GUIDE for layer in layers if (layer / GUIDE).is_file()), None)
    samples = [layer / SAMPLES for layer in layers if _holds_samples(layer / SAMPLES)]
    return Profile(read_small(guide) if guide else "", guide, samples)


def scaffold(root: Path, name: str, *, local: bool) -> tuple[Path, bool]:
    """The profile's folder, and whether its guide is new."""
    place = folder(root, name, local=local)
    (place / SAMPLES).mkdir(parents=True, exist_ok=True)
    try:
        with (place / GUIDE).open("x", encoding="utf-8") as guide:
            guide.write(_STARTER)
    except FileExistsError:
        return place, False
    return place, True


def _holds_samples(samples: Path) -> bool:
    """agy gets the whole folder, so all in it has to be a plain file of modest size."""
    files = size = 0
    for parent, folders, names in os.walk(samples):
        for path in (Path(parent, name) for name in folders + names):
            if path.is_symlink() or not (path.is_file() or path.is_dir()):
                raise FreshgraphError(
                    f"The sample {path} is not a plain file.", "Put a copy there."
                )
        files += len(names)
        size += sum(Path(parent, name).stat().st_size for name in names)
        if files > limits.PROSE_FILES or size > limits.PROSE_BYTES:
            most = f"{limits.PROSE_FILES} files and {limits.PROSE_BYTES // limits.MIB} MiB"
            raise FreshgraphError(f"{samples} holds too much.", f"Keep it within {most}.")
    return files > 0
