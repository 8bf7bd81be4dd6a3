import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner
from hypothesis import example, given, settings
from hypothesis import strategies as st

from freshgraph import hints
from freshgraph.cli import project_map
from freshgraph.hints import agents, update
from tests.hints.sample import FOLDERS, INDEX, MAP, SHOP, folders, read, written
from tests.support.repos import Repository

NEW = {"shop/tax.py": "def rate():\n    return 2\n"}


def follow(repo, *, write_tracked=False):
    with repo.workspace() as ws:
        return hints.follow(ws, ws.head(), write_tracked=write_tracked)


def problems(cli, repo):
    found = cli(repo, "hints", "validate", "--json", code=1).json["problems"]
    return {problem["path"]: problem["kind"] for problem in found}


def test_hints_leave_git_and_the_graph_alone(shop, cli):
    before = cli(shop, "sync", "--json").json["revision"]
    cli(shop, "hints", "init")
    assert shop.git("status", "--porcelain") == ""
    assert not (shop.root / "AGENTS.md").exists()
    assert cli(shop, "sync", "--json").json["revision"] == before


def test_a_refresh_keeps_hints_current_and_clears_a_folder_that_is_gone(hinted, cli):
    hinted.git("rm", "-rq", "shop/web")
    hinted.commit(NEW)
    cli(hinted, "sync")
    assert "tax.py" in read(hinted, f"shop/{INDEX}")
    assert not (hinted.root / "shop/web").exists()
    cli(hinted, "hints", "validate")


def test_local_hints_describe_the_working_files_whatever_was_published(hinted):
    hinted.write(NEW)
    assert f"shop/{MAP}" in follow(hinted)


def test_following_does_no_work_when_off_or_current(shop, cli, monkeypatch):
    assert follow(shop) == []
    assert written(shop) == {}
    cli(shop, "hints", "init")
    monkeypatch.setattr(update, "generate", lambda *args, **kwargs: pytest.fail("generated"))
    assert follow(shop) == []


def test_importing_hints_is_light():
    slow = "{'jinja2', 'pydantic', 'httpx', 'pathspec', 'freshgraph.languages.program'}"
    program = f"import sys, freshgraph.hints; print({slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_hints_come_back_after_git_clean(hinted):
    before = written(hinted)
    hinted.git("clean", "-fdxq")
    follow(hinted)
    assert written(hinted) == before


def test_an_edit_inside_a_function_rewrites_nothing(hinted, cli):
    stamps = {path: (hinted.root / path).stat().st_ino for path in written(hinted)}
    body = SHOP["shop/price.py"].replace("return sum(items)", "n = 0\n\n    return _round(n)")
    hinted.write({"shop/price.py": body})
    assert cli(hinted, "hints", "patch", "shop/price.py", "--json").json["written"] == []
    assert {path: (hinted.root / path).stat().st_ino for path in written(hinted)} == stamps


def test_a_patch_reaches_the_folder_whose_dependents_changed(hinted, cli):
    hinted.write({"shop/web/views.py": "class View:\n    pass\n"})
    patched = cli(hinted.root / "shop/web", "hints", "patch", "views.py", "--json").json
    assert f"shop/{MAP}" in patched["written"]
    assert "views.py" not in read(hinted, f"shop/{MAP}")


PATHS = ["shop/price.py", "shop/web/views.py", "new/deep/é x.py", "tests/test_price.py", "top.py"]
SOURCES = [
    None,
    "",
    "def total(): pass\n",
    "from shop.price import total\n",
    "import top\n",
    "def (",
]


@settings(max_examples=12)
@given(
    st.lists(st.tuples(st.sampled_from(PATHS), st.sampled_from(SOURCES)), min_size=1, max_size=5)
)
@example([("new/deep/é x.py", "import top\n"), ("top.py", ""), ("new/deep/é x.py", None)])
def test_patching_equals_starting_anew(tmp_path_factory, cli, edits):
    folder = tmp_path_factory.mktemp("patch")
    patched, fresh = Repository.create(folder / "a", SHOP), Repository.create(folder / "b", SHOP)
    cli(patched, "hints", "init")
    for path, source in edits:
        if source is not None or (fresh.root / path).exists():
            patched.write({path: source})
            fresh.write({path: source})
            cli(patched, "hints", "patch", path)
    cli(fresh, "hints", "reinit")
    assert written(patched) == written(fresh)


