import sys

import pytest

from freshgraph.engine import builder
from freshgraph.git import tree as trees
from freshgraph.git.repo import Repo


class Builder:
    """Builds a repository's HEAD with one memo. Falling back is a failure unless it is expected."""

    def __init__(self, memo):
        self.memo = memo
        self.said = []

    def __call__(self, repo, *, support=(), plain=False, falls_back=False):
        if sys.platform == "win32" and not plain:
            pytest.skip("Windows takes the plain path")
        tree = trees.of_head(Repo.discover(repo.root))
        said = self.said = []
        result = builder.build(
            tree, support=support, memo=self.memo, progress=said.append, plain=plain
        )
        assert any("without shortcuts" in line for line in said) == falls_back, said
        return result


@pytest.fixture
def build(tmp_path):
    return Builder(tmp_path / "memo")


@pytest.fixture
def in_child(tmp_path, monkeypatch):
    """Runs the given code at the start of the engine's child process."""

    def arrange(code):
        folder = tmp_path / "site"
        folder.mkdir(exist_ok=True)
        (folder / "sitecustomize.py").write_text(code)
        monkeypatch.setenv("PYTHONPATH", str(folder))

    return arrange
