"""The temporary folder that is all that agy sees of a project."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from freshgraph import limits
from freshgraph.errors import FreshgraphError
from freshgraph.workspace import Workspace


class Source(NamedTuple):
    name: str  # a path in the repository, or what the text is
    role: str  # "source", or "original" for the text to edit
    data: bytes

    def about(self) -> dict[str, str]:
        digest = hashlib.sha256(self.data).hexdigest()
        return {"name": self.name, "role": self.role, "sha256": digest}


def named_file(ws: Workspace, path: str, role: str = "source") -> Source:
    real = (ws.cwd / path).resolve()
    name = ws.relative(real)
    if ".git" in name.lower().split("/") or not real.is_file():
        raise FreshgraphError(f"{path} is not a regular file of the project.", "Name one that is.")
    with real.open("rb") as file:
        return Source(name, role, file.read(limits.PROSE_BYTES + 1))


def fill(bundle: Path, sources: list[Source], notes: Mapping[str, str]) -> None:
    """Write read-only copies, their manifest, and our own notes by file name."""
    size = sum(len(source.data) for source in sources)
    if len(sources) > limits.PROSE_FILES or size > limits.PROSE_BYTES:
        most = f"{limits.PROSE_FILES} files and {limits.PROSE_BYTES // limits.MIB} MiB"
        raise FreshgraphError("That is too much to send.", f"Name at most {most}.")
    manifest = []
    for number, source in enumerate(sources, 1):
        # Numbered, so that no copy is taken for an instruction file such as AGENTS.md.
        copy = f"sources/{number:02}-{Path(source.name).name}"
        add(bundle, copy, source.data)
        manifest.append({"file": copy, **source.about()})
    add(bundle, "manifest.json", json.dumps({"version": 1, "files": manifest}, indent=1).encode())
    for name, text in notes.items():
        add(bundle, name, text.encode(errors="replace"))


def add(bundle: Path, name: str, data: bytes) -> None:
    path = bundle / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    path.chmod(0o400)
