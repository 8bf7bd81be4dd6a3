"""The tools and commands of GitNexus and agy, against their stand-ins."""

from tests.pi.model import call
from tests.support.fakes import Fake


def test_gitnexus(start, built, tmp_path):
    gitnexus = Fake("gitnexus", tmp_path / "bin")
    pi = start(built, env={"GITNEXUS_PATH": gitnexus.path}, augmentSource="gitnexus")
    first = pi.prompt()
    assert not any(name.startswith("agy") for name in first.tools)
    assert "not-indexed" in pi.command("/gitnexus-status")
    assert "up-to-date" in pi.command("/gitnexus-index")
    assert any("indexed successfully" in event.get("statusText", "") for event in pi.events)

    calls = [
        call("gitnexus_status"),
        call("gitnexus_query", query="f", limit=3),
        call("gitnexus_context", name="f"),
        call("gitnexus_impact", target="f", direction="downstream"),
        call("gitnexus_cypher", statement="MATCH (n) RETURN n.name"),
        call("gitnexus_detect_changes"),
        call("gitnexus_list_repos"),
    ]
    assert {name for name in first.tools if "gitnexus" in name} == {each.name for each in calls}
    keys = ["up-to-date", "processes", "b.py", "downstream", "row_count", "changed_count", "repos"]
    for key, result in zip(keys, pi.use(*calls), strict=True):
        assert key in result

    too_many, missed, read = pi.use(
        call("gitnexus_query", query="f", limit=51),
        call("gitnexus_context", name="absent"),
        call("read", path="a.py"),
    )
    assert "50" in too_many
    assert "Symbol 'absent' not found" in missed
    assert pi.ended()["gitnexus_context"]["isError"]
    assert "From GitNexus's index:\na.py: f is used in b.py" in read
    assert [entry.get("argv") for entry in gitnexus.calls()].count(["mcp"]) == 1


def test_prose(start, built, tmp_path):
    agy = Fake("agy", tmp_path / "bin")
    pi = start(built, env={"AGY_BIN": agy.path}, augmentSource="gitnexus")
    assert "gemini-3.7-flash-high" in pi.command("/agy-prose-doctor")
    assert "Created" in pi.command("/agy-prose-init terse")
    assert sum("Noncommercial" in text for text in pi.shown()) == 1

    draft = call("agy_prose_draft", brief="A note", sources=["@a.py"], profile="terse")
    request = pi.prompt(draft, message="/agy-prose-draft a note on a.py")
    assert "Call agy_prose_draft" in request.text
    assert "a note on a.py" in request.text
    assert not any(name.startswith("gitnexus") for name in request.tools)
    assert "The user said no" in request.results()[0]
    assert '"a.py"' in pi.questions()[0]
    assert not any("-p" in entry["argv"] for entry in agy.calls())

    # Two questions at once are put one after the other.
    pi.consents += [True, True]
    edit = call("agy_prose_edit", file="b.py", reader="Me")
    request = pi.prompt([draft, edit], message="/agy-prose-edit b.py")
    assert "Call agy_prose_edit" in request.text
    assert request.results()[-2:] == ["The finished text."] * 2
    provenance = pi.ended()["agy_prose_draft"]["result"]["details"]["result"]["provenance"]
    assert (provenance["reader"], provenance["profile"]) == ("A busy reviewer.", "terse")