def test_a_path_limits_hints_to_a_folder_and_the_way_there(shop, cli):
    cli(shop.root / "shop", "hints", "init", "web")
    assert folders(shop) == {"", "shop", "shop/web"}
    cli(shop, "hints", "reinit", "docs")
    shop.write(NEW)
    follow(shop)
    assert folders(shop) == {"", "shop", "shop/web", "docs"}
    cli(shop, "hints", "init")
    assert folders(shop) == FOLDERS


def test_reinit_of_a_folder_touches_only_it_and_its_ancestors(hinted, cli):
    hinted.write({**NEW, "docs/README.md": "# Manual\n"})
    done = cli(hinted, "hints", "reinit", "docs", "--json").json
    assert done["written"] == [INDEX, f"docs/{INDEX}"]


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["init", "nowhere"], "not a folder"),
        (["init", ".github"], "no file that hints cover"),
        (["init", ".."], "outside the repository"),
        (["init", "--model", "m"], "go with --describe"),
        (["patch", "shop/price.py"], "hints init"),
    ],
)
def test_mistakes_get_a_mend(shop, cli, args, complaint):
    assert complaint in cli(shop, "hints", *args, code=2).err


def test_validate_tells_each_kind_apart_and_fixes_it(hinted, cli):
    good = written(hinted)
    hinted.write(
        {
            f"tests/{MAP}": None,
            f"gone/{MAP}": good[MAP],
            f"docs/{MAP}": good[f"docs/{MAP}"][:-10],
            f"docs/{INDEX}": good[f"docs/{INDEX}"].replace(b"guide.md", b"old.md"),
            f"shop/{INDEX}": good[f"shop/{INDEX}"].replace(b"- `price.py`", b"price"),
            INDEX: good[INDEX].replace(b"small", b"large"),
            MAP: good[MAP].replace(b"\n", b"\r\n"),
        }
    )
    assert problems(cli, hinted) == {
        f"tests/{MAP}": "missing",
        f"gone/{MAP}": "orphaned",
        f"docs/{MAP}": "broken",
        f"docs/{INDEX}": "broken",
        f"shop/{INDEX}": "inconsistent",
        INDEX: "stale",
    }
    assert "--fix" in cli(hinted, "hints", "validate", code=1).out
    assert "Fixed 6 hint files." in cli(hinted, "hints", "validate", "--fix").out
    assert {**written(hinted), MAP: good[MAP]} == good


def test_validate_with_no_hints_says_so(shop, cli):
    assert problems(cli, shop) == {INDEX: "missing"}
    cli(shop, "hints", "validate", "--fix")
    assert folders(shop) == FOLDERS


def test_what_is_not_ours_is_never_written_or_deleted(shop, cli, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "target").write_text("<!-- freshgraph hint 1: generated, do not edit -->\n")
    (shop.root / "shop" / MAP).symlink_to(outside / "target")
    shutil.rmtree(shop.root / "docs")
    (shop.root / "docs").symlink_to(outside)
    shop.write({f"tests/{INDEX}": "mine", f"notes/{MAP}": "mine"})
    assert "Left alone" in cli(shop, "hints", "init").out
    assert "--fix" not in cli(shop, "hints", "validate", "--fix", code=1).out
    cli(shop, "hints", "remove")
    assert read(shop, f"tests/{INDEX}") == read(shop, f"notes/{MAP}") == "mine"
    assert (shop.root / "shop" / MAP).is_symlink()
    assert [(path.name, path.read_text().count("\n")) for path in outside.iterdir()] == [
        ("target", 1)
    ]


def test_an_installed_package_keeps_its_own_hints(hinted, cli):
    hinted.write({".gitignore": "env/\ndocs/\n", f"env/pkg/{MAP}": read(hinted, MAP)})
    hinted.git("rm", "-rq", "--cached", "docs")
    cli(hinted, "hints", "reinit")
    assert folders(hinted) == FOLDERS - {"docs"} | {"env/pkg"}


@pytest.mark.parametrize("before", [None, b"# Ours\n", b"no end", b"caf\xe9\r\n"])
def test_remove_undoes_init(shop, cli, before, tmp_path):
    if before is not None:
        shop.commit({"AGENTS.md": before})
    excluded = read(shop, ".git/info/exclude")
    cli(shop, "hints", "init", "--agents-md")
    cli(shop, "hints", "init", "--agents-md")
    text = (shop.root / "AGENTS.md").read_bytes()
    assert text.startswith(before or b"")
    assert text.count(INDEX.encode()) == 1
    shop.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = Repository(tmp_path / "linked")
    assert follow(linked)
    cli(shop, "hints", "remove")
    assert written(shop) == written(linked) == {}
    assert shop.git("status", "--porcelain") == ""
    assert read(shop, ".git/info/exclude") == excluded
    assert follow(shop) == []


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("above", [b"One", b"One\n"])
def test_removing_the_agents_block_keeps_the_lines_around_it_apart(tmp_path, above, end):
    file, title = tmp_path / "AGENTS.md", b"# Title" + end
    file.write_bytes(title + above.replace(b"\n", end))
    agents.add(tmp_path)
    file.write_bytes(file.read_bytes() + b"Two")
    agents.remove(tmp_path)
    assert file.read_bytes() == title + b"One" + end + b"Two"


