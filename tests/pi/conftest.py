import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from freshgraph.pi.install_paths import SOURCE
from tests.pi.driver import Pi
from tests.pi.model import Model
from tests.support.programs import TOOLS, lacking, need

PROBE = Path(__file__).with_name("probe.ts")
_PASSED_ON = ("HOME", "FRESHGRAPH_STORE", "GIT_CONFIG_NOSYSTEM", "TMPDIR", "LANG")


@pytest.fixture(scope="session")
def node():
    program = need("node")
    version = subprocess.check_output([program, "-p", "process.versions.node"], text=True)
    if tuple(map(int, version.split(".")[:2])) < (22, 19):
        lacking("Node 22.19 or newer")
    return program


@pytest.fixture
def agent_folder(tmp_path, monkeypatch):
    folder = tmp_path / "agent"
    folder.mkdir()
    monkeypatch.setenv("PI_CODING_AGENT_DIR", str(folder))
    return folder


@pytest.fixture
def model():
    model = Model()
    yield model
    model.close()


@pytest.fixture
def built(repo, cli):
    cli(repo, "sync")
    return repo


class Launcher:
    """Starts Pi in an environment made from nothing, so it can reach only the scripted model."""

    def __init__(self, node, agent_folder, model, shared_folder, stack):
        self.agent_folder, self.model, self.stack = agent_folder, model, stack
        self.env = {
            **{k: v for k, v in os.environ.items() if k.startswith("COVERAGE_")},
            "PATH": os.pathsep.join([str(node.parent), str(need("git").parent), os.defpath]),
            "FRESHGRAPH_PATH": str(Path(sys.executable).with_name("freshgraph")),
            "NODE_COMPILE_CACHE": str(shared_folder / "node-cache"),
            "PI_CODING_AGENT_DIR": str(agent_folder),
            "PI_OFFLINE": "1",
            "PI_SKIP_VERSION_CHECK": "1",
            "PI_TELEMETRY": "0",
        }

    def __call__(self, where, *options, extension=SOURCE, env=None, old=False, **settings):
        argv = self.argv("--mode", "rpc", "-e", PROBE, *options, extension=extension, old=old)
        self.configure(**settings)
        cwd = where if isinstance(where, Path) else where.root
        pi = Pi(argv, cwd, self.environment(env), self.model)
        self.stack.callback(pi.close)
        return pi

    def once(self, where, *options, **settings):
        """With no UI."""
        self.configure(**settings)
        return self.run(where, self.argv(*options, extension=SOURCE))

    def run(self, where, argv, env=None):
        options = {"env": self.environment(env), "input": "", "timeout": 120}
        return where.run(*argv, **options)

    def program(self, old=False):
        program = TOOLS / ("npm-old" if old else "npm") / "node_modules/.bin/pi"
        return program if program.exists() else lacking(f"Pi in {program}")

    def argv(self, *options, extension, old=False):
        chosen = ["--offline", "--no-session", "--provider", "mock", "--model", "m"]
        return [self.program(old), *chosen, *(["-e", extension] if extension else []), *options]

    def configure(self, window=128_000, **settings):
        provider = {"baseUrl": self.model.url, "api": "openai-completions", "apiKey": "none"}
        models = [{"id": "m", "contextWindow": window}]
        self.write("models.json", {"providers": {"mock": {**provider, "models": models}}})
        # A busy machine must not make a test miss the time limit.
        self.write("freshgraph.json", {"augmentTimeoutMs": 60_000, **settings})

    def write(self, name, value):
        (self.agent_folder / name).write_text(json.dumps(value))

    def environment(self, more):
        kept = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        return {k: str(v) for k, v in {**kept, **self.env, **(more or {})}.items() if v is not None}


@pytest.fixture
def start(node, agent_folder, model, shared_folder):
    """`start(repo, *pi_options, **freshgraph_settings)` gives a running Pi."""
    if sys.platform == "win32":
        pytest.skip("the driver lists processes with ps")
    with ExitStack() as stack:
        yield Launcher(node, agent_folder, model, shared_folder, stack)
