"""Input far past each stated limit, given to a process with little memory and CPU time."""

import json
import os
import sys

import pytest

from freshgraph.limits import MIB

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")

MEMORY, CPU_SECONDS = 768 * MIB, 60
HUGE = 8 * 1024 * MIB


def capped(repo, *args, **env):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    return repo.freshgraph(*args, check=False, preexec_fn=cap, env={**os.environ, **env})


def hollow(path):
    """A huge file that takes no room."""
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        file.truncate(HUGE)
    return path


def assert_refused(done, cause):
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


def test_a_tree_of_a_billion_files(repo):
    entry = f"100644 blob {repo.git('rev-parse', 'HEAD:a.py')}"
    for _ in range(3):
        tree = repo.git("mktree", input="".join(f"{entry}\t{n}\n" for n in range(1000)))
        entry = f"040000 tree {tree}"
    commit = repo.git("commit-tree", "-m", "Many", tree)
    assert_refused(capped(repo, "sync", "--rev", commit), "more than 500,000 files")


def test_huge_and_deep_files_are_left_out_and_the_rest_is_built(repo):
    deep = "x = " + "[" * 50_000 + "]" * 50_000 + "\n"
    repo.commit({"committed.py": b"x = 1\n" * (4 * MIB), "deep.py": deep, "deep.ts": deep})
    hollow(repo.root / "huge.py")
    done = capped(repo, "sync")
    assert (done.returncode, "f()" in repo.labels()) == (0, True), done.stderr
    left_out = json.loads(capped(repo, "status", "--json").stdout)["left_out"]
    assert {"committed.py", "huge.py"} <= left_out.keys()
    report = json.loads(capped(repo, "affected", "--base", "HEAD~1", "--json").stdout)
    unknown = {row["path"] for row in report["unknown"]}
    assert unknown == {"committed.py", "huge.py", "deep.py", "deep.ts"}
    assert report["all_tests"]


@pytest.mark.parametrize(
    ("name", "command", "cause"),
    [
        ("freshgraph.toml", "sync", "larger than 1 MiB"),
        (".pi-project-map.json", "hints init", "larger than 1 MiB"),
        ("graphify-out/graph.json", "sync --rev HEAD", "larger than 512 MiB"),
    ],
)
def test_a_huge_file_of_ours_is_refused(repo, name, command, cause):
    file = hollow(repo.root / name)
    assert_refused(capped(repo, *command.split()), cause)
    assert file.stat().st_size == HUGE


def test_a_huge_event_is_refused(repo, tmp_path):
    event = str(hollow(tmp_path / "event.json"))
    github = {"GITHUB_EVENT_NAME": "push", "GITHUB_EVENT_PATH": event, "GITHUB_REPOSITORY": "o/r"}
    assert_refused(capped(repo, "ci", **github), "larger than 25 MiB")
