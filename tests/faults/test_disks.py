"""A full disk, a read-only disk and a garbled store."""

import os
import random
import shutil
import sys

import pytest

from tests.support.clean import assert_exact
from tests.support.programs import need
from tests.support.repos import FRESHGRAPH
from tests.support.semantic import assert_enriched, enrich

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits and modes")
NEW = {"new.py": "def new(): ...\n"}


@pytest.fixture
def rich(repo, cli, own_store):
    cli(repo, "sync")
    enrich(repo)
    return repo


@posix
@pytest.mark.parametrize("known", [True, False], ids=["publishing", "building"])
def test_a_full_disk(rich, cli, known):
    import resource

    rich.commit(NEW)
    if known:
        with rich.workspace() as ws:
            ws.snapshot(ws.head())
    before = rich.graph()
    for room in (0, 300, 2000):
        done = rich.freshgraph(
            "sync",
            check=False,
            env={k: v for k, v in os.environ.items() if not k.startswith("COVERAGE")},
            preexec_fn=lambda room=room: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        )
        assert (done.returncode, "Free some space" in done.stderr) == (2, True), done.stderr
        assert rich.graph() == before
    cli(rich, "sync")
    assert_exact(rich.root)
    assert_enriched(rich)


@posix
def test_a_read_only_disk(rich, cli, tmp_path):
    def freshgraph(*args, **env):
        # Modes do not bind root until it gives up this capability.
        bound = [need("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        return rich.run(*bound, *FRESHGRAPH, *args, check=False, env={**os.environ, **env})

    cli(rich, "sync")
    first = rich.git("rev-parse", "HEAD")
    rich.commit(NEW)
    rich.run("chmod", "-R", "a-w", ".")
    try:
        assert freshgraph("check", "--rev", first).returncode == 0
        assert "Graphify" in freshgraph("status").stdout
        assert "b.py" in freshgraph("explain", "f", "--rev", first).stdout
        for command in ("sync", "check"):
            refused = freshgraph(command)
            assert (refused.returncode, "FRESHGRAPH_STORE" in refused.stderr) == (2, True)
        moved = freshgraph("affected", "--base", first, FRESHGRAPH_STORE=str(tmp_path / "store"))
        assert "new.py" in moved.stdout, moved.stderr
    finally:
        rich.run("chmod", "-R", "u+w", ".")
    assert_enriched(rich)


def damage(file, rng):
    data = bytearray(file.read_bytes())
    start = rng.randrange(len(data) + 1)
    how = rng.choice(["truncate", "scribble", "flip", "header"])
    if how == "truncate":
        del data[start:]
    elif how == "flip":
        for place in rng.sample(range(len(data)), min(len(data), 40)):
            data[place] ^= 1 << rng.randrange(8)
    else:
        start, size = (rng.randrange(100), 4) if how == "header" else (start, 3000)
        data[start : start + size] = rng.randbytes(size)
    file.chmod(0o644)
    file.write_bytes(data)


def test_a_garbled_store_heals_itself(rich, cli, tmp_path):
    rich.write(NEW)
    home = rich.root / ".git/freshgraph"
    cli(rich, "sync")
    commands = (["affected", "--json", "f"], ["explain", "--json", "f"])
    expected = [cli(rich, *command).out for command in commands]
    graph = (rich.root / "graphify-out/graph.json").read_bytes()
    shutil.copytree(home, tmp_path / "sound")
    for seed in range(int(os.environ.get("TEST_GARBLE_ROUNDS", 12))):
        rng = random.Random(seed)
        shutil.rmtree(home)
        shutil.copytree(tmp_path / "sound", home)
        for file in sorted(home.glob("st*/**/*")):
            if file.is_file() and rng.random() < 0.7:
                damage(file, rng)
        # With the snapshot lost, `explain` answers without a build and names the file as unseen.
        answers = [cli(rich, *command).out for command in commands]
        assert [each.replace('"unseen": ["a.py"]', '"unseen": []') for each in answers] == expected
        cli(rich, "sync")
        assert [cli(rich, *command).out for command in commands] == expected, seed
        assert (rich.root / "graphify-out/graph.json").read_bytes() == graph, seed
