import json
import os
import tempfile
from pathlib import Path

import pytest

from freshgraph import limits
from tests.support.fakes import Fake
from tests.support.waiting import eventually, is_gone


@pytest.fixture
def agy(tmp_path, monkeypatch):
    fake = Fake("agy", tmp_path / "bin")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("AGY_BIN", str(fake.path))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    yield fake
    assert list(scratch.glob("freshgraph-prose-*")) == []


def runs(agy):
    return [call for call in agy.calls() if "-p" in call["argv"]]


def test_one_run_picks_the_reader_and_another_writes(repo, agy, cli):
    brief = "Explain `f`; $(touch x) --model other"
    assert cli(repo, "prose", "draft", brief, "--source", "a.py").out == "The finished text.\n"
    pick, write = runs(agy)
    assert "reader.md" not in pick["files"]
    files = {name: text for name, (text, writable) in write["files"].items() if not writable}
    assert files.keys() == {"manifest.json", "request.md", "reader.md", "sources/01-a.py"}
    assert (files["request.md"], files["reader.md"]) == (brief, "A busy reviewer.")
    assert json.loads(files["manifest.json"])["files"][0]["name"] == "a.py"
    scratch = Path(write["cwd"]).parent
    assert write["argv"][2:] == [
        *("--mode", "plan", "--sandbox", "--new-project", "--disable-slash-commands"),
        *("--model", "gemini-3.7-flash-high", "--output-format", "json"),
        *("--json-schema", str(scratch / "Prose.schema.json")),
        *("--log-file", str(scratch / "agy.log"), "--print-timeout", "300000ms"),
    ]
    assert all(str(repo.root) not in json.dumps(c) and c["stdin"] == "" for c in agy.calls())


def test_a_given_reader_skips_the_first_run_and_the_file_stays(repo, agy, cli):
    result = cli(repo, "prose", "edit", "a.py", "--reader", "Me", "--json").json
    assert len(runs(agy)) == 1
    assert (result["prose"], result["notes"]) == ("The finished text.", ["One doubt."])
    origin = result["provenance"]
    assert (origin["reader"], origin["agy"], origin["runs"][0]["usage"]) == (
        "Me",
        "1.1.13",
        {"tokens": 9},
    )
    assert [(s["name"], s["role"]) for s in origin["sources"]] == [("a.py", "original")]
    assert repo.git("status", "--porcelain") == ""


def test_the_affected_report_is_a_source(repo, agy, cli):
    assert "nothing to write" in cli(repo, "prose", "draft", code=2).err
    repo.write({"a.py": "def f():\n    return 2\n"})
    cli(repo, "prose", "draft", "--affected")
    files = runs(agy)[1]["files"]
    assert "pull request" in files["request.md"][0]
    assert "test_b.py" in files["sources/01-affected-report.txt"][0]


@pytest.mark.parametrize("mode", ["fenced", "structured"])
def test_other_forms_of_a_good_reply(repo, agy, cli, mode):
    agy.behave(mode)
    assert cli(repo, "prose", "draft", "x").out == "The finished text.\n"


@pytest.mark.parametrize(
    ("mode", "cause"),
    [
        ("empty", "an empty reply"),
        ("silent", "an empty reply"),
        ("garbage", "not JSON"),
        ("malformed", "does not fit the schema"),
        ("blank", "does not fit the schema (reader"),
        ("error", "quota exhausted"),
        ("old", "Update it to 1.1.10"),
        ("broken", "gave no version"),
        ("flood", "wrote more than"),
    ],
)
def test_a_bad_reply_is_an_error_and_no_prose(repo, agy, cli, mode, cause):
    agy.behave(mode)
    ran = cli(repo, "prose", "draft", "x", code=2)
    assert (ran.out, cause in ran.err) == ("", True)


def test_a_time_out_ends_the_grandchild_too(repo, agy, cli):
    agy.behave("hang")
    assert "did not finish" in cli(repo, "prose", "draft", "x", "--timeout", 2, code=2).err
    eventually(lambda: is_gone(int(agy.path.with_name("grandchild").read_text())), 10)


