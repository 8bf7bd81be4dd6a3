"""Our marked blocks in `.git/info/exclude`, which keep generated files out of `git status`."""

import re
from collections.abc import Sequence

from freshgraph.files import lock, write_atomic
from freshgraph.git.repo import Repo


def exclude(repo: Repo, purpose: str, patterns: Sequence[str]) -> None:
    """Make the block for `purpose` hold these patterns. With none, the block goes."""
    path = (repo.common_dir / "info" / "exclude").resolve()
    begin, end = f"# freshgraph {purpose}: begin", f"# freshgraph {purpose}: end"
    block = "".join(f"{line}\n" for line in (begin, *patterns, end)).encode() if patterns else b""
    ours = re.compile(rf"^{begin}\r?$.*?^{end}\r?\n?".encode(), re.DOTALL | re.MULTILINE)

    def edit() -> bytes | None:
        old = path.read_bytes() if path.exists() else b""
        found = ours.search(old)
        if (found[0] if found else b"") == block:
            return None
        rest = ours.sub(b"", old)
        # Ours goes first when their last line is unfinished, so that removing it restores theirs.
        return rest + block if rest.endswith(b"\n") else block + rest

    if edit() is not None:
        with lock(repo.common_dir / "freshgraph" / "exclude.lock"):
            if (text := edit()) is not None:
                write_atomic(path, text)
