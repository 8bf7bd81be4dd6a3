import os
import sys
import sysconfig
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.version import Version

from freshgraph import __version__
from freshgraph.engine import VERSION
from freshgraph.engine.installed import locate, releases
from freshgraph.engine.installed.probe import FEATURES, features_in, probe, version_in
from tests.support.loopback import serve

WANTED = f"graphifyy=={VERSION}"


def test_missing_and_outside_a_repository(tmp_path, cli):
    answer = cli(tmp_path, "version", "--json").json
    assert (answer["freshgraph"], answer["engine"], answer["newest"]) == (
        __version__,
        VERSION,
        None,
    )
    assert answer["graphify"]["state"] == "missing"
    assert f"pipx install --force {WANTED}" in cli(tmp_path, "version").out


def test_the_order_of_the_search(tmp_path, stand_in, monkeypatch):
    user = Path(
        sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user"), {"userbase": "user"})
    )
    monkeypatch.setenv("PYTHONUSERBASE", str(tmp_path / "user"))
    monkeypatch.chdir(stand_in(folder="cloned").parent)
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", os.environ["PATH"]]))
    assert locate.locate() is None
    pipx, uv = ".local/pipx/venvs/graphifyy/bin", ".local/share/uv/tools/graphifyy/bin"
    for folder in (user, pipx, uv, "path"):
        assert stand_in(folder=folder) == locate.locate()
    named = stand_in(folder="my tools")
    for value in (named, named.parent):
        monkeypatch.setenv("GRAPHIFY_PATH", str(value))
        assert locate.locate() == named
    named.unlink()
    assert probe().state == "broken" and "GRAPHIFY_PATH" in probe().problem


@pytest.mark.parametrize(
    ("marker", "mend"),
    [
        ("uv-receipt.toml", f"uv tool install {WANTED}"),
        ("pipx_metadata.json", f"pipx install --force {WANTED}"),
        ("pyvenv.cfg", f"pip install {WANTED}"),
    ],
)
def test_the_mend_fits_the_way_of_installing(tmp_path, stand_in, marker, mend):
    (tmp_path / "path/graphify").symlink_to(stand_in("0.8.1", "tool/bin"))
    (tmp_path / "tool" / marker).touch()
    assert probe().mend == mend


@pytest.mark.parametrize(
    ("options", "state", "lost"),
    [
        ({"version": "0.9.9"}, "ok", set()),  # as text it would sort after the pin
        ({"version": "0.10.0rc1"}, "too new", {"extract"}),
        ({"version": "0.8.99"}, "too old", {"extract"}),
        ({"version": "unknown"}, "unknown version", {"extract"}),
        ({"without": "reflect"}, "ok", {"reflect"}),
        ({"without": "--outcome"}, "ok", {"save-result"}),
    ],
)
def test_each_state_disables_only_what_it_must(stand_in, options, state, lost):
    stand_in(**options)
    found = probe()
    assert (found.state, FEATURES.keys() - found.features) == (state, lost)
    assert all(name in found.problem for name in lost) and bool(found.mend) == bool(lost)


def test_one_that_does_not_run(tmp_path, stand_in, cli):
    stand_in().write_text("#!/bin/sh\necho 'No module named graphify' >&2\nexit 1\n")
    assert "does not run: No module named graphify" in cli(tmp_path, "version").out


def test_the_bundled_one_has_every_feature(tmp_path, monkeypatch):
    program = Path(sysconfig.get_path("scripts"), "graphify")
    (tmp_path / "path/graphify").symlink_to(program)
    assumed = probe()
    monkeypatch.setattr("freshgraph.engine.installed.probe.is_bundled", lambda program: False)
    assert probe() == assumed and assumed.features == list(FEATURES)


def test_a_real_older_graphify(older, repo, cli):
    folder = older("0.7.19")
    found = probe()
    assert (found.state, found.version, found.features) == ("too old", "0.7.19", ["add"])
    assert found.mend == f"{folder.resolve()}/bin/python -m pip install {WANTED}"
    first = cli(repo, "query", "test_g", "--save", "useful").err
    assert "0.7.19" in first and found.mend in first
    second = cli(repo, "reflect")
    assert "1 useful" in second.out and "0.7.19" not in second.err


@pytest.fixture
def index(monkeypatch):
    """pip, with nothing but a loopback index to ask."""
    listed = ["0.9.50", "0.9.200", "1.0.0rc1"]

    def answer(path, body):
        files = (f"graphifyy-{version}-py3-none-any.whl" for version in listed)
        return 200, "text/html", "".join(f'<a href="/{name}">{name}</a>' for name in files)

    with serve(answer) as (url, requests):
        for name in [name for name in os.environ if name.startswith("PIP_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_INDEX_URL", f"{url}/simple")
        yield listed, requests


def test_check_asks_the_index_and_only_then(tmp_path, stand_in, cli, index):
    listed, requests = index
    stand_in("0.9.50")
    cli(tmp_path, "version")
    assert requests == []
    out = cli(tmp_path, "version", "--check").out
    assert "Graphify 0.9.200" in out and "pip install graphifyy==0.9.200" in out
    assert {path for path, _ in requests} == {"/simple/graphifyy/"}
    listed.remove("0.9.200")
    assert cli(tmp_path, "version", "--check", "--json").json["update"] is None
    listed.clear()
    assert "did not list graphifyy" in cli(tmp_path, "version", "--check", code=2).err


def test_check_in_an_environment_without_pip(tmp_path, cli, index, monkeypatch):
    monkeypatch.setattr(releases, "find_spec", lambda name: None)
    if any(Path(sysconfig.get_path("stdlib")).glob("ensurepip/_bundled/pip*")):
        assert releases._pip()[0] == sys.executable and releases.newest() == Version("0.9.200")
    monkeypatch.setattr(releases.sysconfig, "get_path", lambda *_: str(tmp_path))
    assert "Install pip" in cli(tmp_path, "version", "--check", code=2).err


@given(st.text(), st.lists(st.sampled_from(list(FEATURES)), unique=True), st.integers(0, 999))
def test_reading_what_it_prints(noise, offered, patch):
    assert set(features_in(noise)) <= FEATURES.keys()
    assert isinstance(version_in(f"graphify {noise}"), Version | None)
    usage = "".join(f"  {name} X  does\r\n    {FEATURES[name]} Y\r\n" for name in offered)
    assert set(features_in(f"Usage:\n{usage}")) == set(offered)
    assert version_in(f"warning\ngraphify 0.9.{patch}\r\n") == Version(f"0.9.{patch}")
