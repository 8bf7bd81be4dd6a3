import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from freshgraph import limits
from freshgraph.engine import builder
from freshgraph.errors import FreshgraphError
from freshgraph.git.repo import Repo
from freshgraph.git.worktree import TOO_LARGE, of_worktree
from tests.support.clean import as_graph, clean_build, differences
from tests.support.platforms import posix_signals
from tests.support.repos import BASIC, FRESHGRAPH

both_ways = pytest.mark.parametrize("plain", [False, True], ids=["quick", "plain"])
ALIASED = {
    "use.ts": "import { f } from '@/t'\nexport const g = () => f()\n",
    "src/t.ts": "export function f() {}\n",
}
TSCONFIG = '{"compilerOptions": {"baseUrl": "%s", "paths": {"@/*": ["src/*"]}}}'


def paths(result):
    return [shard.path for shard in result.shards if shard.path]


def crash_on(name, action):
    """Code for the child that does `action` whenever Graphify reads the named file."""
    return (
        "import os, pathlib\n"
        "read = pathlib.Path.read_bytes\n"
        f"pathlib.Path.read_bytes = lambda p: (read(p), p.name == {name!r} and {action})[0]\n"
    )


@both_ways
def test_a_tree_without_source_gives_an_empty_graph(make_repo, build, plain):
    repo = make_repo({"logo.png": b"\x89PNG"})
    without_source = build(repo, plain=plain)
    repo.commit({"logo.png": None})
    assert without_source == build(repo, plain=plain)
    assert without_source.shards == []


@both_ways
def test_tracked_files_are_treated_as_in_a_clone(make_repo, build, plain):
    repo = make_repo({**BASIC, "gen/x.py": "def x(): ...\n", "dist/y.py": "def y(): ...\n"})
    attributes = "a.py export-ignore\nb.py filter=missing\n"
    repo.commit({".gitignore": "gen/\na.py\n", ".gitattributes": attributes})
    result = build(repo, plain=plain)
    assert paths(result) == ["a.py", "b.py", "gen/x.py", "test_b.py", "test_c.py"]
    assert differences(as_graph(result), clean_build(repo.root)) == []


@both_ways
def test_the_machine_does_not_reach_the_graph(make_repo, build, plain, tmp_path, monkeypatch):
    repo = make_repo({**BASIC, **ALIASED, "p/p.go": "package p\n\ntype T struct{}\n"})
    expected = clean_build(repo.root)
    home = tmp_path / "tests"
    (home / ".config/git").mkdir(parents=True)
    (home / ".config/git/ignore").write_text("*.py\n")
    (home / "go.mod").write_text("module example.com/home\n")
    (home / "tsconfig.json").write_text(TSCONFIG % repo.root.as_posix())
    (repo.root / ".git/info/exclude").write_text("*.ts\n")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / ".config"))
    monkeypatch.setenv("GRAPHIFY_OUT", "src")
    monkeypatch.setattr(tempfile, "tempdir", str(home))
    assert differences(as_graph(build(repo, plain=plain)), expected) == []


def test_real_files_go_where_no_manifest_lies_above_them(repo, build, tmp_path, monkeypatch):
    """As on Windows, the temporary folder and the cache are both in the home folder."""
    (tmp_path / "package.json").write_text("{}")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(builder, "user_cache", lambda: tmp_path / "cache")
    assert paths(build(repo, plain=True)) == sorted(BASIC)

    monkeypatch.setattr(builder, "system_temp", lambda: tmp_path)
    with pytest.raises(FreshgraphError, match=r"would read .*package\.json.*Set TMPDIR"):
        build(repo, plain=True)


def test_imports_that_climb_out_find_nothing(make_repo, build, tmp_path):
    (tmp_path / "secret.ts").write_text("export function hidden() {}\n")
    specifiers = [
        "../secret",
        "../../../secret",
        "../" * 12 + "x",
        (tmp_path / "secret").as_posix(),
    ]
    repo = make_repo(
        {
            "a.ts": "".join(f"export {{ hidden }} from '{name}'\n" for name in specifiers),
            "a.py": "from ...secret import hidden\n",
            "a.md": "# A\n\n[out](../secret.md) [far](missing/../../secret.md)\n",
            "a.c": '#include "../secret.h"\n',
            "a.sh": "source ../secret.sh\n",
        }
    )
    quick = build(repo)
    assert quick == build(repo, plain=True)
    assert "hidden()" not in {node["label"] for node in as_graph(quick)["nodes"]}


