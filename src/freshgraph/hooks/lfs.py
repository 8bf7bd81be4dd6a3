"""Sharing hook files with Git LFS, on a git that has no config-based hooks.

LFS writes four scripts in a fixed order whenever it is used, and stops without a word at the first
that someone else has. The one that uploads, pre-push, comes first, and we never take its place.
"""

import re
from pathlib import Path

from freshgraph.hooks.scripts import MARK, content, our_line

SHARED_HOOKS = ("post-checkout", "post-commit", "post-merge")  # in LFS's order

_SCRIPT = re.compile(rb'#!/bin/sh\ncommand -v git-lfs .*\ngit lfs [\w-]+ "\$@"\n')
# LFS knows a script for its own by this many bytes, less the white space at their end.
_BYTES_COMPARED = 1024


def is_lfs_script(text: bytes) -> bool:
    return bool(_SCRIPT.fullmatch(text))


def with_our_line(script: bytes) -> bytes:
    """LFS's script with a call of us that `git lfs install` does not object to."""
    padding = b" " * max(0, _BYTES_COMPARED - len(script))
    save_status = b"lfs_status=$?" + MARK
    restore_status = b'(exit "$lfs_status")' + MARK
    return script + padding + save_status + our_line() + restore_status


def stand_in_line(name: str) -> bytes:
    """For a script of ours that has LFS's place: runs LFS's hook once LFS has tried to install."""
    pre_push = rb'"${0%[/\\]*}/pre-push"'
    is_lfs = b"grep -q '^command -v git-lfs' " + pre_push + b" 2>/dev/null"
    run = b"git lfs " + name.encode() + b' "$@" || exit'
    return b"if [ -f " + pre_push + b" ] && " + is_lfs + b"; then " + run + b"; fi" + MARK


def intended_script(folder: Path, name: str) -> bytes | None:
    """The script that LFS would have under this name. None if LFS has installed nothing here."""
    pre_push = content(folder / "pre-push")
    if not is_lfs_script(pre_push):
        return None
    return pre_push.replace(b"pre-push", name.encode())
