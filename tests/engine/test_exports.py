import subprocess
import sys
import threading
from importlib.metadata import version

import pytest
from hypothesis import given
from hypothesis import strategies as st

from freshgraph import engine
from freshgraph.engine.inputs import root_name


def test_the_identity_names_graphify_and_each_grammar():
    parts = engine.identity().split()
    assert f"graphifyy={engine.VERSION}" in parts
    assert f"tree_sitter_go={version('tree-sitter-go')}" in parts


def test_importing_the_engine_imports_nothing_heavy():
    code = "import sys, freshgraph.engine as e; e.identity(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "freshgraph.engine" in loaded.split()
    assert not {"graphify", "networkx", "importlib.metadata"} & set(loaded.split())


def test_resolution_inputs():
    inputs = ["go.mod", "a/tsconfig.app.json", "r/Cargo.toml", ".graphifyignore", "n/App.csproj"]
    others = ["go.mod/a.py", "data.json", "tsconfig.py"]
    assert list(filter(engine.is_resolution_input, inputs + others)) == inputs


@pytest.mark.parametrize(
    ("go_mod", "name"),
    [
        (b"module github.com/gin-gonic/gin\n\ngo 1.21\n", "gin"),
        (b'\xef\xbb\xbfmodule "example.com/my-app/v2" // old\r\n', "my-app"),
        (b"// the module below\nmodule tool", "tool"),
        (b"module ../..\n", "work-tree"),
        (b"", "work-tree"),
    ],
)
def test_the_root_is_named_as_a_clone_would_be(go_mod, name):
    assert root_name(go_mod) == name


@given(st.binary() | st.text('ab./\\ \n"v2:').map(str.encode))
def test_the_root_name_is_one_harmless_folder(rest):
    name = root_name(b"module " + rest)
    assert name[0] != "." and not set(name) & set('/\\:" \n\0')


def test_the_rebuild_lock_excludes_graphify_both_ways(tmp_path):
    from graphify.watch import _rebuild_lock

    out, entered = tmp_path / "graphify-out", threading.Event()
    with engine.rebuild_lock(out), _rebuild_lock(out) as taken:
        assert not taken

    def enter():
        with engine.rebuild_lock(out), _rebuild_lock(out) as also:
            if not also:
                entered.set()

    waiter = threading.Thread(target=enter)
    with _rebuild_lock(out) as taken:
        waiter.start()
        assert taken and not entered.wait(0.2)
    waiter.join()
    assert entered.is_set()
    assert list(out.iterdir()) == []
