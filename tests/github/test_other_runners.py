"""Container jobs, several uses in one run, GitHub's cap on outputs, and other platforms' pins."""

import json
import os
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from freshgraph.github.comment import MARKER
from tests.github.world import DROP_F, EDIT_F, ZEROS
from tests.support.repos import Repository

PLATFORMS = {
    "linux": ("linux", "Linux", "posix", "x86_64"),
    "Intel Mac": ("darwin", "Darwin", "posix", "x86_64"),
    "Apple silicon": ("darwin", "Darwin", "posix", "arm64"),
    "Windows": ("win32", "Windows", "nt", "AMD64"),
}


@pytest.fixture
def foreign(world, monkeypatch):
    """A pull request's event, and a checkout of it that belongs to another user."""
    event = world.pull_request(EDIT_F)
    checkout = world.checkout(event.ref)
    (checkout.root / "src").mkdir()
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        checkout.run("chown", "-R", "1001", ".")
    else:
        monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "dubious ownership" in checkout.run("git", "status", check=False).stderr
    return event, checkout


@pytest.mark.parametrize("folder", [".", "src"])
def test_the_checkout_may_belong_to_another_user(world, foreign, folder):
    event, checkout = foreign
    inside = Repository(checkout.root / folder)
    assert world.run(event, checkout=inside, WORKSPACE=checkout.root).tests == ["test_b.py"]


def test_another_users_repository_above_the_workspace_is_not_trusted(world, foreign):
    event, checkout = foreign
    inside = Repository(checkout.root / "src")
    assert (
        "Run actions/checkout"
        in world.run(event, checkout=inside, code=2, WORKSPACE=inside.root).log
    )


def test_each_name_keeps_its_own_comment(world, github):
    for change in (EDIT_F, DROP_F):
        event = world.pull_request(change)
        jobs = [world.run(event, f"--name={name}") for name in ("", "api", "api-v2")]
    headline = jobs[0].summary.partition("\n")[0]
    assert "1 break" in headline
    plain, api, api_v2 = github.bodies()
    assert plain.startswith(f"{MARKER}\n{headline}\n")
    report = plain.removeprefix(f"{MARKER}\n")
    assert api == f"<!-- freshgraph:report api -->\n`api`\n\n{report}"
    assert api_v2 == f"<!-- freshgraph:report api-v2 -->\n`api-v2`\n\n{report}"
    assert "letters, digits" in world.run(event, "--name=a --> b", code=2).log


def test_a_matrix_past_the_cap_on_job_outputs_names_folders(world):
    folders = [f"services/{'long_' * 20}{number}/tests" for number in range(4)]
    tests = [f"{folder}/test_{n}.py" for folder in folders for n in range(1100)]
    blob = world.origin.git("rev-parse", "HEAD:test_c.py")
    listing = "".join(f"100644 {blob}\t{path}\0" for path in tests)
    world.origin.git("switch", "-q", "--orphan", "many")
    world.origin.git("update-index", "-z", "--index-info", input=listing)
    world.origin.git("commit", "-q", "-m", "Many tests")
    job = world.run(world.push(ZEROS, "many"), "--shards=2", checkout=world.origin)
    assert sorted(job.tests) == sorted(tests)
    assert len(job.outputs["tests"].encode("utf-16")) > 1_000_000
    shards = [shard["tests"] for shard in json.loads(job.outputs["matrix"])["include"]]
    assert shards == [folders[::2], folders[1::2]]
    assert "`matrix` names the folders" in job.log


@pytest.mark.parametrize("platform", PLATFORMS)
def test_every_dependency_has_one_pin_on_each_platform(platform):
    keys = ("sys_platform", "platform_system", "os_name", "platform_machine")
    environment = dict(zip(keys, PLATFORMS[platform], strict=True))

    def applies(requirement, extras=()):
        if requirement.marker is None:
            return True
        return any(requirement.marker.evaluate(environment | {"extra": e}) for e in ("", *extras))

    lines = (Path(__file__).parents[2] / "constraints.txt").read_text("utf-8").splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    pinned = [pin.name for pin in pins if applies(pin)]
    installed = {canonicalize_name(each.name): each for each in metadata.distributions()}
    waiting, seen = [Requirement("freshgraph")], set()
    while waiting:
        needed = waiting.pop()
        name = canonicalize_name(needed.name)
        assert name == "freshgraph" or pinned.count(name) == 1, name
        if name in installed and (name, *needed.extras) not in seen:
            seen.add((name, *needed.extras))
            requirements = map(Requirement, installed[name].requires or ())
            waiting += [each for each in requirements if applies(each, needed.extras)]
    assert ("pyjwt", "crypto") in seen
