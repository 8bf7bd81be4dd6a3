"""What the model is told before a prompt."""

import json
import re

import pytest

from tests.pi.model import Usage, call
from tests.support.repos import BASIC
from tests.support.waiting import eventually

NESTED = {
    **BASIC,
    "lib/x.py": '"""Ex."""\n\n\ndef x():\n    pass\n',
    "lib/deep/y.py": '"""Why."""\n\n\ndef y():\n    pass\n',
    "web/z.py": '"""Zed."""\n\n\ndef z():\n    pass\n',
}
EVERYWHERE = "Look at lib/deep, web and lib."
WRITE = call("write", path="new.txt", content="New.\n")
QUICK = {"backend": "cli", "checkAfterEdit": False, "refreshAfterEdit": False, "augment": False}


@pytest.fixture
def hinted(make_repo, cli):
    repo = make_repo(NESTED)
    cli(repo, "sync")
    cli(repo, "hints", "init")
    repo.write({".git/info/exclude": ".pi-project-map.json\n.pi-map*\ngraphify-out/\n"})
    return repo


def configure(repo, **settings):
    repo.write({".pi-project-map.json": json.dumps(settings)})


def folders(request):
    return re.findall(r'<hint path="(.*)\.pi-map\.md">', request.text)


def test_modes_and_budgets(start, hinted):
    pi = start(hinted, window=40_000, **QUICK)
    configure(hinted, promptInjectionMode="off")
    request = pi.prompt()
    assert request.text == "Go on."
    assert "graphify_query" not in request.system

    configure(hinted, promptInjectionMode="advisory")
    request = pi.prompt()
    assert "Start at the root's .pi-map.index.md" in request.text
    assert folders(request) == []

    # The root pair comes whatever the budget.
    configure(hinted, contextBudgetMaxTokens=1)
    request = pi.prompt(message=EVERYWHERE)
    assert folders(request) == [""]
    assert (hinted.root / ".pi-map.index.md").read_text().strip() in request.text
    assert "Project Map Protocol" in request.text

    # Room for the root, lib and web, but not for lib/deep.
    size = sum(len(file.read_bytes()) + 45 for file in hinted.root.glob("*/.pi-map*"))
    size += sum(len(file.read_bytes()) + 45 for file in hinted.root.glob(".pi-map*"))
    configure(hinted, contextBudgetPercent=size / 4 / 40_000 * 100)
    assert folders(pi.prompt(message=EVERYWHERE)) == ["", "lib/", "web/"]

    configure(hinted)
    assert folders(pi.prompt(message=EVERYWHERE)) == ["", "lib/", "web/", "lib/deep/"]
    assert pi.shown() == []


def test_only_the_pairs_that_bear_on_the_work_are_sent(start, hinted, model):
    pi = start(hinted, **QUICK)
    assert folders(pi.prompt(message="hi")) == [""]
    assert folders(pi.prompt(message="What does `z` return?")) == ["", "web/"]
    twice = [call("read", path="lib/deep/y.py"), call("read", path=f"{hinted.root}/lib/deep/y.py")]
    request = pi.prompt(twice, call("read", path="web/z.py"))
    assert folders(request) == ["", "web/", "lib/deep/"]
    assert request.results()[-1] == NESTED["web/z.py"]
    for earlier in model.requests:
        assert request.messages[: len(earlier.messages)] == earlier.messages


@pytest.mark.usefixtures("own_store")
def test_hints_stay_current_with_no_graph(start, make_repo, cli):
    repo = make_repo(NESTED)
    assert "`freshgraph init`" in cli(repo, "hints", "init").out
    repo.write({"by_user.py": "def typed():\n    pass\n"})
    pi = start(repo)
    request = pi.prompt(call("write", path="a.py", content="def by_agent():\n    pass\n"))
    assert "by_user.py" in request.text
    assert "`b.py:1` still imports it" in request.results()[0]
    eventually(lambda: cli(repo, "hints", "validate", code=None).code == 0)
    assert "by_agent" in (repo.root / ".pi-map.md").read_text()
    assert not (repo.root / "graphify-out").exists()


def test_grep_is_told_once_how_to_skip_our_files(start, hinted):
    search = call("bash", command="grep -rn Zed . --exclude-dir=.git")
    first, second = start(hinted).use(search, search)
    assert "That search also read generated files" not in second
    options = first.rpartition("give grep ")[2].rstrip(".")
    assert (
        hinted.run("sh", "-c", f"grep -rlw z . --exclude-dir=.git {options}").stdout
        == "./web/z.py\n"
    )


