"""The extension's logic, without Pi."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from freshgraph.errors import FreshgraphError
from freshgraph.hints import Pair
from freshgraph.operations import agent
from freshgraph.pi import budget, searches, settings
from tests.support.repos import BASIC

ROOT = Path("/project").absolute()
FILES = {"a.py", "src/b.py", "src/x-1-y.py", "src/é b.py", "src/c:d.py"}


def found(tool, given, output=""):
    if not searches.is_search(tool, given):
        return []
    return searches.found_files(tool, given, output, root=ROOT, cwd=ROOT, files=FILES)


@pytest.mark.parametrize(
    ("tool", "given", "output", "expected"),
    [
        ("read", "@src/../a.py", "", ["a.py"]),
        ("read", str(ROOT / "a.py"), "", ["a.py"]),
        ("read", "../other/a.py", "", []),
        ("grep", "src", "b.py:1: x\nx-1-y.py-2- y", ["src/b.py", "src/x-1-y.py"]),
        ("grep", "src/b.py", "b.py:1: x", ["src/b.py"]),
        ("find", "", "src/é b.py\nsrc/c:d.py", ["src/é b.py", "src/c:d.py"]),
        ("bash", "cd src && git grep -n x", "b.py:1:x", ["src/b.py"]),
        ("bash", "true\n/usr/bin/rg -l x", "./a.py", ["a.py"]),
        ("bash", "LC_ALL=C grep -rl x .", "./a.py", ["a.py"]),
        ("bash", "sed -n 1,9p 'src/é b.py'", "a.py", ["src/é b.py"]),
        ("bash", "cat a.py <<E\nit's", "", ["a.py"]),
        ("bash", "pytest a.py | tail", "a.py:1: in f", []),
        ("bash", "echo grep a.py", "grep a.py", []),
    ],
)
def test_files_of_a_search(tool, given, output, expected):
    assert found(tool, given, output) == expected


@given(st.text(), st.text(), st.permutations(sorted(FILES)))
def test_any_search_gives_its_listed_files_in_order(pattern, noise, paths):
    listing = "".join(f"{path}:1:{' '.join(noise.split())}\n" for path in paths)
    command = "grep -rn " + pattern.replace("cd", "")
    assert found("bash", command, listing) == paths


def test_a_path_through_a_link_is_found(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "real/a.py").touch()
    (tmp_path / "link").symlink_to(tmp_path / "real")
    root, path = tmp_path / "real", str(tmp_path / "link/a.py")
    assert searches.found_files("read", path, "", root=root, cwd=root, files=FILES) == ["a.py"]


def test_the_smaller_budget_holds():
    assert budget.tokens_allowed(15, 100_000, 200_000) == 30_000
    assert budget.tokens_allowed(15, 100_000, 1_000_000) == 100_000
    assert budget.tokens_allowed(15, 100_000, None) == 100_000


@given(st.lists(st.integers(0, 60_000), min_size=1, max_size=12), st.integers(0, 120_000))
def test_pairs_come_in_order_and_within_the_budget(sizes, allowed):
    pairs = [Pair("d" * depth, "x" * size, "m") for depth, size in enumerate(sizes)]
    chosen = budget.choose(pairs, {}, allowed)
    count = len(chosen)
    assert chosen == pairs[:count] != []
    assert sum(len(budget.shown(pair)) for pair in chosen) <= budget.REPLY_BYTES
    assert count == 1 or sum(map(budget.tokens, chosen)) <= allowed
    room = min(allowed, budget.REPLY_BYTES // 4 - 100)
    assert count == len(pairs) or sum(map(budget.tokens, pairs[: count + 1])) > room
    given = {pair.folder: budget.digest(pair) for pair in chosen}
    assert not set(budget.choose(pairs, given, allowed)) & set(chosen)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_projects_settings_lie_over_the_users(tmp_path, encoding):
    user = tmp_path / "freshgraph.json"
    user.write_text('{\r\n"nudge": true, "augment": true, "allow": ["add"]}', encoding)
    (tmp_path / ".pi").mkdir()
    (tmp_path / ".pi/freshgraph.json").write_text('{"augment": false}', encoding)
    expected = settings.Settings(nudge=True, augment=False, allow=("add",))
    assert settings.load(user, tmp_path) == (expected, [])
    assert settings.load(user, None)[0].augment


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("{", "is not valid JSON"),
        ("[" * 100_000, "is not valid JSON"),
        ("[]", "is not an object"),
        (" " * 2_000_000, "larger than 1 MiB"),
        ('{"version": 2, "nudge": true}', "newer freshgraph"),
        ('{"nuge": true}', "Did you mean 'nudge'?"),
        ('{"nudge": "yes"}', "Write true or false"),
        ('{"allow": ["all"]}', "one of build, add, model, watch"),
        ('{"augmentTimeoutMs": 0}', "Write 1 to 60000"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_settings_are_named_and_passed_over(tmp_path, text, warning):
    (tmp_path / "freshgraph.json").write_text(text)
    loaded, (said,) = settings.load(tmp_path / "freshgraph.json", None)
    assert loaded == settings.Settings()
    assert warning in said


VALUES = st.recursive(st.none() | st.booleans() | st.integers() | st.text(), st.lists, max_leaves=3)
KEYS = st.sampled_from(["allow", "autoWatch", "augment", "backend", "version"]) | st.text()


@given(table=st.dictionaries(KEYS, VALUES | st.just(["build"])))
def test_no_project_gives_the_users_say_so(tmp_path, table):
    (tmp_path / ".pi").mkdir(exist_ok=True)
    (tmp_path / ".pi/freshgraph.json").write_text(json.dumps(table))
    loaded, _ = settings.load(tmp_path / "absent.json", tmp_path)
    assert (loaded.allow, loaded.auto_watch) == ((), False)


def test_broken_repository_settings_do_not_stop_the_extension(repo, agent_folder):
    repo.write({".pi-project-map.json": '{"promptInjectionMode": "loud"}', "freshgraph.toml": "["})
    with repo.workspace() as ws:
        opening = agent.agent_open(ws, trusted=True)
    assert opening.mode == "strong"
    assert "promptInjectionMode" in opening.text()
    assert "freshgraph.toml" in opening.text()


def test_hints_say_when_they_may_be_behind(built, cli, agent_folder):
    cli(built, "hints", "init")
    built.write({"a.py": "def other():\n    pass\n"})
    with built.workspace() as ws:
        assert "They may predate changes to a.py." in agent.agent_brief(ws).note


def check(repo, change):
    with repo.workspace() as ws:
        mark = agent.agent_edits(ws).mark
    change() if callable(change) else repo.write(change)
    with repo.workspace() as ws:
        return agent.agent_edits(ws, mark)


def test_an_edit_is_compared_with_uncommitted_work(repo):
    repo.write({"a.py": "", "n.py": "def new():\n    pass\n", "u.py": "from n import new\n"})
    note = check(repo, {"n.py": "x = 1\n"}).note
    assert "broke 1 place:" in note
    assert "u.py:1" in note


@pytest.mark.parametrize(
    ("change", "tests"),
    [
        ({"a.py": "def f():\n    return 2\n"}, "test_b.py"),
        ({"a.py": None}, "test_b.py"),
        ({"b.py": BASIC["b.py"] + "\n\ndef unused():\n    pass\n"}, "test_b.py"),
        ({"test_c.py": "def test_c():\n    assert 2\n"}, "test_c.py"),
    ],
)
def test_an_edit_names_its_tests(repo, change, tests):
    assert check(repo, change).note.endswith(f"Tests to run first: {tests}.")


def test_a_long_list_is_cut(repo):
    repo.write({f"u{n}.py": "from a import f\n" for n in range(11)})
    note = check(repo, {"a.py": ""}).note
    assert note.count("still imports it") == 10
    assert "graphify_affected lists the rest" in note


def test_what_is_no_edit_of_code_gets_no_note(repo):
    repo.write({"notes.rst": "Private.\n"})
    assert check(repo, {"notes.rst": "Still private.\n"}).note == ""
    assert check(repo, {"a.py": "# Why.\n" + BASIC["a.py"]}).note == ""
    assert check(repo, {"run.log": "4 passed\n"}).note == ""
    assert not check(repo, repo.commit).changed

    moved = check(repo, lambda: repo.commit({"a.py": ""}))
    assert (moved.changed, moved.note) == (True, "")
    generated = check(repo, {"b.py": "", **{f"g/{n}.py": "" for n in range(200)}})
    assert (generated.changed, generated.note) == (True, "")


def test_a_refresh_never_starts_the_first_build_or_writes_a_tracked_graph(repo, cli, own_store):
    with repo.workspace() as ws, pytest.raises(FreshgraphError, match="no code graph yet"):
        agent.agent_refresh(ws)
    cli(repo, "sync")
    repo.git("add", "-f", "graphify-out/graph.json")
    repo.commit()
    repo.write({"a.py": "def h():\n    pass\n"})
    with repo.workspace() as ws:
        assert agent.agent_refresh(ws).outcome == "tracked"
    assert repo.git("status", "--porcelain") == "M a.py"
