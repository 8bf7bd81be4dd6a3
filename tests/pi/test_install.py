"""`freshgraph pi install|uninstall`, `pi install`, and the check for `diagnose`."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from freshgraph import __version__
from freshgraph.pi.install import health
from freshgraph.pi.install_paths import SOURCE
from tests.pi.model import call
from tests.support.programs import need
from tests.support.repos import Repository

ROOT = Path(__file__).parents[2]
INSIDE = "src/freshgraph/pi/extension"


@pytest.fixture
def target(agent_folder):
    return agent_folder / "extensions" / "freshgraph"


def package(folder):
    """As much of this project as Pi looks at."""
    shutil.copytree(SOURCE, folder / INSIDE)
    shutil.copy(ROOT / "package.json", folder)
    return folder


def test_install_update_and_uninstall(cli, tmp_path, target):
    def run(verb):
        return cli(tmp_path, "pi", verb, "--json").json["outcome"]

    assert health(tmp_path).state == "note"
    assert [run("install"), run("install")] == ["installed", "unchanged"]
    assert health(tmp_path).state == "ok"
    record = json.loads((target / "install.json").read_text())
    assert (record["version"], record["command"][0]) == (1, sys.executable)

    # As an older release would have left it.
    (target / "old.ts").write_text("")
    (target / "job.ts").write_text("")
    (tmp_path / "outside").write_text("")
    record["files"] += ["old.ts", "../../../outside"]
    (target / "install.json").write_text(json.dumps(record))
    assert health(tmp_path).mend == "Run `freshgraph pi install`."
    assert run("install") == "updated"
    assert not (target / "old.ts").exists()
    assert (tmp_path / "outside").exists()
    assert health(tmp_path).state == "ok"

    (target / "install.json").write_text(json.dumps({**record, "command": ["/gone/python"]}))
    assert health(tmp_path)[:2] == ("fault", "it runs /gone/python, which is gone")

    assert [run("uninstall"), run("uninstall")] == ["removed", "absent"]
    assert not target.exists()


def test_files_of_others_are_left_alone(cli, tmp_path, target):
    cli(tmp_path, "pi", "install")
    (target / "mine.txt").write_text("Mine.")
    assert "Removed" in cli(tmp_path, "pi", "uninstall").out
    assert [file.name for file in target.iterdir()] == ["mine.txt"]
    for verb in ("install", "uninstall"):
        assert "Move it away" in cli(tmp_path, "pi", verb, code=2).err

    shutil.rmtree(target)
    target.symlink_to(package(tmp_path / "checkout") / INSIDE)
    cli(tmp_path, "pi", "uninstall", code=2)
    assert (target / "index.ts").exists()


@pytest.mark.parametrize(
    ("place", "scope", "settings", "mend"),
    [
        ("agent/extensions/other", "agent", {}, "Delete"),
        ("checkout", "agent", {"packages": ["../checkout"]}, "`pi remove "),
        ("checkout", "agent", {"extensions": [f"../checkout/{INSIDE}/index.ts"]}, "Take"),
        ("checkout", ".pi", {"packages": [{"source": "../checkout"}]}, "`pi remove -l "),
        ("agent/git/x.org/me/fork", "agent", {"packages": ["git:git@x.org:me/fork@v1"]}, "@v1`"),
    ],
)
def test_a_second_copy_is_refused(cli, tmp_path, target, place, scope, settings, mend):
    (package(tmp_path / place) / ".git").mkdir()
    file = tmp_path / scope / "settings.json"
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(settings), encoding="utf-8-sig")
    assert mend in cli(tmp_path, "pi", "install", code=2).err
    assert not target.exists()
    assert health(tmp_path).state == "ok"
    assert "Pi still loads the copy" in cli(tmp_path, "pi", "uninstall").out


def test_other_packages_and_broken_settings_are_no_copies(cli, tmp_path, agent_folder):
    (package(agent_folder / "git/x.org/me/unlisted") / ".git").mkdir()
    (agent_folder / "settings.json").write_text('{"packages": ["npm:other", 3], "extensions": 1}')
    (tmp_path / ".pi").mkdir()
    (tmp_path / ".pi/settings.json").write_text("{")
    assert "Installed" in cli(tmp_path, "pi", "install").out


def test_pi_loads_the_installed_copy_even_beside_a_second(start, built, cli, tmp_path):
    cli(built, "pi", "install")
    pi = start(built, extension=None, env={"FRESHGRAPH_PATH": None}, backend="cli")
    request = pi.prompt(call("graphify_status"))
    assert "fresh" in request.results()[0]
    assert "<name>freshgraph</name>" in request.system

    start.run(built, [start.program(), "install", package(tmp_path / "checkout")])
    found = health(built.root)
    assert (found.state, found.detail[:10]) == ("fault", "two copies")
    both = start(built, extension=None, backend="cli")
    assert both.prompt().tools == request.tools


@pytest.mark.parametrize("old", [False, True])
def test_pi_install_from_a_git_url_pulls_no_package(start, built, cli, tmp_path, agent_folder, old):
    need("npm")
    origin = Repository.create(tmp_path / "origin")
    package(origin.root)
    origin.commit()
    url = "https://git.invalid/me/freshgraph"
    redirect = {
        "GIT_CONFIG_COUNT": 1,
        "GIT_CONFIG_KEY_0": f"url.{origin.root.as_uri()}.insteadOf",
        "GIT_CONFIG_VALUE_0": url,
        "npm_config_offline": "true",
        "npm_config_update_notifier": "false",
    }
    start.run(built, [start.program(old), "install", url], redirect)
    clone = agent_folder / "git/git.invalid/me/freshgraph"
    assert list(clone.glob("node_modules/*/")) == []
    assert f"pi remove {url}" in cli(built, "pi", "install", code=2).err
    commands = start(built, extension=None, old=old).send("get_commands")["commands"]
    assert {"graphify-status", "skill:freshgraph"} <= {command["name"] for command in commands}


def test_the_versions_agree():
    (release,) = re.findall('RELEASE = "(.*)"', (SOURCE / "backend/coordinator.ts").read_text())
    assert __version__.startswith(f"{release}.")
    assert json.loads((ROOT / "package.json").read_text())["version"] == __version__