def test_a_clone_with_tracked_hints_and_no_graph(start, built, cli, tmp_path, monkeypatch):
    cli(built, "hints", "init", "--track")
    built.commit()
    monkeypatch.delenv("FRESHGRAPH_STORE")
    pi = start(built.clone(tmp_path / "clone"))
    assert folders(pi.prompt()) == [""]
    (notice,) = pi.shown()
    assert notice.endswith("`freshgraph init`) builds it.")
    assert pi.descendants() == []


def test_an_untrusted_projects_settings_do_not_apply(start, hinted):
    configure(hinted, promptInjectionMode="off")
    hinted.write({".pi/freshgraph.json": '{"promptInjectionMode": "advisory"}'})
    assert folders(start(hinted, "--no-approve", **QUICK).prompt()) == [""]


def test_the_prompt_prefix_is_kept_across_edits_and_a_branch_switch(start, hinted, model, cli):
    hinted.git("switch", "-qc", "other")
    hinted.commit({"lib/x.py": '"""Ex."""\n\n\ndef elsewhere():\n    pass\n'})
    hinted.git("switch", "-q", "main")
    pi = start(hinted)
    first = pi.prompt(
        call("read", path="b.py"), call("graphify_explain", target="x"), message="See lib."
    )
    assert first.system.count("Prefer graphify_query") == 1
    assert "lib/x.py" in first.results()[1]
    assert pi.prompt().text.count("Code graph revision") == 1

    hinted.git("switch", "-q", "other")
    request = pi.prompt(call("graphify_explain", target="elsewhere"))
    assert "the working tree on other. Earlier graph answers may be out of date." in request.text
    assert "lib/x.py" in request.results()[-1]

    # A switch in the middle of a run is told with the next answer.
    cli(hinted, "hints", "reinit")
    _, missed, found = pi.use(
        call("bash", command="git switch -q main"),
        call("graphify_explain", target="elsewhere"),
        call("graphify_explain", target="x"),
    )
    assert "lib/x.py" not in missed
    assert "the working tree on main" in found

    last = model.requests[-1]
    assert re.search(r"The hint files in .*lib/.* have changed", last.text)
    assert folders(last) == folders(first)
    for earlier in model.requests:
        assert last.messages[: len(earlier.messages)] == earlier.messages
        assert last.declared == earlier.declared


def test_hints_come_back_after_compaction(start, hinted, model):
    start.write("settings.json", {"compaction": {"keepRecentTokens": 1}})
    configure(hinted, promptInjectionMode="strict")
    pi = start(hinted, **QUICK)
    first = pi.prompt()
    pi.prompt()
    pi.send("compact")
    request = pi.prompt(WRITE)
    assert "A summary." in request.text
    assert folders(request) == folders(first) != []
    assert request.text.count("Code graph revision") == 1
    assert request.system == first.system
    assert "Successfully wrote" in request.results()[0]

    # Also when it happens in the middle of a run.
    asked, summaries = len(model.requests), len(model.asides)
    request = pi.prompt([call("bash", command="true"), Usage(127_000)])
    assert len(model.asides) > summaries
    assert len(model.requests) == asked + 2
    assert folders(request) == folders(first)


def test_strict_mode_blocks_edits_without_the_root_pair(start, built, cli):
    configure(built, promptInjectionMode="strict")
    pi = start(built, **QUICK)
    edit = call("edit", path="a.py", edits=[{"oldText": "1", "newText": "2"}])
    request = pi.prompt(WRITE, edit, ["I could write [PI_MAP_BYPASS: reason].", WRITE])
    assert "make no claim about this repository's architecture" in request.text
    assert [result[:8] for result in request.results()] == ["Blocked:"] * 3
    assert not (built.root / "new.txt").exists()
    assert folders(request) == []

    assert "Successfully" in pi.use(["[PI_MAP_BYPASS: only a note]", WRITE])[0]
    assert "Blocked" in pi.use(WRITE)[0]  # a bypass ends with its prompt
    (suggestion,) = pi.shown()
    assert "no hint files. `freshgraph hints init`" in suggestion

    def read_new_hints():
        cli(built, "hints", "init")
        return call("read", path=".pi-map.index.md")

    _, half, _, whole = pi.use(read_new_hints, edit, call("read", path=".pi-map.md"), edit)
    assert "Blocked" in half
    assert "Successfully" in whole
