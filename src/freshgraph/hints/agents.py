"""The marked block in AGENTS.md. Every other byte of that file stays as it was."""

import re
from pathlib import Path

from freshgraph.errors import FreshgraphError
from freshgraph.files import write_atomic
from freshgraph.hints.markers import INDEX, MAP, RULE

FILE = "AGENTS.md"

_BLOCK = f"""<!-- freshgraph hints: begin -->
Start at `{INDEX}`: it routes to each folder, whose `{MAP}` names dependents and tests.
{RULE} If it is missing, run `freshgraph hints init`.
<!-- freshgraph hints: end -->
"""
_OURS = re.compile(
    rb"(\r?\n)?<!-- freshgraph hints: begin -->(?:(?!<!-- freshgraph).)*?"
    rb"<!-- freshgraph hints: end -->(\r?\n)?",
    re.DOTALL,
)


def add(root: Path) -> bool:
    """Returns whether the file changed."""
    path = root / FILE
    if path.is_symlink():
        raise FreshgraphError(
            f"{FILE} is a symlink, and nothing is written through one.",
            f"Add a line that points to {INDEX} to the file behind it.",
        )
    old = path.read_bytes() if path.exists() else b""
    if b"\0" in old:
        raise FreshgraphError(f"{FILE} is not UTF-8 text.", "Save it as UTF-8.")
    if _OURS.search(old):
        return False
    text = f"\n{_BLOCK}" if old else _BLOCK
    _replace(path, old + (text.replace("\n", "\r\n") if b"\r\n" in old else text).encode())
    return True


def remove(root: Path) -> bool:
    path = root / FILE
    if path.is_symlink() or not path.is_file():
        return False
    rest, found = _OURS.subn(_joint, path.read_bytes())
    if found and rest:
        _replace(path, rest)
    elif found:
        path.unlink()
    return bool(found)


def _joint(block: re.Match[bytes]) -> bytes:
    """The line break before the block goes with it, unless that would join two lines."""
    text, start = block.string, block.start()
    joins = text[:start][-1:] not in (b"", b"\n") and block.end() < len(text)
    return (block[1] or block[2] or b"") if joins else b""


def _replace(path: Path, data: bytes) -> None:
    mode = path.stat().st_mode if path.exists() else None
    write_atomic(path, data, durable=True)
    if mode is not None:
        path.chmod(mode)