def test_an_ignored_template_is_followed_however_its_folder_is_spelled(shop, cli):
    shop.write({"freshgraph.toml": "hint_templates = 'a\\b'", ".gitignore": "/a/"})
    shop.write({"a/b/map.md.j2": "first"})
    cli(shop, "hints", "init")
    shop.write({"a/b/map.md.j2": "second"})
    assert MAP in follow(shop)


def test_an_agents_file_that_cannot_take_the_block_is_left(shop, cli):
    (shop.root / "AGENTS.md").symlink_to("README.md")
    assert "symlink" in cli(shop, "hints", "init", "--agents-md", code=2).err
    assert read(shop, "README.md") == SHOP["README.md"]
    shop.write({"AGENTS.md": None})
    shop.write({"AGENTS.md": "# Ours".encode("utf-16")})
    assert "UTF-8" in cli(shop, "hints", "init", "--agents-md", code=2).err


def test_pairs_come_shallow_first(shop, cli):
    with shop.workspace() as ws:
        assert hints.pairs(ws) == []
        cli(shop, "hints", "init")
        found = hints.pairs(ws)
    assert [pair.folder for pair in found] == ["", "docs", "shop", "tests", "shop/web"]
    assert (found[0].index, found[0].map) == (read(shop, INDEX), read(shop, MAP))


def test_project_map_is_the_same_commands(shop):
    runner, where = CliRunner(), ["-C", str(shop.root)]
    assert runner.invoke(project_map.cli, [*where, "validate"]).exit_code == 1
    assert runner.invoke(project_map.cli, [*where, "init"]).exit_code == 0
    assert folders(shop) == FOLDERS
    assert {"init", "reinit", "patch", "validate", "context"} <= set(project_map.cli.commands)


@pytest.fixture
def clone(shop, cli, tmp_path):
    cli(shop, "hints", "init", "shop", "--track", "--agents-md")
    shop.commit()
    return shop.clone(tmp_path / "clone")


def test_tracked_hints_are_the_same_in_a_clone(clone, cli):
    assert folders(clone) == {"", "shop", "shop/web"}
    cli(clone, "hints", "validate")
    with clone.workspace() as ws:
        assert hints.mode(ws) == "tracked"
    assert "No local hints" in cli(clone, "hints", "remove").out
    assert clone.git("status", "--porcelain") == ""


def test_tracked_hints_are_written_only_when_asked(clone):
    clone.commit({**NEW, "shop/more/x.py": ""})
    assert follow(clone) == []
    assert clone.git("status", "--porcelain") == ""
    with clone.workspace() as ws:
        assert hints.check(ws, ws.tree("HEAD~1")) == []
        assert hints.check(ws, ws.tree("HEAD~2")) == []
        assert {problem.kind for problem in hints.check(ws, ws.head())} == {"stale", "missing"}
    assert f"shop/more/{MAP}" in follow(clone, write_tracked=True)


def test_the_hook_writes_tracked_hints_from_the_index(clone):
    clone.write(NEW)
    clone.git("add", "-A")
    clone.git("rm", "-q", "shop/web/views.py")
    clone.write({"shop/unstaged.py": ""})
    with clone.workspace() as ws:
        changed = hints.update_tracked(ws, ws.staged())
        assert {f"shop/{INDEX}", f"shop/web/{MAP}"} <= set(changed)
        assert hints.update_tracked(ws, ws.staged()) == changed
        clone.git("add", "--", *changed)
        assert hints.update_tracked(ws, ws.staged()) == hints.check(ws, ws.staged()) == []
    assert "unstaged" not in read(clone, f"shop/{INDEX}")


def test_one_tracked_pair_among_local_ones_is_not_written_in_the_background(hinted):
    hinted.git("add", "-f", f"shop/{INDEX}")
    hinted.commit(NEW)
    assert f"shop/{MAP}" in follow(hinted)
    assert hinted.git("status", "--porcelain") == ""
    with hinted.workspace() as ws:
        assert hints.update_tracked(ws, ws.staged()) == []
