"""Real git repositories for tests."""

import io
import json
import subprocess
import sys
from pathlib import Path

from freshgraph.workspace import Workspace

# `a.py` defines `f`; `b.py` calls it from `g`; `test_b.py` calls `g`; `test_c.py` is unrelated.
BASIC = {
    "a.py": "def f():\n    return 1\n",
    "b.py": "from a import f\n\n\ndef g():\n    return f()\n",
    "test_b.py": "from b import g\n\n\ndef test_g():\n    assert g() == 1\n",
    "test_c.py": "def test_c():\n    assert len('c') == 1\n",
}

FRESHGRAPH = (sys.executable, "-P", "-m", "freshgraph")


def _as_text(output):
    return io.TextIOWrapper(io.BytesIO(output), "utf-8").read()


class Repository:
    def __init__(self, root: Path):
        self.root = root

    @classmethod
    def create(cls, root, files=None, *init_options):
        """A new repository on `main`; with `files`, they are its first commit."""
        root.mkdir(parents=True)
        repository = cls(root)
        repository.git("init", "-q", "-b", "main", *init_options)
        if files:
            repository.commit(files)
        return repository

    def clone(self, root, *options):
        self.git("clone", "-q", *options, self.root.as_uri(), str(root))
        return Repository(root)

    def run(self, *argv, check=True, **options):
        # Not in text mode, in which Windows would give the program CRLF for each line of `input`.
        if "input" in options:
            options["input"] = options["input"].encode()
        done = subprocess.run(argv, cwd=self.root, capture_output=True, **options)
        done.stdout, done.stderr = _as_text(done.stdout), _as_text(done.stderr)
        assert not (check and done.returncode), f"{argv}: {done.stdout}{done.stderr}"
        return done

    def git(self, *args, **options):
        return self.run("git", *args, **options).stdout.strip()

    def freshgraph(self, *args, **options):
        """The real command in a process of its own. The `cli` fixture is quicker."""
        return self.run(*FRESHGRAPH, *args, **options)

    def write(self, files):
        """Text or bytes by path; None deletes."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def workspace(self):
        """Use it in a `with`."""
        return Workspace.open(self.root)

    def graph(self):
        return json.loads((self.root / "graphify-out/graph.json").read_bytes())

    def labels(self):
        return {node["label"] for node in self.graph()["nodes"]}
