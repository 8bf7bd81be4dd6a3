"""The real `action.yml` under act. Each run installs freshgraph, so one story covers them all."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import yaml

from freshgraph.github.comment import MARKER
from tests.github import actions
from tests.github.standin import TOKEN
from tests.github.world import DROP_F, ZEROS
from tests.support.programs import TOOLS, need

ROOT = Path(__file__).parents[2]
SHIPPED = (
    "action.yml",
    "pyproject.toml",
    "constraints.txt",
    "README.md",
    "LICENSE",
    "src",
    "hooks",
)

# A checkout that another user owns, and settings that a job makes for its own packages.
CONTAINER_JOB = dict.fromkeys(
    ("GIT_TEST_ASSUME_DIFFERENT_OWNER", "PIP_REQUIRE_VIRTUALENV", "PIP_USER", "UV_REQUIRE_HASHES"),
    "1",
)

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="act's host mode needs POSIX")


def moved_python(folder):
    """Like setup-python's in a container: it starts only if the loader is told of its `lib`."""
    python = Path(sys.base_prefix, "bin", "python3")
    library = sysconfig.get_config_var("INSTSONAME")
    if sys.platform != "linux" or f"\0{library}\0".encode() not in python.read_bytes():
        return python  # it needs no library of its own
    # Under a new name, neither the program's own search path nor the system's has the library.
    renamed = library.replace("python", "moved_")
    libraries = Path(sysconfig.get_config_var("LIBDIR"))
    standard = Path(sysconfig.get_path("stdlib"))
    (folder / "lib").mkdir(parents=True)
    (folder / "lib" / renamed).symlink_to(libraries / library)
    (folder / "lib" / standard.name).symlink_to(standard)
    moved = folder / "bin/python"
    moved.parent.mkdir()
    moved.write_bytes(python.read_bytes().replace(library.encode(), renamed.encode()))
    moved.chmod(0o755)
    assert b"shared libraries" in subprocess.run([moved, "-V"], capture_output=True).stderr
    return moved


class Act:
    def __init__(self, world, is_container=True):
        self.job_variables = CONTAINER_JOB if is_container else {}
        self.world, self.folder = world, world.folder / "act"
        self.storage, source = self.folder / "storage", self.folder / "freshgraph"
        self.storage.mkdir(parents=True)
        source.mkdir()
        for name in SHIPPED:
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
        self.python = moved_python(self.folder / "tool-cache")
        self.flags = [
            *("-P", "ubuntu-latest=-self-hosted", "--action-offline-mode"),
            *("--container-daemon-socket", "-", "--no-cache-server"),
            # act's own default addresses are not loopback.
            *("--artifact-server-addr", "127.0.0.1", "--cache-server-addr", "127.0.0.1"),
            f"--local-repository=owner/freshgraph@v1={source}",
            *actions.install(ROOT / "action.yml", self.folder),
        ]

    def run(self, event, inputs, *, passes=True, folder=".", before=None):
        """Returns act's log, and the outputs as the next step saw them."""
        log = self.run_workflow(event, workflow(event.name, inputs, folder, before), passes)
        assert (self.storage / "before").read_text() == (self.storage / "after").read_text()
        return log, json.loads((self.storage / "outputs").read_text())

    def run_workflow(self, event, text, passes=True):
        checkout = self.world.checkout(event.ref)
        (self.folder / "event.json").write_text(json.dumps(event.payload))
        (self.folder / "ci.yml").write_text(text)
        variables = self.world.variables()
        env = {f"GITHUB_{name}": value for name, value in variables.items() if name != "TOKEN"}
        env |= {"STORAGE": self.storage, "CHECKOUT": checkout.root, "GITHUB_REF": event.ref}
        env |= {"BASE_PYTHON": self.python}
        env |= self.job_variables
        done = subprocess.run(
            [
                *(need("act"), event.name, "-e", self.folder / "event.json"),
                *("-W", self.folder / "ci.yml", "-s", f"GITHUB_TOKEN={TOKEN}", *self.flags),
                *(f"--env={name}={value}" for name, value in env.items()),
            ],
            cwd=checkout.root,
            env={
                **os.environ,
                "ACT_DISABLE_VERSION_CHECK": "1",
                "DOCKER_HOST": f"unix://{self.folder}/none.sock",
                "PIP_CACHE_DIR": str(TOOLS / "cache/pip"),
                "UV_CACHE_DIR": str(TOOLS / "cache/uv"),
                "PYTHONDONTWRITEBYTECODE": "",
            },
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=900,
        )
        log = done.stdout + done.stderr
        assert (done.returncode == 0) == passes, log
        return log


def workflow(event, inputs, folder, before):
    """`before` holds the inputs of an earlier use of the action in the same job."""
    python = 'echo "$PATH $VIRTUAL_ENV $pythonLocation $FRESHGRAPH_STORE" >"$STORAGE/{}"'
    steps = [
        {"run": f'cp -R "$CHECKOUT/." "{folder}"' if folder else "true"},
        {"run": python.format("before")},
        {"id": "it", "uses": "owner/freshgraph@v1", "with": inputs},
        {
            "if": "always()",
            "env": {"OUTPUTS": "${{ toJSON(steps.it.outputs) }}"},
            "run": python.format("after") + '; printenv OUTPUTS >"$STORAGE/outputs"',
        },
    ]
    if before:
        steps.insert(2, {"uses": "owner/freshgraph@v1", "with": before})
    return yaml.safe_dump(
        {"on": event, "jobs": {"it": {"runs-on": "ubuntu-latest", "steps": steps}}}
    )


def test_a_push_seeds_a_fork_is_judged_and_its_report_is_relayed(world, github):
    need("act")
    act = Act(world)
    traps = ["venv.py", "pip/__init__.py", "sitecustomize.py", "freshgraph/__init__.py"]
    ran = world.folder / "ran"
    world.commit(dict.fromkeys(traps, f"open({str(ran)!r}, 'w')\n") | {"uv.toml": "?"}, "main")

    _, outputs = act.run(world.push(ZEROS), {"share": True, "shards": 2})
    assert outputs["all-tests"] == "true"
    assert len(json.loads(outputs["matrix"])["include"]) == 2
    (cache,) = act.storage.glob(f"freshgraph-*-{world.tip()}")
    assert any((cache / "memo").iterdir())
    assert world.origin.git("for-each-ref", "refs/freshgraph")

    github.read_only = True
    syntax = f'"; touch {ran}; $(touch {ran})'
    event = world.pull_request(DROP_F, owner="ada", title=syntax, branch="$(id)`id`")
    inputs = {"fail-on": "broken", "working-directory": "my code"}
    other = {"name": "api", "working-directory": "my code"}
    log, outputs = act.run(event, inputs, passes=False, folder="my code", before=other)
    assert "Failed on broken" in log
    assert (outputs["any-affected"], outputs["tests"]) == ("true", '["test_b.py"]')
    declared = yaml.safe_load((ROOT / "action.yml").read_bytes())["outputs"]
    assert all(outputs[name] for name in declared)
    assert (act.storage / "freshgraph-report/report.html").exists()
    assert (act.storage / "freshgraph-report-api/report.html").exists()
    assert len(list(act.storage.glob("freshgraph-*-*-*"))) == 1  # a pull request saves no cache
    assert github.comments == []

    github.read_only = False
    act.run(world.workflow_run(), {}, folder=None, before={"name": "api"})
    named, body = github.bodies()
    assert named.startswith("<!-- freshgraph:report api -->")
    assert body.startswith(MARKER)
    assert f"/blob/{world.tip('refs/pull/7/head')}/b.py#L1" in body
    assert not ran.exists()
