"""Reading many blobs through one git process."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from freshgraph import limits
from freshgraph.errors import FreshgraphError
from freshgraph.git.partial_clone import fetch_absent
from freshgraph.git.repo import Repo

_WORTH_ONE_FETCH = 4


def quoted(path: str) -> str:
    """A path in git's C style, for lists in which a colon or line break would split it."""
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def read_blobs(repo: Repo, ids: list[str], private: Path | None = None) -> Iterator[bytes | None]:
    """Each blob's bytes, in order; None for one over the size limit."""
    if not ids:
        return
    env = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": quoted(str(private))} if private else {}
    if len(ids) >= _WORTH_ONE_FETCH:
        fetch_absent(repo, ids, env)
    with repo.stream("cat-file", "--batch", "--buffer", env=env) as git:
        assert git.stdin and git.stdout
        feeder = threading.Thread(target=_feed, args=(git.stdin, ids), daemon=True)
        feeder.start()
        try:
            for blob in ids:
                yield _next_blob(git.stdout, blob)
        finally:
            git.kill()
            # On Windows that may have ended only a launcher. The real git, which the feeder waits
            # for, stops when its output is closed.
            git.stdout.close()
            feeder.join()


def _feed(pipe: IO[bytes], ids: list[str]) -> None:
    with suppress(OSError), pipe:  # the reader may stop early
        pipe.write("".join(f"{blob}\n" for blob in ids).encode())


def _next_blob(pipe: IO[bytes], blob: str) -> bytes | None:
    header = pipe.readline().split()
    if len(header) == 3:
        size = int(header[2])
        if size > limits.PARSED_FILE_BYTES:
            for start in range(0, size + 1, limits.MIB):
                pipe.read(min(limits.MIB, size + 1 - start))
            return None
        data = pipe.read(size)
        if pipe.read(1) == b"\n":
            return data
    raise FreshgraphError(
        f"git could not read the object {blob}.",
        "A partial clone has to reach its remote; otherwise run `git fsck`.",
    )