def test_the_model_is_exact(repo, agy, cli, monkeypatch):
    ran = cli(repo, "prose", "draft", "x", "--model", "gemini-3.7", code=2)
    assert ran.err.endswith("one of:\n  gemini-3.7-flash-high\n  gemini-3.7-pro\n")
    assert runs(agy) == []
    monkeypatch.setenv("FRESHGRAPH_PROSE_MODEL", "gemini-3.7-pro")
    cli(repo, "prose", "draft", "x")
    assert all("gemini-3.7-pro" in run["argv"] for run in runs(agy))


@pytest.mark.parametrize("path", ["../secret", "link", ".git/config", ".", "pipe", "nope", "big"])
def test_only_regular_files_of_the_project_go_in(repo, agy, cli, path):
    (repo.root.parent / "secret").write_text("secret")
    (repo.root / "link").symlink_to("../secret")
    os.mkfifo(repo.root / "pipe")
    repo.write({"big": b"x" * (limits.PROSE_BYTES + 1)})
    cli(repo, "prose", "draft", "x", "--source", path, code=2)
    assert agy.calls() == []


def test_long_prose_goes_to_a_private_file(repo, agy, cli):
    agy.behave("long")
    file = Path(cli(repo, "prose", "draft", "x").out.rpartition("is in ")[2].strip())
    assert (file.read_text().count("word"), file.stat().st_mode & 0o777) == (20_000, 0o600)


def test_profiles_are_layered_and_never_overwritten(repo, agy, cli):
    def voice():
        cli(repo, "prose", "draft", "x", "--reader", "Me", "--profile", "blog")
        run = runs(agy)[-1]
        return run["files"]["voice.md"][0], run["argv"][run["argv"].index("300000ms") + 1 :]

    assert "prose init blog" in cli(repo, "prose", "draft", "x", "--profile", "blog", code=2).err
    users = Path(cli(repo, "prose", "init", "blog", "--global", "--json").json["folder"])
    (users / "voice.md").write_text("Global é.\r\n", encoding="utf-16")
    assert cli(repo, "prose", "init", "blog", "--global").out.startswith("Kept")
    assert voice() == ("Global é.\n", [])

    local = Path(cli(repo, "prose", "init", "blog", "--json").json["folder"])
    (local / "voice.md").write_text("Local.")
    for folder in (local, users):
        (folder / "samples/one.md").write_text("A sample.")
    folders = ["--add-dir", str(local / "samples"), "--add-dir", str(users / "samples")]
    assert voice() == ("Local.", folders)


@pytest.mark.parametrize("link", ["voice.md", "samples", "samples/one.md"])
def test_a_profile_cannot_point_outside(repo, agy, cli, link):
    path = repo.root / ".freshgraph/prose/default" / link
    path.parent.mkdir(parents=True)
    path.symlink_to(repo.root.parent)
    assert "Put a copy there" in cli(repo, "prose", "draft", "x", code=2).err
    assert "no profile name" in cli(repo, "prose", "init", "../x", code=2).err
    assert agy.calls() == []


def test_too_many_samples_are_refused(repo, agy, cli):
    repo.write({f".freshgraph/prose/default/samples/{n}": "" for n in range(101)})
    assert "holds too much" in cli(repo, "prose", "draft", "x", code=2).err


def test_doctor_starts_no_inference(repo, agy, cli, monkeypatch):
    def faults(*args):
        checks = cli(repo, "prose", "doctor", "--json", *args, code=1).json["checks"]
        return [check["name"] for check in checks if not check["ok"]]

    assert cli(repo, "prose", "doctor").out.count("ok  ") == 4
    assert faults("--model", "other") == ["model"]
    agy.behave("old")
    assert faults() == ["version", "flags"]
    agy.behave("broken")
    assert faults() == ["version", "model"]
    assert runs(agy) == []
    monkeypatch.delenv("AGY_BIN")
    assert faults() == ["binary"]
    Fake("agy", Path.home() / ".local/bin")
    cli(repo, "prose", "doctor")