@both_ways
def test_no_code_of_the_repository_runs(make_repo, build, plain, monkeypatch, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\ndef trap(): ...\n"
    names = ["graphify/__init__.py", "json.py", "sitecustomize.py"]
    repo = make_repo(dict.fromkeys(names, trap))
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([".", str(repo.root)]))
    assert paths(build(repo, plain=plain)) == names
    assert not (tmp_path / "ran").exists()


@both_ways
def test_support_files_resolve_but_give_no_nodes(make_repo, build, plain):
    repo = make_repo({**ALIASED, "tsconfig.json": TSCONFIG % "."})
    result = build(repo, support=["tsconfig.json"], plain=plain)
    assert paths(result) == ["src/t.ts", "use.ts"]
    assert ("use_g", "src_t_f") in {(e["source"], e["target"]) for e in as_graph(result)["links"]}


@both_ways
def test_what_cannot_be_read_is_listed(make_repo, build, plain):
    large = "x = 1\n" * (limits.PARSED_FILE_BYTES // 6 + 1)
    deep = "x = " + "[" * 20_000 + "]" * 20_000
    files = {"large.py": large, "large.bin": large, "deep.py": deep, "a.sql": "select 1;"}
    result = build(make_repo({**BASIC, **files}), plain=plain)
    assert paths(result) == sorted(BASIC)
    assert result.left_out == {
        "a.sql": "its grammar is not installed; install graphifyy[sql]",
        "deep.py": "nested too deeply for Graphify",
        "large.py": TOO_LARGE,
    }


def test_a_name_too_long_for_the_disk_needs_no_disk(repo, build):
    name = "n" * 300 + ".py"
    repo.git("update-index", "--add", "--cacheinfo", "100644", repo.git("rev-parse", ":a.py"), name)
    repo.git("commit", "-qm", "Long")
    assert name in paths(build(repo))
    assert build(repo, plain=True).left_out == {name: "this file system cannot hold its name"}


def test_a_file_that_kills_graphify_is_left_out(repo, build, in_child):
    in_child(crash_on("test_c.py", "os._exit(9)"))
    result = build(repo, falls_back=True)
    assert paths(result) == ["a.py", "b.py", "test_b.py"]
    assert result.left_out == {"test_c.py": "it crashes Graphify"}
    assert build(repo) == result


def test_a_type_nested_so_deeply_that_resolution_overflows(make_repo, build):
    deep = "class A { x: " + "B<" * 12_000 + "C" + ">" * 12_000 + " }\n"
    result = build(make_repo({**BASIC, "deep.ts": deep}), falls_back=True)
    assert (paths(result), list(result.left_out)) == (sorted(BASIC), ["deep.ts"])


def test_a_resolver_that_fails_under_shortcuts_is_not_skipped(repo, build, in_child):
    right = build(repo)
    in_child("from freshgraph.engine.child.patches import skeleton\nskeleton._revive = None\n")
    assert build(repo, falls_back=True) == right


def test_a_shortage_of_memory_never_gives_a_smaller_graph(repo, build, in_child):
    in_child(crash_on("b.py", "os.path.exists('a.py') and bytearray(2**60)"))
    with pytest.raises(FreshgraphError, match="Graphify failed: MemoryError"):
        build(repo)


def test_a_file_is_not_blamed_without_proof(repo, build, in_child):
    in_child(crash_on("b.py", "os.path.exists('a.py') and os._exit(9)"))
    with pytest.raises(FreshgraphError, match="Graphify failed: exit code 9"):
        build(repo, plain=True)


def test_another_graphify_version_or_the_switch_turns_shortcuts_off(repo, build, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(builder, "installed", lambda: {"graphifyy": "0.9.999"})
        untested = build(repo)
    monkeypatch.setenv("FRESHGRAPH_PLAIN", "1")
    assert build(repo) == untested
    assert not build.memo.exists()


@both_ways
def test_a_missing_object_is_an_error_not_a_smaller_graph(repo, build, plain):
    blob = repo.git("rev-parse", "HEAD:b.py")
    path = repo.root / ".git/objects" / blob[:2] / blob[2:]
    path.chmod(0o600)
    path.unlink()
    with pytest.raises(FreshgraphError, match=f"could not read the object {blob}"):
        build(repo, plain=plain)


@both_ways
def test_uncommitted_files_of_a_sha256_repository(make_repo, tmp_path, plain):
    repo = make_repo(BASIC, "repo", "--object-format=sha256")
    repo.write({"new.py": "def new(): ...\n"})
    tree = of_worktree(Repo.discover(repo.root))
    result = builder.build(tree, support=[], memo=tmp_path / "memo", progress=print, plain=plain)
    assert paths(result) == sorted([*BASIC, "new.py"])


def test_a_partial_clone(repo, build, tmp_path):
    repo.git("config", "uploadpack.allowFilter", "true")
    partial = repo.clone(tmp_path / "partial", "--filter=blob:none", "--no-checkout")
    assert paths(build(partial)) == sorted(BASIC)
    assert len(list(partial.root.glob(".git/objects/pack/*.pack"))) == 2


def test_a_full_disk_is_named(repo, build, in_child):
    in_child(
        "import errno, freshgraph.engine.wire as wire\n"
        "def full(*_): raise OSError(errno.ENOSPC, 'No space left on device')\n"
        "wire.write_result = full\n"
    )
    with pytest.raises(FreshgraphError, match="The disk is full"):
        build(repo)


@posix_signals
@pytest.mark.usefixtures("own_store")
def test_the_child_cleans_up_after_a_killed_parent(repo, in_child, tmp_path):
    scratch, started = tmp_path / "scratch", tmp_path / "started"
    scratch.mkdir()
    os.mkfifo(started)
    hang = f"(os.write(os.open({str(started)!r}, os.O_WRONLY), b'.'), __import__('time').sleep(30))"
    in_child(crash_on("a.py", hang))
    env = {**os.environ, "TMPDIR": str(scratch)}
    with (
        subprocess.Popen([*FRESHGRAPH, "sync"], cwd=repo.root, env=env) as parent,
        Path(started).open("rb", buffering=0) as pipe,
    ):
        assert pipe.read(1) == b"."
        parent.send_signal(signal.SIGKILL)
        begun = time.monotonic()
        assert pipe.read() == b""  # the child has gone
    assert time.monotonic() - begun < 25
    assert list(scratch.iterdir()) == []


@both_ways
def test_a_file_that_graphify_never_finishes_is_left_out(make_repo, build, in_child, plain):
    """Among enough files for the quick path to start workers."""
    in_child("from freshgraph import limits\nlimits.EXTRACT_SECONDS = 0.4\n")
    others = {f"m{number}.py": f"def f{number}(): pass\n" for number in range(30)}
    repo = make_repo({**others, "endless.m": '#import "a.h"\n<e><s">{{h)/<'})
    result = build(repo, plain=plain)
    assert paths(result) == sorted(others)
    assert result.left_out == {"endless.m": "too slow for Graphify to read"}


def slow_on(name, action):
    """Code for the child that does `action` while Graphify extracts the named file."""
    return (
        "import os, re, time, graphify.extract as graphify\n"
        "from freshgraph import limits\n"
        "limits.EXTRACT_SECONDS = 0.4\n"
        "def extract(extractor, path, real=graphify._safe_extract, **options):\n"
        "    started = time.process_time()\n"
        f"    if path.name == {name!r}:\n"
        f"        {action}\n"
        "    return real(extractor, path, **options)\n"
        "graphify._safe_extract = extract\n"
    )


def test_a_slow_file_is_waited_for_once_until_it_changes(repo, build, in_child):
    in_child(slow_on("test_c.py", "re.match('(a+)+b', 'a' * 28)"))
    result = build(repo)
    assert list(result.left_out) == ["test_c.py"]

    in_child("")
    assert build(repo) == result
    repo.commit({"test_c.py": "def test_d(): pass\n"})
    assert paths(build(repo)) == sorted(BASIC)


def test_a_file_that_is_slow_only_among_others_stays_in_the_graph(repo, build, in_child):
    busy = "while os.path.exists('a.py') and time.process_time() < started + 0.6: pass"
    in_child(slow_on("test_c.py", busy))
    result = build(repo)
    assert (paths(result), result.left_out) == (sorted(BASIC), {})
    assert build.said.count("Extracting 4 files") == 2
